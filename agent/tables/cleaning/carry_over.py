"""Carrying a decision over when its record gets a new id: its file was renamed or moved, or its text scrubbed anew.

A record that a decision rests on leaves a trace when it goes. A later record is its successor if it has the same
wording, or stands at the same place in the same bytes, and no cell says otherwise.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from catalog.access.rules import Rules
from catalog.database import Connection
from catalog.schema.tables import TableRecord
from catalog.store import Catalog
from catalog.tables import decisions, former_records, handoffs, records
from catalog.tables.declaration import Table
from catalog.tables.former_records import MASKED, Former


class Successor(NamedTuple):
    record: TableRecord
    former: Former
    is_rewritten: bool  # a cell differs, by what was scrubbed or erased


def move_decisions(
    catalog: Catalog, db: Connection, table: Table, documents: Collection[str], arriving: Sequence[TableRecord]
) -> list[Successor]:
    """To their successors among these documents' new records. Call it while the old ones are still stored."""
    if not decisions.of(db, table):
        return []
    traced = former_records.remember(db, table, documents)
    _settle_those_that_stay(db, table, arriving)
    successors = _Matcher(catalog, db, table, arriving).successors()
    for record, former, _ in successors:
        decisions.move(db, former.record, record)
    former_records.forget(db, [each.former.record for each in successors])
    # A file that is moved by copying and then deleting may have been read before its original went.
    handoffs.withdraw(db, table, former_records.copies(db, table, traced, documents).difference(documents))
    return successors


def keep_beaten(db: Connection, table: Table, successors: Sequence[Successor], final: Sequence[TableRecord]) -> None:
    """`final` are the new records as their decisions leave them."""
    rewritten = [each for each in successors if each.is_rewritten]
    digests = {(each.document, each.position): each.digest for each in final} if rewritten else {}
    for record, former, _ in rewritten:
        decisions.keep_beaten(db, table.name, former.digest, digests[record.document, record.position])


def _settle_those_that_stay(db: Connection, table: Table, arriving: Sequence[TableRecord]) -> None:
    """An id does not cover the cells that a record takes from its wrapper. If one has changed, the decision lapses."""
    known = {each.record: each.cells for each in former_records.of(db, table)}
    staying = {record.id: record for record in arriving if record.id in known}
    for name, record in staying.items():
        shared = {field: cell for field, cell in record.cells.items() if field in known[name]}
        wrappers = {field: cell for field, cell in shared.items() if cell.start < record.start}
        if wrappers and not _agree(known[name], former_records.marks(table.keys, wrappers)):
            decisions.delete(db, name)
    former_records.forget(db, staying)


def _agree(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    """A cell with a placeholder may stand for anything. Fields come and go with the declaration."""
    shared = old.keys() & new.keys()
    return all(old[name] == new[name] or MASKED in old[name] + new[name] for name in shared) if shared else old == new


class _Matcher:
    def __init__(self, catalog: Catalog, db: Connection, table: Table, arriving: Sequence[TableRecord]) -> None:
        self._db, self._table, self._arriving = db, table, arriving
        self._rules = Rules(catalog.settings, table.settings.source)
        self._newest = cache(partial(former_records.newest, db))
        self._ids_before = cache(partial(records.ids_in, db, table))

    def successors(self) -> list[Successor]:
        """Each former record has one at most, and none has a decision of its own."""
        taken, found = set(decisions.of(self._db, self._table)), dict[str, Successor]()
        for each in sorted(self._candidates(), key=self._distance):
            is_decided = each.former.decided is not None
            if each.former.record not in found and not (is_decided and each.record.id in taken):
                found[each.former.record] = each
                taken.update([each.record.id] * is_decided)
        return list(found.values())

    def _candidates(self) -> Iterator[Successor]:
        keys, by_sign = self._table.keys, defaultdict[object, list[Former]](list)
        for former in former_records.of(self._db, self._table):
            by_sign[former.wording].append(former)
            by_sign[former.file_hash, former.position].append(former)
        for record in self._arriving if by_sign else ():
            signs = (keys.digest("wording", record.wording), (self._newest(record.document).file_hash, record.position))
            for former in (each for sign in signs for each in by_sign.get(sign, ())):
                marks = former_records.marks(keys, record.cells)
                if _agree(former.cells, marks) and self._may_pass(former, record):
                    yield Successor(record, former, marks != former.cells and marks.keys() == former.cells.keys())

    def _distance(self, successor: Successor) -> tuple[bool, ...]:
        record, former, is_rewritten = successor
        other_bytes = self._newest(record.document).file_hash != former.file_hash
        return record.document != former.document, is_rewritten, other_bytes, record.position != former.position

    def _may_pass(self, former: Former, record: TableRecord) -> bool:
        """Into another document, only with a record that has moved there, and to nobody who could not read it."""
        if record.document == former.document:
            return True
        new = self._newest(record.document)
        is_later = former.decided is None or new.created >= former.decided
        has_moved = new.file_hash == former.file_hash or record.id not in self._ids_before(record.document)
        is_narrower = set(self._rules.narrower(former.readers, new.readers)) == set(new.readers)
        return is_later and has_moved and is_narrower and former.rights == new.rights
