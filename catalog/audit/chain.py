"""The append-only audit log. Each record's keyed hash covers the one before it."""

import json

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.database import insert
from catalog.documents.names import ERASED
from catalog.keys import Keys
from catalog.schema.audit import AuditRecord, audit_log
from catalog.schema.base import now
from catalog.schema.knowledge import facts

HEAD = "audit head"


def append(
    keys: Keys, db: sa.Connection, kind: str, *, tenant: str, user: str | None, subject: str, **details: object
) -> None:
    """Record an event in the caller's write transaction. `details` holds ids, counts and digests, never text."""
    head = db.scalar(sa.select(facts.c.value).where(facts.c.name == HEAD))
    number, previous = end_of_chain(keys, head) or _loose_end(db, head)
    # The hash must cover the details as they are read back.
    record = AuditRecord(number + 1, now(), tenant, kind, user, subject, json.loads(json.dumps(details)), hash="")
    link = chain_hash(keys, previous, record)
    insert(db, record._replace(hash=link))
    change = sa.update(facts).where(facts.c.name == HEAD) if head is not None else sa.insert(facts).values(name=HEAD)
    db.execute(change.values(value=signed_head(keys, number + 1, link)))


def append_by(keys: Keys, db: sa.Connection, identity: Identity, kind: str, subject: str, **details: object) -> None:
    append(keys, db, kind, tenant=identity.tenant, user=identity.user, subject=subject, **details)


def end_of_chain(keys: Keys, head: str | None) -> tuple[int, str] | None:
    """The last record's number and hash, if the head is one that we signed."""
    match (head or "").split():
        case [number, link, _] if number.isdecimal() and head == signed_head(keys, int(number), link):
            return int(number), link
    return None


def _loose_end(db: sa.Connection, head: str | None) -> tuple[int, str]:
    """Going on from a forged or missing head must leave the break in the chain, not sign it away."""
    last = db.scalar(sa.select(sa.func.max(audit_log.c.number))) or 0
    return last, "" if head is None and not last else "broken"


def anonymous(keys: Keys, tenant: str, user: str) -> str:
    """The form of a user's name that the chain covers, so that erasure can put it in the name's place."""
    return user if user.startswith(ERASED) else ERASED + keys.digest("user", tenant, user, size=8)


def chain_hash(keys: Keys, previous: str, record: AuditRecord) -> str:
    user = record.user and anonymous(keys, record.tenant, record.user)
    fields = [record.number, record.time, record.tenant, record.kind, record.subject, record.details, user]
    return keys.digest("audit", previous, json.dumps(fields, sort_keys=True, default=str), size=32)


def signed_head(keys: Keys, number: int, link: str) -> str:
    """Where the chain ends, signed apart from it, so that records cannot be cut off the end unnoticed."""
    return f"{number} {link} {keys.digest('audit head', str(number), link)}"
