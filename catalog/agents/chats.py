"""What chat doors remember, in the catalog so that every server process shares it. Only keyed hashes are stored."""

from datetime import timedelta

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.schema.base import now
from catalog.schema.doors import chats, deliveries
from catalog.store import Catalog

#: A door must ignore messages older than this, since their deliveries are about to be forgotten.
OLDEST_MESSAGE = timedelta(days=1)


def is_first_delivery(catalog: Catalog, platform: str, message: str) -> bool:
    key = catalog.keys.digest("delivery", platform, message)
    with catalog.write() as db:
        db.execute(sa.delete(deliveries).where(deliveries.c.time < now() - 2 * OLDEST_MESSAGE))
        if db.scalar(sa.select(deliveries.c.id).filter_by(id=key)):
            return False
        db.execute(sa.insert(deliveries).values(id=key, time=now()))
    return True


def session_of(catalog: Catalog, identity: Identity, platform: str) -> str | None:
    """The conversation that this person's private chat with a bot continues."""
    return catalog.scalar(sa.select(chats.c.session).filter_by(id=_key(catalog, identity, platform)))


def set_session(catalog: Catalog, identity: Identity, platform: str, session: str | None) -> None:
    key, expired = _key(catalog, identity, platform), chats.c.time < now() - catalog.settings.limits.session_expiry
    with catalog.write() as db:
        db.execute(sa.delete(chats).where(expired | (chats.c.id == key)))
        if session:
            db.execute(sa.insert(chats).values(id=key, session=session, time=now()))


def _key(catalog: Catalog, identity: Identity, platform: str) -> str:
    return catalog.keys.digest("chat", identity.tenant, identity.user or "", platform)
