"""Showing records to people, with values restored as they are in passages."""

import json
from collections.abc import Iterable, Mapping

from agent.tables.querying import view
from catalog.access.identity import Identity
from catalog.database import Connection
from catalog.schema.agents import Place
from catalog.store import Catalog
from catalog.tables import records
from catalog.tables.decisions import Decisions
from catalog.tables.declaration import Table
from catalog.tables.records import SeenRecord
from privacy import vault
from ragtrail.results.tables import TableRow, TableRows, Value
from retrieval import passages, versions
from retrieval.passages import Passage


class Display:
    """Restores the values of records that a view has given, and so that the caller may read."""

    def __init__(
        self, db: Connection, table: Table, seen: Iterable[SeenRecord], decisions: Decisions, reveal: bool
    ) -> None:
        self._table, self._decisions, self._reveal = table, decisions, reveal
        texts = ((each.content, value) for each in seen for value in each.data.values() if isinstance(value, str))
        self._originals = vault.originals(table.keys, db, texts)

    def _shows(self, kind: str) -> bool:
        return kind not in vault.NEVER_KEPT and (self._reveal or self._table.source.pii.shows(kind))

    def describe(self, record: SeenRecord) -> TableRow:
        values = {name: record.data.get(name) for name in self._table.fields}
        originals, decision = self._originals.get(record.content, {}), self._decisions.get(record.id)
        shown = {name: self._restored(value, originals) for name, value in values.items()} if originals else values
        corrected = [name for name in values if name in decision.corrections] if decision else []
        if decision and corrected:
            typed = json.loads(self._table.keys.unseal(decision.originals))
            shown = shown | {name: self._restored(values[name], typed) for name in corrected}
        return TableRow(
            values=values,
            display=shown,
            document=record.name,
            version=record.version,
            outdated=record.version != record.newest,
            corrected=corrected,
            batch=record.batch,
            handoff=record.handoff,
        )

    def _restored(self, value: Value, originals: Mapping[str, str]) -> Value:
        return vault.restore(value, originals, self._shows) if isinstance(value, str) and "<" in value else value


def rows(catalog: Catalog, identity: Identity, name: str, *, reveal: bool = False) -> TableRows:
    table = Table(catalog, name, identity)
    with catalog.read() as db:
        seen = view.of(db, table, records.seen(db, identity, table, with_cells=False))
        display = Display(db, table, seen.rows, seen.decisions, reveal)
    if reveal:
        passages.audit_reveal(catalog, identity, f"table {name}", spans(seen.rows))
    types: dict[str, str] = {each: field.type for each, field in table.fields.items()}
    shown = [display.describe(each) for each in seen.rows]
    return TableRows(table=name, fields=list(types), types=types, rows=shown, review=len(seen.waiting))


def spans(seen: Iterable[SeenRecord]) -> list[passages.Span]:
    """For the audit of a reveal: the stretch of each document that the records span."""
    found: dict[tuple[str, int], tuple[int, int, int]] = {}
    for each in seen:
        start, end, count = found.get((each.document, each.version), (each.start, each.end, 0))
        held = sum(isinstance(value, str) and "<" in value for value in each.data.values())
        found[each.document, each.version] = min(start, each.start), max(end, each.end), count + held
    return [passages.Span(*version, *span) for version, span in found.items()]


def cite(
    catalog: Catalog, db: Connection, identity: Identity, places: Iterable[tuple[SeenRecord, int, int]]
) -> list[Passage]:
    """A passage for each stretch of a record's document, in order."""
    stretches = [Place(each.document, each.version, start, end) for each, start, end in places]
    return versions.stretches(catalog, db, identity, stretches)
