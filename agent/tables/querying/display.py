"""Showing records to people, with values restored as they are in passages."""

from collections.abc import Iterable, Iterator, Mapping

from catalog.access.identity import Identity
from catalog.database import Connection
from catalog.schema.agents import Place
from catalog.store import Catalog
from catalog.tables.decisions import Decisions
from catalog.tables.declaration import Table
from catalog.tables.records import SeenRecord
from privacy import vault
from ragtrail.results.documents.tables import Reviewer, TableRow, Value
from retrieval import passages, versions
from retrieval.passages import Passage


class Display:
    """Restores the values of records that a view has given, and so that the caller may read."""

    def __init__(
        self, db: Connection, table: Table, seen: Iterable[SeenRecord], decisions: Decisions, reveal: bool
    ) -> None:
        self._table, self._decisions, self._reveal = table, decisions, reveal
        texts = ((each.content, text) for each in seen for text in _texts(each))
        self._originals = vault.originals(table.keys, db, texts)

    def _shows(self, kind: str) -> bool:
        return kind not in vault.NEVER_KEPT and (self._reveal or self._table.source.pii.shows(kind))

    def values(self, record: SeenRecord) -> dict[str, Value]:
        values = {name: record.data.get(name) for name in self._table.fields}
        originals, decision = self._originals.get(record.content, {}), self._decisions.get(record.id)
        shown = {name: self._restored(value, originals) for name, value in values.items()} if originals else values
        if decision and decision.corrections:
            typed = self._table.keys.unseal_values(decision.originals)
            corrected = values.keys() & decision.corrections.keys()
            shown = shown | {name: self._restored(values[name], typed) for name in corrected}
        return shown

    def describe(self, record: SeenRecord) -> TableRow:
        originals, decision = self._originals.get(record.content, {}), self._decisions.get(record.id)
        settled = [name for name in self._table.fields if decision and name in decision.corrections]
        confirmed = [name for name in settled if decision and name in decision.confirmed]
        return TableRow(
            values={name: record.data.get(name) for name in self._table.fields},
            display=self.values(record),
            document=record.name,
            version=record.version,
            outdated=record.version != record.newest,
            corrected=[name for name in settled if name not in confirmed],
            confirmed=confirmed,
            written={name: str(self._restored(cell.text, originals)) for name, cell in record.cells.items()},
            # That a record was preferred to another would tell of a document which this person may not know.
            reviewed=Reviewer(user=decision.user) if decision and decision.action != "prefer" else None,
            batch=record.batch,
            handoff=record.handoff,
            start=record.start,
            end=record.end,
        )

    def _restored(self, value: Value, originals: Mapping[str, str]) -> Value:
        return vault.restore(value, originals, self._shows) if isinstance(value, str) and "<" in value else value


def _texts(record: SeenRecord) -> Iterator[str]:
    yield from (value for value in record.data.values() if isinstance(value, str))
    yield from (cell.text for cell in record.cells.values())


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
