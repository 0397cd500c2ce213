"""The traces that a record leaves when it goes while a decision rests on it. They hold digests and no text."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.database import in_groups, insert_new
from catalog.documents.indexes import NEWEST
from catalog.documents.names import ERASED
from catalog.keys import Keys
from catalog.schema.knowledge import documents, versions
from catalog.schema.tables import Cell, FormerRecord, former_records, handoff_documents, table_decisions, table_records
from catalog.tables import backlog
from catalog.tables.declaration import Table
from ragtrail.common.text.characters import PLACEHOLDER

#: Ends the mark of a cell that holds a placeholder.
MASKED = "*"

_DECIDED = table_decisions.c.record == former_records.c.record


class Former(NamedTuple):
    record: str
    document: str
    file_hash: str | None
    position: int
    wording: str
    digest: str
    cells: dict[str, str]
    readers: tuple[str, ...]
    rights: str | None
    decided: datetime | None  # none where it only lost a conflict


class Newest(NamedTuple):
    """A document's newest version."""

    readers: tuple[str, ...]
    rights: str | None
    created: datetime
    file_hash: str | None


def wording(text: str, start: int, end: int) -> str:
    return hashlib.sha256(text[start:end].encode()).hexdigest()[:24]


def of(db: sa.Connection, table: Table) -> list[Former]:
    """The latest decision comes first."""
    at, decided = former_records.c, table_decisions.c.time
    query = rows.select(Former, former_records, documents, decided=decided)
    query = query.select_from(former_records.join(documents).outerjoin(table_decisions, _DECIDED))
    own = query.where(at.table == table.name, documents.c.tenant == table.tenant)
    return rows.fetch(db, Former, own.order_by(decided.desc(), at.record))


def newest(db: sa.Connection, document: str) -> Newest:
    query = rows.select(Newest, versions, documents).select_from(NEWEST)
    return rows.one(db, Newest, query.where(documents.c.id == document))


def remember(db: sa.Connection, table: Table, replaced: Iterable[str]) -> set[str]:
    """For the records of these documents, and of those that have left the source."""
    gone = db.scalars(sa.select(documents.c.id).where(~backlog.served(table), backlog.has_records(table))).all()
    leaving = map(table_records.c.document.in_, in_groups({*replaced, *gone}))
    return {record for each in leaving for record in _trace(table.keys, db, table.name, each)}


def copies(db: sa.Connection, table: Table, records: Collection[str], among: Collection[str]) -> set[str]:
    """The documents with the bytes that these decided records, which lay `among` those documents, were read from."""
    left = sa.select(former_records).join(table_decisions, _DECIDED).where(former_records.c.table == table.name)
    hashes = {each.file_hash for each in db.execute(left) if each.record in records and each.document in among}
    served = sa.select(documents.c.id).where(backlog.served(table))
    return {each for group in in_groups(hashes) for each in db.scalars(served.where(documents.c.file_hash.in_(group)))}


def text_rewritten(
    keys: Keys, db: sa.Connection, rewritten: Iterable[tuple[str, int]], text: str, shift: Callable[[int], int]
) -> None:
    """Delete what was read from these pairs of document and version, so that the next run reads the changed text."""
    for document, version in rewritten:
        which = {"document": document, "version": version}
        read = (table_records.c.document == document) & (table_records.c.version == version)
        for name in db.scalars(sa.select(table_records.c.table).distinct().where(read)).all():
            _trace(keys, db, name, read)
        for former in rows.find(db, FormerRecord, **which):
            start, end = shift(former.start), shift(former.end)
            moved = {"start": start, "end": end, "wording": keys.digest("wording", wording(text, start, end))}
            db.execute(sa.update(former_records).filter_by(record=former.record).values(moved))
        for store in (table_records, handoff_documents):
            db.execute(sa.delete(store).filter_by(**which))


def _trace(keys: Keys, db: sa.Connection, table: str, leaving: sa.ColumnElement[bool]) -> set[str]:
    """Leave traces of those records that were decided or lost a conflict, and return their ids."""
    at, decisions = table_records.c, sa.select(table_decisions.c.record).filter_by(table=table)
    beaten = {each for beats in db.scalars(decisions.with_only_columns(table_decisions.c.beats)) for each in beats}
    place = (at.id.label("record"), *at["table", "document", "version", "position", "start", "end", "digest"])
    query = sa.select(*place, at.wording, at.cells, versions.c.file_hash).where(at.table == table, leaving)
    query = query.join(versions, (versions.c.document == at.document) & (versions.c.number == at.version))
    traces = {}
    for matters in (at.id.in_(decisions), *map(at.digest.in_, in_groups(beaten, 5000))):
        for row in db.execute(query.where(matters)):
            digests = {"wording": keys.digest("wording", row.wording), "cells": marks(keys, row.cells)}
            traces[row.record] = row._asdict() | digests
    forget(db, traces)
    insert_new(db, former_records, list(traces.values()))
    return set(traces)


def forget(db: sa.Connection, records: Iterable[str]) -> None:
    for group in in_groups(records):
        db.execute(sa.delete(former_records).where(former_records.c.record.in_(group)))


def marks(keys: Keys, cells: Mapping[str, Cell]) -> dict[str, str]:
    return {
        name: keys.digest("cell", value or text, unit, size=8)
        + MASKED * bool(ERASED in text or PLACEHOLDER.search(text))
        for name, (text, _, _, _, unit, value) in cells.items()
    }
