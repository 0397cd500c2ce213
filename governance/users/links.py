"""Whom an admin may sign in. A link is as good as that person's password, so it must not widen the admin's rights."""

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.schema.knowledge import documents
from catalog.store import Catalog


def within_reach(catalog: Catalog, admin: Identity) -> set[str]:
    """The other users who have no role or group that the admin lacks, and read nothing more under their own name."""
    users = catalog.settings.tenant(admin.tenant).users
    if admin.is_operator or catalog.settings.server.admins_sign_in == "anyone":
        return users.keys() - {admin.user}
    forbidden = sa.select(documents.c.readers).distinct().where(documents.c.tenant == admin.tenant, ~admin.readable())
    named = {reader for readers in catalog.scalars(forbidden) for reader in readers}
    named.update(each for tool in catalog.settings.tools.values() for each in tool.approvers or ())
    return {
        name
        for name, user in users.items()
        if set(user.roles) <= set(admin.roles) and set(user.groups) <= set(admin.groups)
        if name != admin.user and f"user:{name}" not in named
    }
