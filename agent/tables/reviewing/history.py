"""The decisions on records that hold, and undoing one."""

from typing import NamedTuple

from agent.tables.cleaning.validation import Validator
from agent.tables.reviewing import consequences, queue
from agent.tables.reviewing.consequences import Consent
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.database import Connection
from catalog.schema.tables import TableDecision
from catalog.store import Catalog
from catalog.tables import decisions, handoffs, records
from catalog.tables.declaration import Table, declared
from catalog.tables.records import Change, SeenRecord
from ragtrail.common.errors import NotFoundError, UsageError
from ragtrail.results.documents.tables import DecidedRecord, RecordDecision

PREFIX = "d"


class Made(NamedTuple):
    table: Table
    record: SeenRecord
    decision: TableDecision

    @property
    def id(self) -> str:
        """A later decision on the same record has another, so an undo covers only what was shown."""
        return PREFIX + self.table.keys.digest("decision", self.record.id, self.decision.time.isoformat(), size=8)


def listed(
    catalog: Catalog, identity: Identity, limit: int, only: str | None = None
) -> tuple[list[RecordDecision], int]:
    """The latest that this person may undo, in all tables or `only` one, and how many there are."""
    with catalog.read() as db:
        made = [each for each in made_for(catalog, db, identity) if only in {None, each.table.name}]
        latest = sorted(made, key=lambda each: each.decision.time, reverse=True)[:limit]
        found: dict[str, RecordDecision] = {}
        for table in {each.table for each in latest}:
            own = [each for each in latest if each.table is table]
            by_record = {each.record.id: each.decision for each in own}
            shown = queue.describe(catalog, db, identity, table, [each.record for each in own], by_record, False)
            found |= {each.id: _result(each, side) for each, side in zip(own, shown, strict=True)}
    return [found[each.id] for each in latest], len(made)


def _result(made: Made, side: dict[str, object]) -> RecordDecision:
    table, record, decision = made
    about = {"id": made.id, "table": table.name, "key": table.settings.key, "action": decision.action}
    emptied = list(record.faults) if decision.action == "accept" else []
    return RecordDecision.model_validate(
        side | about | {"emptied": emptied, "decided": decision.time, "reviewer": decision.user}
    )


def made_for(catalog: Catalog, db: Connection, identity: Identity) -> list[Made]:
    """The choice of a side tells of the other side, so it is only for those who may read one that it has beaten."""
    found = []
    for table in (Table(catalog, name) for name in declared(catalog, identity)):
        if queue.may_decide(identity, table):
            by_record, seen = decisions.of(db, table), {each.id: each for each in records.decided(db, identity, table)}
            made = [Made(table, record, by_record[name]) for name, record in seen.items()]
            chosen = [each.record.key for each in made if each.decision.action == "prefer"]
            rivals = {each.digest for each in records.with_keys(db, identity, table, chosen)}
            found += [each for each in made if each.decision.action != "prefer" or rivals & {*each.decision.beats}]
    return found


def undo(catalog: Catalog, identity: Identity, name: str, consent: Consent) -> DecidedRecord:
    """The record is again as its document writes it, with nothing left of any decision on it."""
    with catalog.write() as db:
        if not (made := next((each for each in made_for(catalog, db, identity) if each.id == name), None)):
            raise NotFoundError("No such decision holds; `ragtrail review decisions` lists those that do.")
        table, record, decision = made
        change = _as_read(db, table, record)
        lost = consequences.carry_out(db, identity, table, record, change, None, consent)
        if not (is_dry := consent == "dry run"):
            details = {"table": table.name, "document": record.document, "record": record.id, "action": decision.action}
            chain.append_by(catalog.keys, db, identity, "review undone", name, **details)
    return DecidedRecord(
        id=name, table=table.name, action="undo", state=change["state"], takes_out=lost, dry_run=is_dry
    )


def _as_read(db: Connection, table: Table, record: SeenRecord) -> Change:
    """From its hand-off, which has the extractor's faults, and the column that may settle an unclear value."""
    read = entry.records if (entry := handoffs.entry(db, record.handoff, record.document)) else []
    for each, (values, faults) in zip(read, Validator(table).check(read), strict=True):
        if each.id == record.id:
            return Change(data=values, faults=faults, state="review" if faults else "row", **table.digests(values))
    raise UsageError("The record's document is being read again; undo this once the table has taken it in.")
