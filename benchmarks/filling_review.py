"""For the reviewer's screens: a table with a record from each document, decisions on some, and decided tool calls."""

import json

import sqlalchemy as sa
from filling import ASKERS, OWNER, SOURCE, TENANT

from catalog.database import in_groups, insert
from catalog.documents.indexes import NEWEST
from catalog.schema.agents import ToolCall
from catalog.schema.base import now
from catalog.schema.knowledge import documents, versions
from catalog.schema.tables import Cell, TableDecision, TableRecord
from catalog.tables.declaration import Table

TABLE, CALLS = "claims", 10_000
TABLES = {TABLE: {"source": SOURCE, "key": "number", "fields": {"number": "text", "team": "text", "total": "number"}}}


def fill(catalog):
    """One record in 50 has a fault, one in 100 is in a conflict, and one in 10 is corrected."""
    table, sealed = Table(catalog, TABLE), catalog.keys.seal(json.dumps({}))
    with catalog.write() as db:
        newest = db.execute(sa.select(documents.c.id, documents.c.version, versions.c.content).select_from(NEWEST))
        records = [_record(table, number, *each) for number, each in enumerate(newest.all())]
        decisions = [
            TableDecision(each.id, TABLE, each.document, "correct", {"total": 1}, sealed, [], OWNER, now(), {}, [])
            for each in records[5::10]
        ]
        for made in (records, decisions, [*map(_call, range(CALLS))]):
            for some in in_groups(made):
                insert(db, *some)


def _record(table, number, document, version, content):
    values = {"number": f"C{number - (number % 100 == 3)}", "team": f"team {number % 50}", "total": number}
    faults = {"total": "is not a number"} if number % 50 == 0 else {}
    cells = {name: Cell(str(value), 0, 5) for name, value in values.items()}
    origin = (document, TABLE, 0, table.record_id(document, ""), version, content, "h", "review" if faults else "row")
    return TableRecord(
        *origin, **table.digests(values), start=0, end=40, data=values, cells=cells, faults=faults, wording=""
    )


def _call(number):
    """One in 500 waits."""
    name, is_waiting = f"c{number:012x}", number % 500 == 0
    about = (name, TENANT, ASKERS[number % len(ASKERS)], "support", "refund", name, name)
    call = ToolCall(*about, "pending", now(), name, [], {"order": number}, None, [])
    return call if is_waiting else call._replace(state="done", decided=now(), reviewer=OWNER, result="done")
