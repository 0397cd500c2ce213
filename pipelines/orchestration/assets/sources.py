"""The assets of one source, one for each step of a sync."""

from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import dagster as dg

from catalog.schema.knowledge import Counts, Step
from catalog.store import Catalog
from governance import syncing
from pipelines import sync
from pipelines.batch import Batch
from pipelines.orchestration import private
from pipelines.orchestration.assets import checks
from pipelines.orchestration.assets.checks import of_step
from pipelines.orchestration.failures import guarded
from pipelines.orchestration.instance import history
from pipelines.orchestration.names import BATCH_TAG, Pipeline, slug
from pipelines.sources.location import shown
from retrieval.projection import Projection

Results = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]

_DESCRIPTIONS = {
    "files": "The source's files, compared with the catalog.",
    "deduplicated": "The files that changed, hashed, so that equal content is read once.",
    "scrubbed": "Their text, with pseudonyms in place of personal data.",
    "chunks": "That text, cut by its structure.",
    "indexed": "The chunks, embedded and published for search.",
}
_KINDS = {"scrubbed": {"presidio"}, "indexed": {"qdrant"}}
_SHORTEST_WINDOW = timedelta(minutes=1)  # Dagster refuses less


def sync_assets(home: Path, pipeline: Pipeline) -> dg.AssetsDefinition:
    """The five steps are one op: they hold the source's lock together, and none makes sense without the others."""

    @dg.multi_asset(name=f"steps_{pipeline.slug}", specs=list(_specs(pipeline)), check_specs=checks.specs(pipeline))
    def steps(context: dg.AssetExecutionContext):  # type: ignore[no-untyped-def]
        yield from guarded(_sync(context, home, pipeline))

    return steps


def spec(pipeline: Pipeline, name: str, description: str, after: str | None) -> dg.AssetSpec:
    """What all assets of a source have in common."""
    source = pipeline.source
    return dg.AssetSpec(
        pipeline.key(name),
        deps=[pipeline.key(after)] if after else [],
        description=description,
        group_name=pipeline.slug,
        owners=[f"team:{slug(source.owner)}"],  # Dagster's only other form is a mail address
        tags={"tenant": slug(source.tenant)},
        kinds=_KINDS.get(name),
        metadata={"source": pipeline.name, "tenant": source.tenant, "owner": source.owner},
    )


def _specs(pipeline: Pipeline) -> Iterator[dg.AssetSpec]:
    source, steps = pipeline.source, list(sync.STEPS)
    first, *middle, last = (
        spec(pipeline, step, _DESCRIPTIONS[step], before) for before, step in zip([None, *steps], steps, strict=False)
    )
    first = first.replace_attributes(description=f"{pipeline.name}: {source.description or first.description}")
    yield first.merge_attributes(metadata={"location": shown(source.location), "schedule": source.schedule})
    yield from middle
    window = max(source.fresh_within, _SHORTEST_WINDOW)
    yield last.replace_attributes(freshness_policy=dg.FreshnessPolicy.time_window(fail_window=window))


def _sync(context: dg.AssetExecutionContext, home: Path, pipeline: Pipeline) -> Results:
    with (
        Catalog(home) as catalog,
        closing(Projection(catalog)) as projection,
        syncing.running(catalog, projection, pipeline.name, "dagster") as batch,
    ):
        private.tag_run(context.instance, context.run.run_id, {BATCH_TAG: batch.id})
        history.report(context.instance, catalog, pipeline)
        yield from _steps(context, batch, projection, pipeline)


def _steps(context: dg.AssetExecutionContext, batch: Batch, projection: Projection, pipeline: Pipeline) -> Results:
    shared: dict[Step, Counts] = {}
    for step in sync.STEPS:
        if step == "scrubbed" and batch.catalog.settings.workers:
            from pipelines.orchestration.workers.shares import share_out

            shared = share_out(context, batch, batch.catalog.settings.workers)
        counts = syncing.run_step(batch, projection, step, shared.get(step))
        state = checks.source_state(batch.catalog, pipeline) if step == "indexed" else None
        yield dg.MaterializeResult(asset_key=pipeline.key(step), metadata=of_step(batch.row(), counts, state))
    assert state is not None
    yield from checks.results(batch.catalog, pipeline, state)
    yield checks.index_result(batch.catalog, projection, pipeline)
