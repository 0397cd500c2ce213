"""A table's extractor and cleaner as the registry knows them. They always follow the table's declaration."""

from agent.registry import versions
from agent.specialists.specs import AgentSpec
from agent.tables.extracting.prose import PROMPT
from catalog.store import Catalog
from catalog.tables.declaration import VERSION, Table
from ragtrail.common.errors import UsageError
from ragtrail.results.documents.tables import Job


def version_at_work(catalog: Catalog, table: Table, job: Job) -> int:
    """Call it outside any transaction."""
    spec = table_agents(catalog, table)[job]
    serving = versions.entries(catalog, table.tenant, [spec])[spec.name].serving
    if serving is None:
        raise UsageError(f"Agent '{spec.name}' is retired, so the table stays as it is; see `ragtrail agents`.")
    return serving.version


def table_agents(catalog: Catalog, table: Table) -> dict[Job, AgentSpec]:
    """No agent of ragtrail.yaml can have a colon in its name."""
    llm = catalog.settings.llm
    owner, definitions = table.source.owner, {table.name: table.digest}
    extractor = AgentSpec(
        owner=owner,
        definitions=definitions,
        name=f"reader:{table.name}",
        purpose=f"Reads the records of each batch of {table.settings.source} into a hand-off.",
        prompt=PROMPT,
        model=llm.model if llm else None,
        sources=(table.settings.source,),
        tools={"read_records": VERSION},
    )
    cleaner = AgentSpec(
        owner=owner,
        definitions=definitions,
        name=f"cleaner:{table.name}",
        purpose=f"Normalises and validates one hand-off, and writes the table {table.name}.",
        tables={table.name: tuple(table.fields)},
        tools={"clean_records": VERSION},
    )
    return {"reader": extractor, "cleaner": cleaner}
