"""Rights as the catalog keeps them: by an id that all documents with the same conditions share."""

import json
from collections.abc import Collection, Iterable

from catalog import rows
from catalog.access.synced.principals import EVERYONE, Principal, Rights
from catalog.database import Queryable
from catalog.keys import Keys
from catalog.schema.synced import AccessList

Conditions = frozenset[tuple[str, frozenset[str]]]

#: The ends of two ids that have no row.
PUBLIC, UNKNOWN = "#everyone", "#unknown"


def is_restricted(rights: str | None) -> bool:
    return rights is not None and not rights.endswith(PUBLIC)


def admits_all(rights: str | None, others: str | None) -> bool:
    """Whether the ids alone show that whoever meets the other rights meets these."""
    return not is_restricted(rights) or rights == others or (others or "").endswith(UNKNOWN)


def digest(keys: Keys, tenant: str, source: str, principal: Principal) -> str:
    return keys.digest("principal", tenant, source, *principal)


class Lists:
    """Those of one source."""

    def __init__(self, keys: Keys, db: Queryable, tenant: str, source: str) -> None:
        self._keys, self.tenant, self.source = keys, tenant, source
        self.public, self.unknown = source + PUBLIC, source + UNKNOWN
        self.conditions: dict[str, Conditions] = {self.public: frozenset()} | {
            row.id: frozenset((what, frozenset(principals)) for what, principals in row.conditions)
            for row in rows.find(db, AccessList, tenant=tenant, source=source)
        }

    def digest(self, principal: Principal) -> str:
        return digest(self._keys, self.tenant, self.source, principal)

    def met_by(self, held: Collection[str]) -> frozenset[str]:
        return frozenset(
            id for id, conditions in self.conditions.items() if not any(each.isdisjoint(held) for _, each in conditions)
        )

    def add(self, rights: Rights | None) -> str:
        if rights is None:
            return self.unknown
        if not rights:
            return self._add([("the source's permission", frozenset())])
        limiting = (each for each in rights if EVERYONE not in each.principals)
        return self._add((what, frozenset(map(self.digest, principals))) for what, principals in limiting)

    def both(self, one: str, other: str) -> str:
        """The list of those whom both admit."""
        if one not in self.conditions or other not in self.conditions:
            return self.unknown
        return self._add(self.conditions[one] | self.conditions[other])

    def row(self, id: str) -> AccessList:
        return AccessList(id, self.tenant, self.source, _sorted(self.conditions[id]))

    def _add(self, given: Iterable[tuple[str, frozenset[str]]]) -> str:
        if not (conditions := frozenset(given)):
            return self.public
        id = f"{self.source}#{self._keys.digest('rights', self.tenant, json.dumps(_sorted(conditions)), size=12)}"
        self.conditions[id] = conditions
        return id


def _sorted(conditions: Conditions) -> list[tuple[str, list[str]]]:
    return sorted((what, sorted(principals)) for what, principals in conditions)
