"""What a source's settings say about who may read each of its files."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.access.patterns import matcher
from catalog.schema.base import Readers as Readers
from catalog.schema.knowledge import documents, sources
from catalog.settings import Settings
from catalog.settings.sources import Rule

#: The settings, other than rules, from which a file's readers can come. A rule goes by a digest of its path.
ROW, SOURCE, OWNER, RIGHTS = "row", "source", "owner", "rights"
#: A file's own readers where its source has rights. By default, the settings then take nobody away.
SYNCED = ("synced",)


@dataclass(frozen=True, slots=True)
class Grant:
    """The readers that the settings give a file."""

    readers: Readers
    settings: tuple[str, ...]  # all that apply to the file, the deciding one first

    @property
    def by(self) -> str:
        return self.settings[0]


class Rules:
    """The access settings of one source."""

    def __init__(self, settings: Settings, name: str) -> None:
        self.name, self.source, self.settings = name, settings.source(name), settings
        self._rules = [
            (matcher([rule.path]), hashlib.sha256(rule.path.encode()).hexdigest()[:12], rule)
            for rule in self.source.rules
        ]

    @cached_property
    def key(self) -> str:
        groups = {name: user.groups for name, user in self.settings.tenant(self.source.tenant).users.items()}
        decisive = (self.source.owner, self.source.readers, self.source.rules, groups)
        return hashlib.sha256(repr(decisive).encode()).hexdigest()

    def grant(self, path: str, own: Readers | None = None) -> Grant:
        """`own` is the readers that the source itself gives the file."""
        choices = [
            *((name, rule.readers) for matches, name, rule in self._rules if matches(path)),
            (ROW, None if own == SYNCED else own),
            (SOURCE, self.source.readers),
            (RIGHTS, ("everyone",)) if own == SYNCED else (OWNER, (f"user:{self.source.owner}",)),
        ]
        applying = [(name, readers) for name, readers in choices if readers is not None]
        grant = Grant(tuple(sorted(set(applying[0][1]))), tuple(name for name, _ in applying))
        return self._within_archives(path, grant)

    def _within_archives(self, path: str, grant: Grant) -> Grant:
        """Zipping a folder must not open it up: `pay/**` also limits `copy.zip/pay/` and `copy.zip/docs/pay/`."""
        parts = path.split("/")
        first = next((index for index, part in enumerate(parts) if part.lower().endswith(".zip")), len(parts))
        for inner in ("/".join(parts[start:]) for start in range(first + 1, len(parts))):
            for name, rule in [(name, rule) for matches, name, rule in self._rules if matches(inner)][:1]:
                readers = self.narrower(tuple(sorted(set(rule.readers))), grant.readers)
                if readers != grant.readers and name not in grant.settings:
                    grant = Grant(readers, (name, *grant.settings))
        return grant

    def number(self, name: str) -> int:
        """That of the rule which goes by this name in a grant."""
        return next(number for number, (_, each, _) in enumerate(self._rules, 1) if each == name)

    def idle(self, paths: Collection[str]) -> list[Rule]:
        """The rules that must match a file, and do not."""
        return [rule for matches, _, rule in self._rules if not (rule.optional or any(map(matches, paths)))]

    def narrower(self, old: Readers, new: Readers) -> Readers:
        """Those whom both lists admit. It is `new` itself when that opens nothing up."""
        if "everyone" in old:
            return new
        if "everyone" in new:
            return old
        common = set(old) & set(new)
        if common != set(new):
            for user, principals in self._principals.items():
                if principals.isdisjoint(common) and not (principals.isdisjoint(old) or principals.isdisjoint(new)):
                    common.add(f"user:{user}")
        return tuple(sorted(common))

    def narrowest(self, lists: Iterable[Readers]) -> Readers:
        return reduce(self.narrower, sorted(lists), ("everyone",))

    @cached_property
    def _principals(self) -> dict[str, set[str]]:
        tenant = self.source.tenant
        users = self.settings.tenant(tenant).users
        return {user: set(Identity.of(self.settings, tenant, user).principals) for user in users}

    @property
    def empty_groups(self) -> list[str]:
        """Groups that are named as readers, and to which no listed user belongs."""
        named = {each for rule in self.source.rules for each in rule.readers} | set(self.source.readers or ())
        unmet = named.difference(*self._principals.values())
        return sorted(each.removeprefix("group:") for each in unmet if each.startswith("group:"))

    @property
    def row(self) -> sa.ColumnElement[bool]:
        return (sources.c.tenant == self.source.tenant) & (sources.c.name == self.name)

    @property
    def documents(self) -> sa.ColumnElement[bool]:
        return (documents.c.tenant == self.source.tenant) & (documents.c.source == self.name)
