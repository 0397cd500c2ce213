"""The job that refreshes a source's own rights, and its schedule."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import dagster as dg

from catalog.settings.schedule import MANUAL
from catalog.store import Catalog
from pipelines import rights
from pipelines.orchestration.failures import guarded
from pipelines.orchestration.names import RIGHTS_TAG, Pipeline
from pipelines.orchestration.triggers import sensors
from ragtrail.common.errors import RagtrailError
from retrieval.projection import Projection


def definitions(home: Path, pipeline: Pipeline) -> dg.Definitions:
    @dg.op(name=f"refresh_rights_{pipeline.slug}")
    def refresh():  # type: ignore[no-untyped-def]
        yield from guarded(_refresh(home, pipeline))

    @dg.job(
        name=f"rights_{pipeline.slug}",
        description=f"Ask source '{pipeline.name}' again who may read what.",
        tags={RIGHTS_TAG: pipeline.slug},
    )
    def job() -> None:
        refresh()

    line = pipeline.source.rights.schedule
    schedules = [] if line == MANUAL else [sensors.schedule(f"rights_schedule_{pipeline.slug}", job.name, line)]
    return dg.Definitions(jobs=[job], schedules=schedules)


def _refresh(home: Path, pipeline: Pipeline) -> Iterator[dg.Output[None]]:
    with Catalog(home) as catalog, closing(Projection(catalog)) as projection:
        results = rights.refresh_all(catalog, projection, [pipeline.name]).sources
    if error := next((each.error for each in results), None):
        raise RagtrailError(error)
    yield dg.Output(None, metadata={"changed": sum(each.changed for each in results)})
