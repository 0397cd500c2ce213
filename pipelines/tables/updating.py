"""Bringing a source's tables up to date after its sync. The agents that do it are imported only if there are any."""

from typing import Literal

from catalog import alerts
from catalog.store import Catalog
from ragtrail.common.errors import RagtrailError, describe
from ragtrail.results.documents.tables import Cleaned, Extracted, TableRun

Step = Literal["read", "clean"]  # as Dagster's history names them


def update(catalog: Catalog, source: str) -> list[TableRun]:
    return [_run(catalog, name) for name, table in catalog.settings.tables.items() if table.source == source]


def _run(catalog: Catalog, table: str) -> TableRun:
    from pipelines.tables import flow

    try:
        report = flow.run(catalog, table)
    except Exception as error:
        report = TableRun(table=table, error=describe(error))
    if report.error:
        _announce(catalog, table, report.error)
    return report


def run_step(catalog: Catalog, table: str, step: Step) -> Extracted | Cleaned:
    from pipelines.tables import flow

    try:
        return flow.extract(catalog, table) if step == "read" else flow.clean(catalog, table)
    except Exception as error:
        message = describe(error)
    _announce(catalog, table, message)
    raise RagtrailError(message)  # without the first error, which may quote a document


def _announce(catalog: Catalog, table: str, error: str) -> None:
    """An incident lasts until the next hand-off takes effect."""
    from catalog.tables import handoffs

    if catalog.settings.notify:
        since = handoffs.last_done(catalog, table)
        tenant = catalog.settings.source(catalog.settings.tables[table].source).tenant
        message = f"Table '{table}' was not updated: {error}"
        alerts.queue(catalog, f"table {table} {since}", tenant, "table_failed", message)
