"""Storing and finding hand-offs."""

from collections.abc import Iterable
from datetime import datetime

import sqlalchemy as sa

from catalog import rows
from catalog.database import Queryable, in_groups, insert
from catalog.schema.base import now
from catalog.schema.tables import Handoff, HandoffDocument, Outcome, Signature, handoff_documents, handoffs
from catalog.tables import backlog
from catalog.tables.declaration import Table
from ragtrail.results.documents.tables import HandoffState

_ENTRY = handoff_documents.c


def add(db: sa.Connection, handoff: Handoff, entries: Iterable[HandoffDocument]) -> None:
    db.execute(sa.insert(handoffs), {name: value for name, value in handoff._asdict().items() if value is not None})
    for group in in_groups(entries):
        insert(db, *group)


def finish(db: sa.Connection, name: str, state: HandoffState, outcome: Outcome, cleaner: Signature) -> None:
    change = sa.update(handoffs).filter_by(id=name)
    db.execute(change.values(state=state, outcome=outcome, cleaner=cleaner, finished=now()))
    if state == "done":  # nothing is left to remember of a document that has gone
        db.execute(sa.delete(handoff_documents).filter_by(handoff=name, version=None))


def named(db: sa.Connection, table: Table, ids: Iterable[str]) -> list[Handoff]:
    query = sa.select(handoffs).filter_by(table=table.name).order_by(handoffs.c.created)
    return [each for group in in_groups(ids) for each in rows.fetch(db, Handoff, query.where(handoffs.c.id.in_(group)))]


def ids_in(db: Queryable, table: Table, state: HandoffState) -> list[str]:
    query = sa.select(handoffs.c.id).filter_by(table=table.name, state=state)
    return list(db.scalars(query.order_by(handoffs.c.created)))


def ids_of_latest_batch(db: sa.Connection, table: Table) -> list[str]:
    own = sa.select(handoffs.c.id).filter_by(table=table.name, tenant=table.tenant, declaration=table.digest)
    batch = db.scalar(own.with_only_columns(handoffs.c.batch).order_by(handoffs.c.created.desc()).limit(1))
    return list(db.scalars(own.filter_by(batch=batch)))


def last_done(db: Queryable, table: str) -> datetime | None:
    return db.scalar(sa.select(sa.func.max(handoffs.c.finished)).filter_by(table=table, state="done"))


def entries(db: sa.Connection, name: str) -> list[HandoffDocument]:
    return rows.find(db, HandoffDocument, handoff=name)


def entry(db: sa.Connection, name: str, document: str) -> HandoffDocument | None:
    return next(iter(rows.find(db, HandoffDocument, handoff=name, document=document)), None)


def keep_current(db: sa.Connection, table: Table, name: str, usable: Iterable[str]) -> set[str]:
    """Keep and return a hand-off's usable documents that have not changed. A newer one has the rest, or will."""
    query = sa.select(_ENTRY.document, _ENTRY.version, _ENTRY.content).filter_by(handoff=name)
    found = db.execute(query).all()
    current = backlog.still_current(db, table, found).intersection(usable)
    for group in in_groups({document for document, _, _ in found} - current):
        db.execute(sa.delete(handoff_documents).where(_ENTRY.handoff == name, _ENTRY.document.in_(group)))
    return current


def withdraw(db: sa.Connection, table: Table, documents: Iterable[str]) -> None:
    """Take these documents out of the table's hand-offs, so that nothing read earlier can take effect."""
    own = sa.exists().where(handoffs.c.id == _ENTRY.handoff, handoffs.c.table == table.name)
    for group in in_groups(documents):
        db.execute(sa.delete(handoff_documents).where(_ENTRY.document.in_(group), own))
