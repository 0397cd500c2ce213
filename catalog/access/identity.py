"""Who is asking, and what that lets them read."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Protocol, Self

import sqlalchemy as sa

from catalog.access.synced.lists import is_restricted
from catalog.database import Queryable
from catalog.schema.knowledge import documents, sources
from catalog.settings import Settings
from catalog.settings.people import Role
from catalog.settings.sources import SourceSettings
from ragtrail.common.errors import ForbiddenError, NotFoundError


class Done(Protocol):
    """A row that says who did something, and when."""

    @property
    def user(self) -> str | None: ...
    @property
    def time(self) -> datetime: ...


class Protected(Protocol):
    """A row that comes from a document."""

    @property
    def tenant(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def readers(self) -> tuple[str, ...]: ...
    @property
    def rights(self) -> str | None: ...


def readers_of(source: SourceSettings) -> tuple[str, ...]:
    """Those of a file to which no rule applies."""
    return (f"user:{source.owner}",) if source.readers is None else source.readers


@dataclass(frozen=True, slots=True)
class Identity:
    """Made by a door from what it has verified, never from anything that a model or a document says."""

    tenant: str
    user: str | None  # none for the operator
    sources: tuple[str, ...]
    groups: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ()
    since: datetime | None = None  # what was done under this name before then was done by someone else
    is_operator: bool = False  # sees the whole tenant
    is_in_public: bool = False  # asks before a group, so only what everyone may read can be used
    source_readers: tuple[tuple[str, tuple[str, ...]], ...] = ()  # of each source of the tenant, apart from its rules
    rights: frozenset[str] = field(default=frozenset(), repr=False)  # the sources' own access lists that they meet

    def __post_init__(self) -> None:
        if self.is_operator != (self.user is None):
            raise ValueError("An identity is either a named user's or the operator's.")

    @classmethod
    def operator(cls, settings: Settings, tenant: str | None = None) -> Self:
        tenant = settings.choose_tenant(tenant)
        sources = tuple(name for name, source in settings.sources.items() if source.tenant == tenant)
        readers = tuple((name, readers_of(settings.sources[name])) for name in sources)
        return cls(tenant, None, sources, is_operator=True, source_readers=readers)

    @classmethod
    def of(cls, settings: Settings, tenant: str | None, user: str) -> Self:
        """Without declared tenants, any user name will do."""
        whole = cls.operator(settings, tenant)
        tenant = whole.tenant
        if known := settings.tenant(tenant).users.get(user):
            return replace(whole, user=user, is_operator=False, groups=known.groups, roles=known.roles)
        if settings.tenants or not user.strip():
            raise NotFoundError(f"Unknown user '{user}'; add them under tenants.{tenant}.users in ragtrail.yaml.")
        return replace(whole, user=user, is_operator=False)

    @property
    def principals(self) -> list[str]:
        """The entries of a reader list that admit this user."""
        own = [] if self.is_in_public else [f"user:{self.user}", *(f"group:{group}" for group in self.groups)]
        return ["everyone", *(name for name in own if "\n" not in name)]

    @property
    def usable_rights(self) -> frozenset[str]:
        return frozenset(each for each in self.rights if not is_restricted(each)) if self.is_in_public else self.rights

    @property
    def open_sources(self) -> list[str]:
        """The sources whose own readers admit this user. A rule may still keep a document from them."""
        admitting = {name for name, readers in self.source_readers if not set(readers).isdisjoint(self.principals)}
        return [name for name in self.sources if self.is_operator or name in admitting]

    def has(self, role: Role) -> bool:
        return self.is_operator or role in self.roles

    def require(self, role: Role, action: str) -> None:
        if not self.has(role):
            raise ForbiddenError(f"{action} takes the {role} role, which '{self.user}' does not have.")

    def did(self, record: Done) -> bool:
        """Whether it is this person's own, and no former namesake's."""
        return not self.is_operator and record.user == self.user and (self.since is None or record.time > self.since)

    def own(self, user: sa.ColumnElement[str], time: sa.ColumnElement[datetime]) -> sa.ColumnElement[bool]:
        """`did` as a condition on a table's columns."""
        return user == self.user if self.since is None else (user == self.user) & (time > self.since)

    def within(self, sources: Iterable[str]) -> Self:
        """The same person, limited to some of their sources."""
        wanted = set(sources)
        return replace(self, sources=tuple(name for name in self.sources if name in wanted))

    def with_retired_sources(self, db: Queryable) -> Self:
        """The operator can still audit what came from a source that has left the configuration."""
        if not self.is_operator:
            return self
        known = db.scalars(sa.select(sources.c.name).where(sources.c.tenant == self.tenant))
        return replace(self, sources=tuple(known))

    def may_read(self, document: Protected) -> bool:
        has_rights = document.rights is None or document.rights in self.usable_rights
        admitted = self.is_operator or (has_rights and not set(document.readers).isdisjoint(self.principals))
        return admitted and document.tenant == self.tenant and document.source in self.sources

    def manages(self) -> sa.ColumnElement[bool]:
        """The documents that they may read and look after: their own, or for an admin all."""
        return self.readable() & (sa.true() if self.has("admin") else documents.c.owner == self.user)

    def readable(self) -> sa.ColumnElement[bool]:
        """`may_read` as a condition on the documents table."""
        condition = (documents.c.tenant == self.tenant) & documents.c.source.in_(self.sources)
        if self.is_operator:
            return condition
        # Written out, since there may be more than a statement can have parameters.
        met = sa.bindparam(None, sorted(self.usable_rights), sa.Text, expanding=True, literal_execute=True)
        condition &= documents.c.rights.is_(None) | (documents.c.rights.in_(met) if self.rights else sa.false())
        # LIKE would ignore letter case on SQLite, and give `%` and `_` in a name a meaning.
        readers = sa.type_coerce(documents.c.readers, sa.Text)
        return condition & sa.or_(*(sa.func.replace(readers, f"\n{name}\n", "") != readers for name in self.principals))
