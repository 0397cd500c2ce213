"""Work on the files that a transaction makes necessary. It is noted in that transaction, so no crash can lose it."""

import secrets

import sqlalchemy as sa

from catalog import facts
from catalog.database import Database

#: The index must be built afresh, and then the catalog compacted.
REBUILD = "purge due"
COMPACT = "compaction due"
#: Whoever does the chores holds this.
LOCK = "chores"


def add(db: sa.Connection, chore: str) -> None:
    facts.put(db, chore, secrets.token_hex(4))


def due(catalog: Database) -> dict[str, str]:
    """Each chore with a token, which changes when it is added again."""
    return {name: token for name, token in facts.read(catalog).items() if name in {REBUILD, COMPACT}}


def tick_off(db: sa.Connection, chore: str, token: str) -> None:
    if facts.read(db).get(chore) == token:
        facts.put(db, chore, None)


def clear_deleted(catalog: Database) -> None:
    """The quick way, for what is deleted routinely. If a long reader prevents it, compacting becomes due."""
    if not catalog.purge():
        with catalog.write() as db:
            add(db, COMPACT)


def are_abandoned(catalog: Database) -> bool:
    return bool(due(catalog)) and not catalog.is_locked(LOCK)
