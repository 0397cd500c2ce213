"""Dagster's history: adding the command line's syncs under the times at which they ran, and deleting old runs.

`ragtrail sync` cannot afford to import Dagster, so Dagster fetches them from the catalog. That keeps every batch, so
nothing is lost with a run.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

import dagster as dg
import sqlalchemy as sa

from catalog import rows
from catalog.documents.freshness import SKEW, is_fresh
from catalog.schema.base import now
from catalog.schema.knowledge import Batch, batches
from catalog.schema.tables import Handoff, handoffs
from catalog.store import Catalog
from pipelines.orchestration import private
from pipelines.orchestration.assets import checks
from pipelines.orchestration.assets.checks import of_step
from pipelines.orchestration.names import BATCH_TAG, SOURCE_TAG, Pipeline, table_steps
from ragtrail.results.documents.status import SourceStatus

Event = dg.AssetMaterialization | dg.AssetObservation

_TICK = 0.001  # so that rounding cannot make what was reported look new again
_MOST_REPORTED = 50  # of each kind of ending, so that a long run of failures does not hide the last success
KEEP_FOR = timedelta(days=14)

_AT_ONCE = 10
_ENDED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]


def report(instance: dg.DagsterInstance, catalog: Catalog, pipeline: Pipeline) -> int:
    """Report the batches that are newer than all that Dagster knows of this source, and return how many."""
    with catalog.lock(f"report {pipeline.name}"):
        if not (unreported := _batches_since(catalog, pipeline, _newest_known(instance, pipeline.key("files")))):
            return 0
        state = checks.source_state(catalog, pipeline)
        for batch in unreported:
            for event, moment in _events(pipeline, batch, state if batch is unreported[-1] else None):
                private.report_at(instance, event, moment)
        for result in checks.results(catalog, pipeline, state):
            instance.report_runless_asset_event(_evaluation(result))
        return len(unreported)


def report_tables(instance: dg.DagsterInstance, catalog: Catalog, pipeline: Pipeline) -> None:
    """Report each table's last hand-off, if it took effect after all that Dagster knows of the table."""
    latest = sa.select(handoffs).filter_by(tenant=pipeline.source.tenant).order_by(handoffs.c.finished.desc())
    for name in (name for name, table in catalog.settings.tables.items() if table.source == pipeline.name):
        last = rows.first(catalog, Handoff, latest.filter_by(table=name, state="done").limit(1))
        read, clean = map(pipeline.key, table_steps(catalog.settings, name))
        if last and last.finished and last.finished > _newest_known(instance, clean):
            for key, moment in ((read, last.created), (clean, last.finished)):
                event = dg.AssetMaterialization(key, metadata={"batch": last.batch, "handoffs": [last.id]})
                private.report_at(instance, event, moment.timestamp() + _TICK)


def report_staleness(instance: dg.DagsterInstance, catalog: Catalog, pipeline: Pipeline) -> None:
    """A source goes stale while nothing runs, so nothing else would turn its check."""
    synced = stored.last_success if (stored := pipeline.stored(catalog)) else None
    result = _evaluation(checks.freshness_result(pipeline, is_fresh(synced, pipeline.source.fresh_within)))
    check = dg.AssetCheckKey(result.asset_key, result.check_name)
    if synced and not private.check_shows(instance, check, result.passed):
        instance.report_runless_asset_event(result)


def _newest_known(instance: dg.DagsterInstance, key: dg.AssetKey) -> datetime:
    """What a wrong clock dated in the future would hide every sync until then."""
    past = dg.AssetRecordsFilter(asset_key=key, before_timestamp=(now() + SKEW).timestamp())
    known = [*instance.fetch_materializations(past, 1).records, *instance.fetch_observations(past, 1).records]
    return datetime.fromtimestamp(max((record.timestamp for record in known), default=0), UTC)


def _batches_since(catalog: Catalog, pipeline: Pipeline, moment: datetime) -> list[Batch]:
    newer = sa.select(batches).filter_by(tenant=pipeline.source.tenant, source=pipeline.name, trigger="command")
    newer = newer.where(batches.c.started > moment, batches.c.finished < now())
    newer = newer.order_by(batches.c.started.desc()).limit(_MOST_REPORTED)
    found = [each for state in ("done", "failed") for each in rows.fetch(catalog, Batch, newer.filter_by(state=state))]
    return sorted(found, key=lambda batch: batch.started)


def _events(pipeline: Pipeline, batch: Batch, state: SourceStatus | None) -> Iterator[tuple[Event, float]]:
    moment = batch.started.timestamp() + _TICK
    for step, counts in batch.steps.items():
        moment += counts["seconds"]
        metadata = of_step(batch, counts, state if step == "indexed" else None)
        yield dg.AssetMaterialization(pipeline.key(step), "Synced from the command line.", metadata), moment
    if batch.error:
        metadata = {**of_step(batch, {}), "error": batch.error}
        yield dg.AssetObservation(pipeline.key("files"), "A sync from the command line failed.", metadata), moment


def _evaluation(result: dg.AssetCheckResult) -> dg.AssetCheckEvaluation:
    assert result.asset_key and result.check_name
    return dg.AssetCheckEvaluation(
        result.asset_key,
        result.check_name,
        result.passed,
        result.metadata,
        severity=result.severity,
        description=result.description,
    )


def delete_old_runs(instance: dg.DagsterInstance) -> None:
    """Only ragtrail's own, since the instance may serve other projects too, and never a job's last success."""
    old = dg.RunsFilter(statuses=_ENDED, created_before=now() - KEEP_FOR)
    runs = (record.dagster_run for record in instance.get_run_records(old, limit=1000))
    ours = (run for run in runs if SOURCE_TAG in run.tags or BATCH_TAG in run.tags)
    for run in islice((run for run in ours if run.run_id != _last_success(instance, run.job_name)), _AT_ONCE):
        instance.delete_run(run.run_id)
        private.remove_event_file(instance, run.run_id)


def _last_success(instance: dg.DagsterInstance, job: str) -> str | None:
    """It holds the materialisations by which freshness is judged."""
    succeeded = dg.RunsFilter(job_name=job, statuses=[dg.DagsterRunStatus.SUCCESS])
    return next((record.dagster_run.run_id for record in instance.get_run_records(succeeded, limit=1)), None)
