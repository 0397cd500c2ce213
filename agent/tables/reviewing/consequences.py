"""What a decision does to the rows that stand, which its maker is told first."""

from typing import Literal

from agent.tables.querying import display, view
from catalog.access.identity import Identity
from catalog.database import Connection
from catalog.schema.tables import TableDecision
from catalog.tables import decisions, records
from catalog.tables.declaration import Table
from catalog.tables.records import Change, SeenRecord
from ragtrail.common.errors import GateError
from ragtrail.results.documents.tables import TableRow

#: What a reviewer says to losing rows. A dry run only finds out which.
Consent = Literal["none", "given", "dry run"]


def carry_out(
    db: Connection,
    identity: Identity,
    table: Table,
    record: SeenRecord,
    change: Change,
    decision: TableDecision | None,
    consent: Consent,
) -> list[TableRow]:
    """Put a decision, or none, in the place of the record's own. Returns the rows that this person thereby loses."""
    keys = {record.key, change.get("key")}
    before = view.of(db, table, records.with_keys(db, identity, table, keys))
    with db.begin_nested() as trial:
        if decision:
            decisions.put(db, decision)
        else:
            decisions.delete(db, record.id)
        records.change(db, table, record, change)
        standing = {each.digest for each in view.of(db, table, records.with_keys(db, identity, table, keys)).rows}
        lost = [each for each in before.rows if each.digest not in standing]
        if lost and consent == "none":
            raise GateError("This would take a row out of the table, so nothing was changed; confirm it to go ahead.")
        if consent == "dry run":
            trial.rollback()
    return [*map(display.Display(db, table, lost, before.decisions, reveal=False).describe, lost)]
