"""What users have asked agents to remember, and the namespaces of Qdrant that rank it."""

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import Queryable, insert_new
from catalog.schema.agents import Memory, MemoryIndex, memories, memory_indexes


def own(db: sa.Connection, identity: Identity, agent: str | None = None) -> list[Memory]:
    """Oldest first."""
    query = sa.select(memories).filter_by(tenant=identity.tenant, user=identity.user).order_by(memories.c.time)
    return rows.fetch(db, Memory, query if agent is None else query.filter_by(agent=agent))


def delete(db: sa.Connection, identity: Identity, memory_id: str | None) -> int:
    query = sa.delete(memories).filter_by(tenant=identity.tenant, user=identity.user)
    return db.execute(query if memory_id is None else query.filter_by(id=memory_id)).rowcount


def indexes(db: Queryable, tenant: str) -> list[MemoryIndex]:
    return rows.find(db, MemoryIndex, tenant=tenant)


def add_index(db: sa.Connection, index: MemoryIndex) -> None:
    insert_new(db, memory_indexes, [index._asdict()])


def delete_index(db: sa.Connection, name: str) -> None:
    db.execute(sa.delete(memory_indexes).filter_by(name=name))
