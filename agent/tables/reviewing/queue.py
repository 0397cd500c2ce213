"""The records that wait for a person."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from agent.tables.cleaning.validation import Validator
from agent.tables.querying import display, view
from catalog.access.identity import Identity
from catalog.database import Connection
from catalog.store import Catalog
from catalog.tables import records
from catalog.tables.decisions import Decisions
from catalog.tables.declaration import Table, declared
from catalog.tables.records import SeenRecord
from ragtrail.common.errors import InvalidError, NotFoundError
from ragtrail.results.documents.tables import Side, WaitingRecord
from ragtrail.results.governance.review import ReviewItems
from retrieval import passages

_UNKNOWN = "No such record waits for you; `ragtrail review` lists those that do."
_STALE = "This item has changed since it was listed, so nothing was decided; see `ragtrail review` for its new id."
_SHOWN_DIGITS = 8


def may_decide(identity: Identity, table: Table) -> bool:
    named = {f"user:{table.source.owner}", *table.settings.reviewers}
    return identity.has("admin") or not named.isdisjoint(identity.principals)


class Item(NamedTuple):
    record: SeenRecord
    same_key: Sequence[SeenRecord]  # in a conflict, all its sides; else only the record

    @property
    def rivals(self) -> list[SeenRecord]:
        return [each for each in self.same_key if each.digest != self.record.digest]


def pending(catalog: Catalog, identity: Identity, *, reveal: bool = False, limit: int | None = None) -> ReviewItems:
    """Every reader of a record's document sees that it waits; `may_decide` says whether they can settle it."""
    items, shown, total, for_you = list[WaitingRecord](), list[SeenRecord](), 0, 0
    with catalog.read() as db:
        for table in (Table(catalog, name) for name in declared(catalog, identity)):
            found, decisions = waiting(db, identity, table)
            is_theirs, room = may_decide(identity, table), None if limit is None else limit - len(items)
            listed = [_sides(table, each) for each in found[:room]]
            involved = [side.record for sides in listed for side in sides.values()]
            described = iter(describe(catalog, db, identity, table, involved, decisions, reveal))
            validator = Validator(table)
            for sides in listed:
                all_sides = [Side(**next(described), id=name) for name in sides]
                items.append(_result(validator, [*sides.values()], all_sides, is_theirs))
            shown += involved
            total, for_you = total + len(found), for_you + len(found) * is_theirs
    if reveal:
        passages.audit_reveal(catalog, identity, "review", display.spans(shown))
    return ReviewItems(items=[*items], total=total, for_you=for_you)


def describe(
    catalog: Catalog,
    db: Connection,
    identity: Identity,
    table: Table,
    seen: Sequence[SeenRecord],
    decisions: Decisions,
    reveal: bool,
) -> list[dict[str, Any]]:
    """For each record, the fields of a `Side` but its id."""
    show = display.Display(db, table, seen, decisions, reveal).describe
    cited = display.cite(catalog, db, identity, [(each, each.start, each.end) for each in seen])
    pairs = zip(seen, cited, strict=True)
    return [dict(show(each), passage=replace(passage, revealed=reveal).result()) for each, passage in pairs]


def _result(validator: Validator, items: Sequence[Item], sides: Sequence[Side], is_theirs: bool) -> WaitingRecord:
    record, rivals, others = items[0].record, items[0].rivals, list(zip(items[1:], sides[1:], strict=True))
    return WaitingRecord(
        **dict(sides[0]),
        kind="conflict" if rivals else "record",
        table=validator.table.name,
        faults=_differences(record, rivals) if rivals else record.faults,
        rivals=[side for item, side in others if item.record.digest != record.digest],
        allies=[side for item, side in others if item.record.digest == record.digest],
        may_decide=is_theirs,
        may_keep=[] if rivals else [name for name in record.faults if _may_keep(validator, record, name)],
    )


def _may_keep(validator: Validator, record: SeenRecord, name: str) -> bool:
    try:
        return name in validator.table.fields and validator.unbounded.cell(name, record.cells.get(name)) is not None
    except InvalidError:
        return False


def waiting(db: Connection, identity: Identity, table: Table) -> tuple[list[list[SeenRecord]], Decisions]:
    """For each item its record and, in a conflict, all the others with that key."""
    in_question = records.in_question(db, identity, table)
    seen, by_key = view.of(db, table, in_question), defaultdict[str | None, dict[str, SeenRecord]](dict)
    for each in in_question:
        if each.state == "row":
            by_key[each.key].setdefault(each.id, each)
    return [
        [record, *(each for each in by_key[record.key].values() if rivals and each.id != record.id)]
        for record, rivals in seen.waiting
    ], seen.decisions


def choices(db: Connection, identity: Identity, table: Table) -> tuple[dict[str, Item], Decisions]:
    """All that can be decided, by id: each faulty record, and each side of each conflict."""
    found, decisions = waiting(db, identity, table)
    return {name: side for each in found for name, side in _sides(table, each).items()}, decisions


def _sides(table: Table, same_key: Sequence[SeenRecord]) -> dict[str, Item]:
    """An id is the record's and a digest of all that is shown with it, so that a decision covers nothing else."""
    together, found = table.keys.digest("conflict", *sorted({each.digest for each in same_key})), {}
    for side in same_key:
        shown = json.dumps([side.digest, side.faults, together], sort_keys=True)
        found[side.id + table.keys.digest("review item", shown, size=_SHOWN_DIGITS // 2)] = Item(side, same_key)
    return found


def not_waiting(name: str, waiting: Iterable[str]) -> NotFoundError:
    is_stale = any(name.startswith(each[:-_SHOWN_DIGITS]) for each in waiting)
    return NotFoundError(_STALE if is_stale else _UNKNOWN)


def _differences(record: SeenRecord, rivals: list[SeenRecord]) -> dict[str, str]:
    differing = (name for name, value in record.data.items() if any(each.data.get(name) != value for each in rivals))
    return dict.fromkeys(differing, "differs from another record with this key")
