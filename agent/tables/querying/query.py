"""Filtering and aggregating a table, within the rows that a person may read and the fields that an agent is granted."""

import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from typing import Literal, TypedDict

from pydantic import BaseModel, ConfigDict, Field

from agent.tables.cleaning.validation import Validator
from agent.tables.hidden_words import Unmasker
from agent.tables.querying import display, view
from agent.tables.reviewing import corrections
from catalog.access.identity import Identity
from catalog.store import Catalog
from catalog.tables.decisions import Decisions
from catalog.tables.declaration import Table, comparable
from catalog.tables.records import SeenRecord, seen
from ragtrail.common.errors import InvalidError, UsageError
from ragtrail.results.documents.tables import Value
from retrieval.passages import Passage

Test = Callable[[Value], bool]
Line = tuple[dict[str, Value], Sequence[SeenRecord]]  # with the records behind it

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TYPES = {"text": (str,), "date": (str,), "number": (int, float), "integer": (int, float), "boolean": (bool,)}


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Filter(_Part):
    field: str
    op: Literal["=", "!=", "<", "<=", ">", ">=", "contains"] = "="
    value: Value = Field(description="Dates as YYYY-MM-DD; null for an empty field")


class Aggregate(_Part):
    function: Literal["count", "sum", "average", "min", "max"]
    field: str | None = None


class TableQuery(_Part):
    table: str
    where: list[Filter] = Field([], max_length=20)
    select: list[str] = Field([], description="By default, every field")
    aggregates: list[Aggregate] = Field([], max_length=20, description="Each gives a column such as sum_total or count")
    group_by: list[str] = []
    order_by: str | None = None
    descending: bool = False
    limit: int = Field(20, ge=1, le=200)


class Found(TypedDict):
    """As the model reads it."""

    table: str
    rows: list[dict[str, Value]]
    matched: int
    truncated: bool
    left_out_for_review: int


def run(
    catalog: Catalog, identity: Identity, query: TableQuery, fields: Collection[str] | None = None
) -> tuple[Found, list[Passage]]:
    """The result, in pseudonyms, and passages from every document behind it. None of them holds an ungranted field."""
    table = Table(catalog, query.table, identity)
    granted = [name for name in table.fields if fields is None or name in fields]
    with catalog.read() as db:
        rows, waiting, decisions = view.of(db, table, seen(db, identity, table))
        records = matching(table, rows, query.where, granted)
        if query.aggregates or query.group_by:
            used, results = _aggregated(table, query, granted, records, decisions)
        else:
            used = [table.field(name, granted) for name in query.select] or granted
            results = [({name: value_of(table, each, name) for name in granted}, [each]) for each in records]
        shown = _ordered(table, query, results)[: query.limit]
        behind = [records for _, records in shown]
        cited = display.cite(catalog, db, identity, places(behind, used, granted, is_whole=fields is None))
    hidden = set() if query.aggregates or query.group_by else set(granted) - set(used)
    return {
        "table": table.name,
        "rows": [{name: value for name, value in values.items() if name not in hidden} for values, _ in shown],
        "matched": len(records),
        "truncated": len(shown) < len(results),
        "left_out_for_review": len(waiting),
    }, cited


def matching(table: Table, rows: Sequence[SeenRecord], where: Sequence[Filter], granted: list[str]) -> list[SeenRecord]:
    tests = [(name, test_of(table, name, each)) for each in where for name in [table.field(each.field, granted)]]
    return [each for each in rows if all(test(value_of(table, each, name)) for name, test in tests)]


def value_of(table: Table, record: SeenRecord, name: str) -> Value:
    """Until the next run, a field whose type was changed still holds values of the old one."""
    value = record.data.get(name)
    return value if isinstance(value, _TYPES[table.fields[name].type]) else None


def _typed(table: Table, name: str, value: Value) -> Value:
    if value is None or (table.fields[name].is_numeric and not isinstance(value, str)):
        return value
    try:
        return Validator(table, bounded=False).value(name, str(value), exact=True)
    except InvalidError as error:
        raise UsageError(f"The value for '{name}' {error}.") from None


def equals(table: Table, name: str, wanted: Value) -> Test:
    """A name matches as it is typed and as its pseudonym."""
    typed = _typed(table, name, wanted)
    if not isinstance(typed, str):
        return lambda value: value == typed
    unmask, plain = Unmasker(table, [typed]), comparable(typed)
    return lambda value: isinstance(value, str) and plain in (comparable(value), comparable(unmask(value)))


