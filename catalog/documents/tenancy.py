"""Tenants under which a source was stored before ragtrail.yaml gave it another."""

from collections.abc import Collection

import sqlalchemy as sa

from catalog.schema.knowledge import sources
from catalog.store import Catalog


def former(db: sa.Connection, tenant: str, names: Collection[str]) -> list[str]:
    """The other tenants that have had one of these sources."""
    query = sa.select(sources.c.tenant).distinct().where(sources.c.name.in_(names), sources.c.tenant != tenant)
    return sorted(db.scalars(query))


def retired(catalog: Catalog) -> set[str]:
    """Those that are stored but no longer configured."""
    return set(catalog.scalars(sa.select(sources.c.tenant))) - set(catalog.settings.tenant_names)
