"""A sync with what governance does around it. The API and Dagster both come through here.

Before a source is listed, what is stored of it follows its PII policy. After its batch, however that ends, come
alerts, unfinished erasures and retention. Sources that are synced together without a fault share that upkeep.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

import sqlalchemy as sa

from catalog.erasures import record_folder
from catalog.schema.knowledge import Counts, Step, Trigger, sources
from catalog.settings import Settings
from catalog.settings.base import suggestion
from catalog.store import Catalog
from catalog.verified import renaming
from governance import interrupted, retention
from governance.alerts import delivery
from governance.backup import drafts
from governance.impact import due
from pipelines import sync as pipeline
from pipelines.batch import Batch, add_counts
from pipelines.preview import preview
from pipelines.sources import nesting
from pipelines.steps import listing
from pipelines.tables import updating
from ragtrail.common import progress
from ragtrail.common.errors import RagtrailError, UsageError, describe
from ragtrail.results.documents.sources import BatchSummary, Synced, SyncFailure
from retrieval.projection import Projection

# Seconds. The upkeep and the search for nested sources look at all sources, so they do not come with each of many.
_ALL_SOURCES_EVERY = 60


def sync_all(
    catalog: Catalog, projection: Projection, names: Sequence[str], *, dry_run: bool, allow_deletes: bool
) -> Synced:
    warnings = [_lacks_owner(catalog.settings, name) for name in names if catalog.settings.is_ownerless(name)]
    batches, failures, due_at = [], [], time.monotonic() + _ALL_SOURCES_EVERY
    with nesting.places_remembered() as places:
        for number, name in enumerate(names, 1):
            if is_due := time.monotonic() > due_at:
                places.clear()
                due_at = time.monotonic() + _ALL_SOURCES_EVERY
            run = partial(sync, allow_deletes=allow_deletes, upkeep=is_due or number == len(names))
            try:
                batches.append(preview(catalog, name) if dry_run else run(catalog, projection, name))
            except RagtrailError as error:  # such as an unset variable, which is no reason to leave the others stale
                is_usage = isinstance(error, UsageError)
                failures.append(SyncFailure(source=name, message=str(error), wrong_settings=is_usage))
    failures += [SyncFailure(source=batch.source, message=batch.error) for batch in batches if batch.error]
    return Synced(batches=batches, failures=failures, warnings=warnings)


def _lacks_owner(settings: Settings, name: str) -> str:
    source = settings.source(name)
    hint = suggestion(source.owner, list(settings.tenant(source.tenant).users))
    return f"Source '{name}' has no owner: tenant '{source.tenant}' has no user '{source.owner}'{hint}"


def sync(
    catalog: Catalog,
    projection: Projection,
    source: str,
    *,
    allow_deletes: bool = False,
    trigger: Trigger = "command",
    upkeep: bool = True,
) -> BatchSummary:
    """Sync one source and its tables. The summary has an `error` if either failed; wrong settings are raised."""
    batch = None
    try:
        with running(catalog, projection, source, trigger, allow_deletes=allow_deletes, upkeep=upkeep) as batch:
            for step in pipeline.STEPS:
                run_step(batch, projection, step)
    except RagtrailError as error:
        if batch is None or isinstance(error, UsageError):
            raise
        return pipeline.summary(batch.row()).model_copy(update={"error": str(error)})
    tables = updating.update(catalog, source)
    summary, failure = pipeline.summary(batch.row()), next((each.error for each in tables if each.error), None)
    return summary.model_copy(update={"error": summary.error or failure, "tables": tables})


@contextmanager
def running(
    catalog: Catalog,
    projection: Projection,
    source: str,
    trigger: Trigger,
    *,
    allow_deletes: bool = False,
    upkeep: bool = True,
) -> Iterator[Batch]:
    """A new batch, for which a second sync of the source waits. Pass each of `pipelines.sync.STEPS` to `run_step`."""
    record_folder.reconcile(catalog)  # a copy must part from its original before it touches an index
    retention.read_clock(catalog)  # before this sync's own times are in the catalog
    try:
        with pipeline.source_lock(catalog, source):
            catalog.reload_settings()  # the wait for the lock may have been long
            with closing(Batch.begin(catalog, source, trigger, allow_deletes=allow_deletes)) as batch:
                yield batch
    except Exception:
        with suppress(RagtrailError):  # most likely the same fault again, and the sync's own word on it matters more
            _upkeep(catalog, projection)
        raise
    if upkeep:
        _upkeep(catalog, projection)


def run_step(batch: Batch, projection: Projection, step: Step, shared: Counts | None = None) -> Counts:
    """Run and record one step. A failure ends the batch, and is raised in words that hold no document text.

    `shared` counts the part of the step's work that workers have done already.
    """
    progress.checkpoint()
    started = time.perf_counter()
    try:
        before = Counts(rescrubbed=_rescrub(batch, projection)) if step == "files" else Counts()
        counts = add_counts(before, pipeline.STEPS[step](batch, projection), shared or {})
        counts["seconds"] = round(counts.get("seconds", 0) + time.perf_counter() - started, 3)
        batch.record_step(step, counts)
        if step == "indexed":
            batch.end(listing.shortfall(batch.row().steps.get("files", {}).get("gaps", {})))
        return counts
    except Exception as error:
        failure = (UsageError if isinstance(error, UsageError) else RagtrailError)(describe(error))
    with suppress(sa.exc.SQLAlchemyError):  # a full disk cannot take the record either; the next batch writes it
        batch.end(str(failure))
    raise failure


def _rescrub(batch: Batch, projection: Projection) -> int:
    if batch.catalog.scalar(sa.select(sources.c.policy_key).where(batch.rules.row)) == batch.scrubber.key:
        return 0
    from governance.text_removal import rescrubbing

    return rescrubbing.follow_policy(batch, projection)


def _upkeep(catalog: Catalog, projection: Projection) -> None:
    try:
        delivery.announce(catalog)
        interrupted.finish(catalog, projection)
        renaming.follow(catalog)
        due.catch_up(catalog)  # before retention, which may remove the texts that it compares
        retention.apply(catalog)
        _flag_lost_calls(catalog)
        drafts.sweep_last_backup(catalog)
    except Exception as error:
        raise RagtrailError(f"The upkeep after the sync failed: {describe(error)}") from None
    finally:
        if catalog.alert_queued.is_set():  # under Dagster, no operation of the API ends after this
            delivery.deliver(catalog)


def _flag_lost_calls(catalog: Catalog) -> None:
    if catalog.settings.tools:
        from agent.tools.approvals import outcomes

        for tenant in catalog.settings.tenant_names:
            outcomes.flag_overdue(catalog, tenant)
