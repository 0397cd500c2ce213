"""What draws on the indexed documents: tables, and the agents that answer."""

from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from agent.specialists import specs
from catalog.settings import Settings
from catalog.store import Catalog
from governance.alerts import delivery
from pipelines.orchestration.assets.sources import spec
from pipelines.orchestration.failures import guarded
from pipelines.orchestration.names import Pipeline, all_pipelines, slug, table_steps
from pipelines.tables import updating


def tables(home: Path, settings: Settings, pipeline: Pipeline) -> Iterator[dg.AssetsDefinition]:
    for name, table in settings.tables.items():
        if table.source == pipeline.name:
            handoff, rows = table_steps(settings, name)
            read = spec(pipeline, handoff, f"The records that the extractor found for table '{name}'.", "indexed")
            clean = spec(pipeline, rows, table.description or f"Table '{name}', as the cleaner wrote it.", handoff)
            yield _table_step(home, read, name, "read")
            yield _table_step(home, clean, name, "clean")


def _table_step(home: Path, asset: dg.AssetSpec, table: str, step: updating.Step) -> dg.AssetsDefinition:
    def work() -> Iterator[dg.MaterializeResult[None]]:
        with Catalog(home) as catalog:
            try:
                report = updating.run_step(catalog, table, step)
            finally:
                delivery.deliver(catalog)  # the step may have queued a failure, or items for review
        yield dg.MaterializeResult(metadata=report.to_json())

    @dg.multi_asset(name=f"{step}_{'__'.join(asset.key.path)}", specs=[asset])
    def table_step():  # type: ignore[no-untyped-def]
        yield from guarded(work())

    return table_step


def agents(settings: Settings) -> list[dg.AssetSpec]:
    """Agents are not run by Dagster. They are in the graph to show who depends on a source."""
    return [
        dg.AssetSpec(
            ["agents", slug(tenant, settings.tenant_names), slug(name, settings.agents)],
            deps=inputs,
            description=agent.purpose,
            group_name="agents",
            owners=[f"team:{slug(agent.owner)}"],
            tags={"tenant": slug(tenant)},
            metadata={"agent": name, "tenant": tenant, "environment": agent.environment},
        )
        for tenant in settings.tenant_names
        for name, agent in _reading_agents(settings, tenant).items()
        if (inputs := _inputs(settings, tenant, agent))
    ]


def report_agents(instance: dg.DagsterInstance, settings: Settings) -> None:
    """Say once that each agent exists, or the graph would warn for ever that it is missing."""
    for agent in agents(settings):
        if not instance.get_latest_materialization_event(agent.key):
            instance.report_runless_asset_event(dg.AssetMaterialization(agent.key, "It is configured."))


def _reading_agents(settings: Settings, tenant: str) -> dict[str, specs.AgentSpec]:
    """The router reads no documents, and without a language model the quoter alone answers."""
    configured = specs.configured(settings, tenant)
    in_use = configured.keys() - {specs.ROUTER} if settings.llm else {specs.QUOTER}
    return {name: agent for name, agent in configured.items() if name in in_use}


def _inputs(settings: Settings, tenant: str, agent: specs.AgentSpec) -> list[dg.AssetKey]:
    own = {pipeline.name: pipeline for pipeline in all_pipelines(settings) if pipeline.source.tenant == tenant}
    sources = [each.key("indexed") for name, each in own.items() if agent.sources is None or name in agent.sources]
    granted = ((own.get(settings.tables[name].source), name) for name in agent.tables)
    return sources + [pipeline.key(table_steps(settings, name)[1]) for pipeline, name in granted if pipeline]
