"""What has become of a version since it was stored: replaced, deleted, or living on under another name."""

from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import Queryable
from catalog.documents import indexes
from catalog.schema.agents import Place
from catalog.schema.knowledge import chunks, documents, versions
from catalog.store import Catalog
from ragtrail.results.governance.audit import Moved, State
from retrieval.versions import state, with_versions


class Fate(NamedTuple):
    state: State
    newest: int
    moved_to: Moved | None


def of_version(catalog: Catalog, identity: Identity, document: str, number: int, place: Place | None) -> Fate:
    """With a `place` in it, that passage's fate: it may outlast its version."""
    with catalog.read() as db:
        presence, newest = db.execute(sa.select(documents.c.state, documents.c.version).filter_by(id=document)).one()
        if presence != "present":
            holder = holder_of(db, identity, place) if place else None
            renamed = None if holder else renamed_to(db, identity, document)
            is_replaced = renamed is not None and (place is not None or number != newest)
            return Fate("superseded" if is_replaced else presence, newest, holder or renamed)
        if number == newest or place is None:
            return Fate("current" if number == newest else "superseded", newest, None)
        seen = sa.select(*(sa.literal(value).label(name) for name, value in place._asdict().items())).subquery()
        return Fate(db.execute(sa.select(state(seen)).select_from(with_versions(seen))).scalar_one(), newest, None)


def holder_of(db: Queryable, identity: Identity, place: Place) -> Moved | None:
    """A served document that has a passage of a deleted one, or its very bytes."""
    then, old, same = versions.alias(), chunks.alias(), chunks.alias()
    cited = sa.select().where(then.c.document == place.document, then.c.number == place.version)
    around = (old.c.content == then.c.content, old.c.start <= place.start, old.c.end >= place.end)
    copied = versions.c.file_hash.in_(cited.add_columns(then.c.file_hash))
    moved = versions.c.content.in_(cited.add_columns(same.c.content).where(*around, same.c.key == old.c.key))
    return _served(db, identity, copied) or _served(db, identity, moved)


def renamed_to(db: Queryable, identity: Identity, document: str) -> Moved | None:
    """A served document that began as a deleted one ended."""
    last, first = versions.alias(), versions.alias()
    ended = sa.select(last.c.content).where(last.c.document == document).order_by(last.c.number.desc()).limit(1)
    began = sa.select(first.c.document).where(first.c.number == 1, first.c.content == ended.scalar_subquery())
    return _served(db, identity, documents.c.id.in_(began))


def _served(db: Queryable, identity: Identity, condition: sa.ColumnElement[bool]) -> Moved | None:
    query = (
        rows.select(_Holder, documents)
        .select_from(indexes.NEWEST)
        .where(indexes.SERVED, identity.readable(), condition)
    )
    found = rows.first(db, _Holder, query.order_by(versions.c.created.desc(), documents.c.name))
    return found and Moved(document=found.name, document_id=found.id)


class _Holder(NamedTuple):
    id: str
    name: str
