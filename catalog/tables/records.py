"""Storing a table's records, and finding those that a person may read."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, TypedDict

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import in_groups, insert
from catalog.documents.indexes import SERVED
from catalog.schema.knowledge import Batch, batches, documents, versions
from catalog.schema.tables import Cell, TableRecord, table_decisions, table_records
from catalog.tables.declaration import Table
from ragtrail.results.documents.tables import RecordState, Value

_AT = table_records.c


class RecordHead(NamedTuple):
    """Enough to count rows and conflicts, which every sync does."""

    id: str
    handoff: str
    state: RecordState
    key: str | None
    digest: str


class SeenRecord(NamedTuple):
    id: str
    handoff: str
    state: RecordState
    key: str | None
    digest: str
    document: str
    name: str  # the document's
    version: int
    newest: int  # the document's version now
    batch: str
    content: str
    start: int
    end: int
    data: dict[str, Value]
    cells: dict[str, Cell]
    faults: dict[str, str]


class Change(TypedDict, total=False):
    """What a decision makes of a record."""

    state: RecordState
    data: dict[str, Value]
    faults: dict[str, str]
    key: str | None
    digest: str


def heads(db: sa.Connection, identity: Identity, table: Table) -> list[RecordHead]:
    return rows.fetch(db, RecordHead, _visible(rows.select(RecordHead, table_records), identity, table))


def seen(db: sa.Connection, identity: Identity, table: Table, *, with_cells: bool = True) -> list[SeenRecord]:
    """Cells are most of a record's size."""
    query = _whole(_AT.cells if with_cells else sa.type_coerce(sa.null(), _AT.cells.type))
    return rows.fetch(db, SeenRecord, _visible(query, identity, table))


def with_keys(db: sa.Connection, identity: Identity, table: Table, keys: Collection[str | None]) -> list[SeenRecord]:
    queries = (_whole(_AT.cells).where(_AT.key.in_(group)) for group in in_groups(set(keys) - {None}))
    return [each for query in queries for each in rows.fetch(db, SeenRecord, _visible(query, identity, table))]


def decided(db: sa.Connection, identity: Identity, table: Table) -> list[SeenRecord]:
    """Dropped ones too."""
    made = sa.select(table_decisions).filter_by(table=table.name).subquery().c
    query = _whole(_AT.cells).where(_AT.document.in_(sa.select(made.document)), _AT.id.in_(sa.select(made.record)))
    return rows.fetch(db, SeenRecord, _visible(query, identity, table, "dropped"))


def in_question(db: sa.Connection, identity: Identity, table: Table) -> list[SeenRecord]:
    """Only the records that could be under review."""
    other = table_records.alias().c
    keys = sa.select(other.key).where(other.table == table.name, other.state == "row").group_by(other.key)
    contested = _AT.key.in_(keys.having(sa.func.min(other.digest) != sa.func.max(other.digest)))
    query = _whole(_AT.cells).where((_AT.state == "review") | contested)
    return rows.fetch(db, SeenRecord, _visible(query, identity, table))


def _whole(cells: sa.ColumnElement[dict[str, Cell]]) -> rows.Query:
    return rows.select(SeenRecord, table_records, documents, versions, newest=documents.c.version, cells=cells)


def _visible(query: rows.Query, identity: Identity, table: Table, *also: RecordState) -> rows.Query:
    """A deleted document's records are out of sight at once, and so are those of a text that has been rewritten."""
    same_text = (versions.c.number == _AT.version) & (versions.c.content == _AT.content)
    joined = table_records.join(documents).join(versions, (versions.c.document == _AT.document) & same_text)
    query = query.select_from(joined).where(_AT.table == table.name, _AT.state.in_(["row", "review", *also]))
    query = query.where(SERVED, identity.within([table.settings.source]).readable())
    return query.order_by(versions.c.created, documents.c.name, _AT.position)


def replace(
    db: sa.Connection, table: Table, ids: Iterable[str], records: Iterable[TableRecord], *, only_returned: bool
) -> None:
    """Put these records in the place of those that the documents with these ids have."""
    own = sa.delete(table_records).filter_by(table=table.name)
    own = own.filter_by(state="returned") if only_returned else own
    for group in in_groups(ids):
        db.execute(own.where(_AT.document.in_(group)))
    for stored in in_groups(records, 2000):
        insert(db, *stored)


def change(db: sa.Connection, table: Table, record: SeenRecord, change: Change) -> None:
    same = sa.update(table_records).filter_by(document=record.document, table=table.name, id=record.id)
    db.execute(same.values(**change))


def ids_in(db: sa.Connection, table: Table, document: str) -> set[str]:
    return set(db.scalars(sa.select(_AT.id).filter_by(document=document, table=table.name)))


def batch_of(db: sa.Connection, record: SeenRecord) -> Batch:
    return rows.one(db, Batch, sa.select(batches).filter_by(id=record.batch))
