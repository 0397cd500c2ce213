"""The schedule and the sensor that start a source's sync, and the sensor that reports what happened elsewhere."""

import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import dagster as dg
from tzlocal import get_localzone_name

from catalog import alerts
from catalog.access.rules import Rules
from catalog.documents.freshness import credible
from catalog.schema.base import now
from catalog.settings.schedule import MANUAL
from catalog.store import Catalog
from governance.alerts import delivery
from pipelines.batch import Batch
from pipelines.orchestration.assets import downstream
from pipelines.orchestration.failures import guarded
from pipelines.orchestration.instance import history
from pipelines.orchestration.names import BATCH_TAG, RETRY_TAG, Pipeline, all_pipelines
from pipelines.sources import open_source
from pipelines.sources.storage.folder import Folder
from pipelines.steps.listing import survey
from ragtrail.common.errors import RagtrailError

Decision = Iterator[dg.RunRequest | dg.SkipReason]

LOOK_EVERY = 20  # seconds

_WAITING = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.NOT_STARTED]
_UNFINISHED = [*_WAITING, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]
RETRY_AFTER = (15, 60, 300, 1800)  # seconds from each failure to the next try


def schedule(name: str, job: str, line: str) -> dg.ScheduleDefinition:
    def tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        waiting = _has_run(context.instance, job, _WAITING)
        return dg.SkipReason("An earlier run is still in the queue.") if waiting else dg.RunRequest()

    return dg.ScheduleDefinition(
        name=name,
        job_name=job,
        cron_schedule=line,
        execution_timezone=get_localzone_name(),
        execution_fn=tick,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )


def source_sensor(home: Path, pipeline: Pipeline) -> dg.SensorDefinition:
    @dg.sensor(
        name=f"watch_{pipeline.slug}",
        job_name=pipeline.job_name,
        description="Syncs a new source or a changed folder, and tries a failed run again.",
        minimum_interval_seconds=LOOK_EVERY,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def watch(context: dg.SensorEvaluationContext) -> Decision:
        yield from guarded(_watch(context, home, pipeline))

    return watch


def report_sensor(home: Path) -> dg.SensorDefinition:
    @dg.sensor(
        description="Shows syncs from the command line, and tells the webhook of failed and stale sources.",
        minimum_interval_seconds=LOOK_EVERY,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def report(context: dg.SensorEvaluationContext) -> Decision:
        yield from guarded(_report(context.instance, home))

    return report


_opened = cache(Catalog)


def _catalog(home: Path) -> Catalog:
    """Kept open, so that the last good settings still say whom to tell when ragtrail.yaml breaks."""
    catalog = _opened(home)
    catalog.reload_settings()
    return catalog


def _report(instance: dg.DagsterInstance, home: Path) -> Decision:
    catalog = _catalog(home)
    if problem := catalog.settings_problem:
        key = f"configuration {now().date()} {problem}"
        message = "Nothing is synced until ragtrail.yaml is mended; `ragtrail status` says what is wrong with it."
        alerts.queue(catalog, key, catalog.settings.tenant_names[0], "configuration_broken", message)
    delivery.announce(catalog)  # which also delivers whatever else is queued
    if problem:
        raise RagtrailError(problem)
    downstream.report_agents(instance, catalog.settings)
    reported = 0
    for pipeline in all_pipelines(catalog.settings):
        reported += history.report(instance, catalog, pipeline)
        history.report_tables(instance, catalog, pipeline)
        history.report_staleness(instance, catalog, pipeline)
    history.delete_old_runs(instance)
    yield dg.SkipReason(f"Syncs from the command line since the last look: {reported}.")


def _watch(context: dg.SensorEvaluationContext, home: Path, pipeline: Pipeline) -> Decision:
    catalog, instance = _catalog(home), context.instance
    if catalog.settings_problem or pipeline.name not in catalog.settings.sources:
        yield dg.SkipReason(catalog.settings_problem or "The source has left ragtrail.yaml.")
    elif _has_run(instance, pipeline.job_name, _UNFINISHED):
        yield dg.SkipReason("A sync is under way.")
    else:
        retry = due_retry(instance, catalog, pipeline)
        work = "" if pipeline.source.schedule == MANUAL else _work_waiting(catalog, pipeline)
        # Work that no sync can finish, such as a file that will not open, must not start run after run.
        is_new = work and work != context.cursor
        context.update_cursor(work)
        yield retry or (dg.RunRequest() if is_new else dg.SkipReason("Nothing has changed."))


def _has_run(instance: dg.DagsterInstance, job: str, statuses: list[dg.DagsterRunStatus]) -> bool:
    return bool(instance.get_run_records(dg.RunsFilter(job_name=job, statuses=statuses), limit=1))


def _work_waiting(catalog: Catalog, pipeline: Pipeline) -> str:
    """A digest of what a sync would have to do, or nothing. Only folders are listed: remote sources may charge."""
    rules, stored = Rules(catalog.settings, pipeline.name), pipeline.stored(catalog)
    is_well = stored and credible(stored.last_success) and not stored.error
    waiting = [] if is_well else [f"since {stored and stored.last_success}"]
    try:
        if (source := open_source(rules.source, catalog.home)).system == Folder.system:
            listing = survey(catalog, rules, source)
            waiting += [each.document + each.stamp for each in listing.files if not each.is_unchanged]
            waiting += [row.id for row in listing.gone]
    except RagtrailError as error:
        waiting.append(str(error))  # the run fails in the same way, and that is how people hear of it
    return catalog.keys.digest("waiting", repr(rules.source), *sorted(waiting)) if waiting else ""


def due_retry(instance: dg.DagsterInstance, catalog: Catalog, pipeline: Pipeline) -> dg.RunRequest | None:
    """If the last run failed and no sync has succeeded since. One that was killed gets its batch ended here."""
    last = next(iter(instance.get_run_records(dg.RunsFilter(job_name=pipeline.job_name), limit=1)), None)
    if last is None or not last.dagster_run.is_failure:
        return None
    stored, tags = pipeline.stored(catalog), last.dagster_run.tags
    if stored and stored.last_batch and stored.last_batch == tags.get(BATCH_TAG):
        batch = Batch.resume(catalog, stored.last_batch)
        if batch.row().state == "running":
            batch.end("It was interrupted.")
    synced, ended = stored and credible(stored.last_success), last.end_time or last.update_timestamp.timestamp()
    if synced and synced.timestamp() > ended:
        return None
    done = int(tags.get(RETRY_TAG, 0))
    is_due = done < len(RETRY_AFTER) and time.time() - ended >= RETRY_AFTER[done]
    return dg.RunRequest(tags={RETRY_TAG: str(done + 1)}) if is_due else None
