"""Erasing a user's history: their questions, answers, sessions and memories, and their name in the record."""

from datetime import datetime

import sqlalchemy as sa

from catalog.audit import chain
from catalog.documents.names import ERASED
from catalog.schema.audit import audit_log
from catalog.schema.base import now
from catalog.schema.erasure import UserMarks
from catalog.store import Catalog
from governance import text_removal
from governance.erasure.receipt import Extent
from governance.text_removal.contract import ErasedUser
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.characters import printable


def marks(catalog: Catalog, tenant: str, user: str) -> UserMarks:
    """Someone who has left the configuration can still be erased."""
    if user not in _users(catalog, tenant):
        raise NotFoundError(f"Tenant '{tenant}' has no user '{printable(user)}', and no history of one.")
    with catalog.read() as db:  # a wrong clock may have dated some of their history in the future
        latest = db.scalar(sa.select(sa.func.max(audit_log.c.time)).filter_by(tenant=tenant, user=user))
    until = max(now(), latest) if latest else now()
    return {"user": chain.anonymous(catalog.keys, tenant, user), "until": until.isoformat()}


def _users(catalog: Catalog, tenant: str) -> set[str]:
    recorded = catalog.scalars(sa.select(audit_log.c.user).distinct().where(audit_log.c.tenant == tenant)).all()
    return {
        user for user in (*recorded, *catalog.settings.tenant(tenant).users) if user and not user.startswith(ERASED)
    }


def reach(catalog: Catalog, tenant: str, marks: UserMarks, carry_out: bool) -> Extent:
    for user in _users(catalog, tenant):
        if chain.anonymous(catalog.keys, tenant, user) == marks["user"]:
            erased = ErasedUser(tenant, user, datetime.fromisoformat(marks["until"]))
            return Extent(counts=text_removal.remove(catalog, erased, carry_out=carry_out))
    return Extent()
