"""A table's rows for a person to look through or take away: filtered, ordered and paged by what they are shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent.tables.querying import display, query, view
from catalog.access.identity import Identity
from catalog.store import Catalog
from catalog.tables import records
from catalog.tables.declaration import Table, comparable
from catalog.tables.records import SeenRecord
from ragtrail.common.errors import UsageError
from ragtrail.results.documents.tables import TableRows, Value
from retrieval import passages

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|[=<>~])(.*)", re.DOTALL)

Line = tuple[SeenRecord, dict[str, Value]]  # with its values as they are shown


@dataclass(frozen=True, slots=True)
class Wanted:
    text: str = ""  # words, each of which is in a value or in the document's name
    where: Sequence[str] = ()
    reviewed: bool = False
    order_by: str | None = None
    descending: bool = False
    offset: int = 0
    limit: int | None = None


def rows(catalog: Catalog, identity: Identity, name: str, wanted: Wanted, *, reveal: bool = False) -> TableRows:
    table = Table(catalog, name, identity)
    with catalog.read() as db:
        found, waiting, made = view.of(db, table, records.seen(db, identity, table, with_cells=False))
        reviewed = {record for record, decision in made.items() if decision.action != "prefer"}
        found = [each for each in found if each.id in reviewed] if wanted.reviewed else found
        if wanted.text or wanted.where or wanted.order_by:
            values = display.Display(db, table, found, made, reveal).values
            found = _ordered(table, _filtered(table, [(each, values(each)) for each in found], wanted), wanted)
        page = found[wanted.offset :][: wanted.limit]
        corrected = records.with_keys(db, identity, table, [each.key for each in page if each.id in reviewed])
        with_cells = {each.id: each for each in corrected if each.id in reviewed}
        page = [with_cells.get(each.id, each) for each in page]
        describe = display.Display(db, table, page, made, reveal).describe
    if reveal:
        passages.audit_reveal(catalog, identity, f"table {name}", display.spans(page))
    types: dict[str, str] = {each: field.type for each, field in table.fields.items()}
    shown = [*map(describe, page)]
    return TableRows(table=name, fields=list(types), types=types, rows=shown, total=len(found), review=len(waiting))


def _filtered(table: Table, lines: list[Line], wanted: Wanted) -> list[Line]:
    for name, test in [_condition(table, each) for each in wanted.where]:
        lines = [(record, values) for record, values in lines if test(values[name])]
    words = str(comparable(wanted.text)).split()
    return [line for line in lines if _holds(line, words)] if words else lines


def _holds(line: Line, words: Sequence[str]) -> bool:
    record, values = line
    text = str(comparable(" ".join([record.name, *(str(each) for each in values.values() if each is not None)])))
    return all(word in text for word in words)


def _condition(table: Table, written: str) -> tuple[str, query.Test]:
    if not (parts := _CONDITION.fullmatch(written)):
        raise UsageError("Write a filter like total>=100, with one of =, !=, <, <=, >, >= and ~ for 'contains'.")
    name, value = table.field(parts[1].strip()), parts[3].strip()
    condition = {"field": name, "op": "contains" if parts[2] == "~" else parts[2], "value": value}
    return name, query.test_of(table, name, query.Filter.model_validate(condition))


def _ordered(table: Table, lines: list[Line], wanted: Wanted) -> list[SeenRecord]:
    """Empty values come last, either way."""
    if wanted.order_by:
        name = table.field(wanted.order_by)
        filled = [line for line in lines if line[1][name] is not None]
        filled.sort(key=lambda line: query.rank(comparable(line[1][name])), reverse=wanted.descending)
        lines = [*filled, *(line for line in lines if line[1][name] is None)]
    return [record for record, _ in lines]
