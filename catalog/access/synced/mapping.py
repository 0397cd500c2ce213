"""Who a user is at a source, and so which of its access lists they meet."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

from catalog import rows
from catalog.access.identity import Identity
from catalog.access.synced.lists import Lists
from catalog.access.synced.principals import Principal, held_by
from catalog.database import Queryable, in_groups
from catalog.documents.freshness import is_fresh
from catalog.schema.knowledge import Source
from catalog.schema.synced import StoredPrincipal, principals
from catalog.settings import Settings
from catalog.settings.people import User
from catalog.store import Catalog


def own_principals(settings: Settings, tenant: str, source: str, name: str) -> frozenset[Principal]:
    """A name is an address only if the operator gave it, or an identity provider that verifies addresses."""
    listed = settings.tenant(tenant).users.get(name)
    is_address = "@" in name and (listed is not None or all(way.names_addresses for way in settings.admitting(tenant)))
    user = listed or User()
    return frozenset(held_by([*user.email, *[name] * is_address], filter(None, [user.accounts.get(source)])))


def reached(db: Queryable, start: Iterable[str]) -> dict[str, StoredPrincipal]:
    """These principals, and all that they count as, however deeply groups are nested."""
    found: dict[str, StoredPrincipal] = {}
    asked = waiting = set(start)
    while waiting:
        stored = [row for ids in in_groups(waiting) for row in rows.find(db, StoredPrincipal, principals.c.id.in_(ids))]
        found |= {row.id: row for row in stored if row.state != "inactive"}
        waiting = {each for row in stored for each in row.counts_as} - asked
        asked = asked | waiting
    return found


def is_trusted(settings: Settings, source: Source) -> bool:
    return is_fresh(source.rights_checked, settings.source(source.name).rights.trusted_for)


class Mapping:
    """It remembers its results until a source's rights change."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._lists = lru_cache(maxsize=32)(lambda tenant, source, key: Lists(catalog.keys, catalog, tenant, source))
        self._met = lru_cache(maxsize=512)(self._find)

    def with_rights(self, identity: Identity, sources: Iterable[Source] | None = None) -> Identity:
        """`sources` saves a query for whoever has just read them."""
        if identity.user is None:
            return identity
        settings, tenant = self._catalog.settings, identity.tenant
        met = [
            self._met(tenant, each.name, each.rights_key, own_principals(settings, tenant, each.name, identity.user))
            for each in (rows.find(self._catalog, Source) if sources is None else sources)
            if each.rights_key and each.tenant == tenant and settings.has_source(tenant, each.name)
            if is_trusted(settings, each)
        ]
        return replace(identity, rights=met[0].union(*met[1:])) if met else identity

    def _find(self, tenant: str, source: str, key: str, own: Collection[Principal]) -> frozenset[str]:
        lists = self._lists(tenant, source, key)
        with self._catalog.read() as db:
            return lists.met_by(set(reached(db, map(lists.digest, own))))


def recorded(catalog: Catalog, tenant: str | None, user: str | None) -> Identity:
    """From a stored row or the operator's own case file, where the operator has no name."""
    if user is None:
        return Identity.operator(catalog.settings, tenant)
    return Mapping(catalog).with_rights(Identity.of(catalog.settings, tenant, user))
