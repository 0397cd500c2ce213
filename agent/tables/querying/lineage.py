"""Following a row back to its hand-off, batch, version and passages."""

from collections.abc import Iterable

from agent.tables.querying import display, view
from agent.tables.querying.query import equals
from catalog.access.identity import Identity
from catalog.store import Catalog
from catalog.tables import handoffs, records
from catalog.tables.declaration import Table
from catalog.tables.records import SeenRecord
from ragtrail.common.errors import NotFoundError, UsageError
from ragtrail.results.documents.tables import Handoff, RowBatch, RowLineage


def of_row(catalog: Catalog, identity: Identity, name: str, key: str) -> RowLineage:
    """A key of several fields is written with commas between them."""
    table = Table(catalog, name, identity)
    with catalog.read() as db:
        found = _with_key(table, view.of(db, table, records.seen(db, identity, table, with_cells=False)), key)
        (row,), _, decisions = view.of(db, table, records.with_keys(db, identity, table, [found.key]))
        shown = display.Display(db, table, [row], decisions, reveal=False).describe(row)
        places = [(row, row.start, row.end), *((row, cell.start, cell.end) for cell in row.cells.values())]
        whole, *cells = (each.result() for each in display.cite(catalog, db, identity, places))
        (handoff,), batch = handoffs.named(db, table, [row.handoff]), records.batch_of(db, row)
    return RowLineage(
        **shown.model_dump(exclude={"batch", "handoff", "start", "end"}),
        table=name,
        key=", ".join(str(shown.values[field]) for field in table.settings.key),
        source=table.settings.source,
        handoff=Handoff.model_validate(handoff),
        batch=RowBatch.model_validate(batch),
        passage=whole,
        cells=dict(zip(row.cells, cells, strict=True)),
        record=row.id,
    )


def _with_key(table: Table, seen: view.View[SeenRecord], key: str) -> SeenRecord:
    names = table.settings.key
    parts = key.split(",", len(names) - 1)
    if len(parts) < len(names):
        raise UsageError(f"The key of '{table.name}' has several fields; write it as {','.join(names).upper()}.")
    tests = [(name, equals(table, name, part)) for name, part in zip(names, parts, strict=True)]

    def first(among: Iterable[SeenRecord]) -> SeenRecord | None:
        return next((each for each in among if all(test(each.data.get(name)) for name, test in tests)), None)

    if row := first(seen.rows):
        return row
    if first(each.record for each in seen.waiting):
        raise NotFoundError("The record with that key waits for review; see `ragtrail review`.")
    raise NotFoundError(f"Table '{table.name}' has no row with that key; see `ragtrail table rows {table.name}`.")