def test_of(table: Table, name: str, condition: Filter) -> Test:
    if condition.op in {"=", "!="}:
        same = equals(table, name, condition.value)
        return same if condition.op == "=" else lambda value: not same(value)
    if condition.op == "contains":
        part = str(condition.value)
        unmask = Unmasker(table, [part])
        return lambda value: value is not None and part.casefold() in f"{value}\n{unmask(str(value))}".casefold()
    bound = comparable(_typed(table, name, condition.value))
    if bound is None:
        raise UsageError(f"'{condition.op}' needs a value to compare '{name}' with.")
    return lambda value: value is not None and bool(_ORDER[condition.op](rank(comparable(value)), rank(bound)))


def rank(value: Value) -> tuple[float, str]:
    """Orders the values of one field, which are all numbers or all texts."""
    return (0, value) if isinstance(value, str) else (value or 0, "")


def _aggregated(
    table: Table, query: TableQuery, granted: list[str], records: Sequence[SeenRecord], decisions: Decisions
) -> tuple[list[str], list[Line]]:
    wanted = [(each.function, each.field and table.field(each.field, granted)) for each in query.aggregates]
    for function, name in wanted:
        if function != "count" and (not name or (function in {"sum", "average"} and not table.fields[name].is_numeric)):
            kind = "" if function in {"min", "max"} else " that holds numbers"
            raise UsageError(f"'{function}' needs a field{kind}.")
    by = [table.field(name, granted) for name in query.group_by]
    amounts = [name for function, name in wanted if function != "count" and name and table.fields[name].is_numeric]
    if money := [name for name in amounts if not table.fields[name].unit]:
        if table.currency in granted and table.currency not in by:
            by.append(table.currency)
        refuse_mixed_currencies(table, money, records, decisions, is_apart=table.currency in by)
    groups: dict[tuple[Value, ...], list[SeenRecord]] = defaultdict(list)
    for record in records:
        groups[tuple(comparable(value_of(table, record, name)) for name in by)].append(record)
    results: list[Line] = [
        (
            {name: value_of(table, group[0], name) for name in by if group}
            | {"_".join(filter(None, each)): _figure(table, group, *each) for each in wanted or [("count", None)]},
            group,
        )
        for group in groups.values() or [[]]
    ]
    return [*(name for _, name in wanted if name), *by], results


def refuse_mixed_currencies(
    table: Table, amounts: list[str], records: Sequence[SeenRecord], decisions: Decisions, *, is_apart: bool
) -> None:
    if table.currency and not is_apart and len({each.data.get(table.currency) for each in records}) > 1:
        raise UsageError("The amounts are in several currencies, and the field that names them is not granted.")
    unnamed = [each for each in records if not (table.currency and each.data.get(table.currency))]
    fix = f"'{table.currency}' must be filled in" if table.currency else "the table needs a field named currency"
    for name in amounts:
        signs = {
            corrections.sign_of(table, each, name, decisions[each.id].currencies if each.id in decisions else {})
            for each in unnamed
            if each.data.get(name) is not None
        } - {frozenset()}
        if signs and not frozenset.intersection(*signs):
            raise UsageError(f"'{name}' is written in several currencies; {fix}.")


def _figure(table: Table, records: Sequence[SeenRecord], function: str, name: str | None) -> Value:
    if not name:
        return len(records)
    values = [value for each in records if (value := value_of(table, each, name)) is not None]
    if function == "count" or not values:
        return len(values) if function == "count" else None
    if function in {"min", "max"}:
        return (min if function == "min" else max)(values, key=rank)
    total = sum(Decimal(str(each)) for each in values) / Decimal(len(values) if function == "average" else 1)
    return int(total) if total == int(total) else float(total)


def _ordered(table: Table, query: TableQuery, results: list[Line]) -> list[Line]:
    """Empty values come last either way."""
    if query.order_by is None or not results:
        return results
    name = table.field(query.order_by, list(results[0][0]))
    filled = [each for each in results if each[0][name] is not None]
    filled.sort(key=lambda each: rank(comparable(each[0][name])), reverse=query.descending)
    return filled + [each for each in results if each[0][name] is None]


def places(
    results: Sequence[Sequence[SeenRecord]], used: list[str], granted: list[str], is_whole: bool
) -> list[tuple[SeenRecord, int, int]]:
    """For each result, its first record in each document: all of it or, under a grant, cells of granted fields."""
    found = {}
    for records in results:
        for record in {each.document: each for each in reversed(records)}.values():
            cells = [record.cells[name] for name in (*used, *granted) if name in record.cells]
            # Display restores a pseudonym from a passage that holds it.
            named = [record.cells[name] for name in used if name in record.cells and "<" in record.cells[name].text]
            parts = [(each.start, each.end) for each in (*cells[:1], *named)]
            spans = [(record.start, record.end)] if is_whole else parts
            for span in spans or [(record.start, record.start)]:
                found[record.document, span] = record, *span
    return list(found.values())
