"""One caller's way into a knowledge base that this process has open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from catalog.access import credentials
from catalog.access.identity import Identity
from catalog.store import Catalog
from ragtrail.api.caller import Caller
from ragtrail.api.parts import Parts
from ragtrail.common.errors import ForbiddenError, NotFoundError, UnauthenticatedError

ENDED = "This key or sign-in is unknown, expired or revoked; ask the operator for a new one."


@dataclass(frozen=True)
class Local:
    """Every operation begins with one of these methods, which apply edited settings and finish pending erasures."""

    is_remote: ClassVar[bool] = False

    parts: Parts
    caller: Caller
    for_people: bool = True  # a model gets pseudonyms
    on_step: Callable[[str], None] | None = None

    @property
    def catalog(self) -> Catalog:
        return self.parts.catalog

    @property
    def spans_tenants(self) -> bool:
        """Whether nothing lies outside the caller's tenants. An operator key is for one."""
        return self.caller.may_choose_tenant or len(self.catalog.settings.tenant_names) == 1

    def identity(self, tenant: str | None = None) -> Identity:
        """`tenant` is that of the thing at hand. It counts only for an operator who has named none."""
        self.parts.finish_erasures()
        return self.checked(tenant)

    def checked(self, tenant: str | None = None) -> Identity:
        """Enough to admit or refuse a caller, but not to show them anything: an erasure may be unfinished."""
        if self.caller.credential is None:
            return self._identity(tenant)
        try:
            identity = self._identity(tenant)
        except NotFoundError:
            raise UnauthenticatedError(ENDED) from None
        if not credentials.is_valid(self.catalog, self.caller.credential):  # last: applying the settings may end it
            raise UnauthenticatedError(ENDED)
        return identity

    def _identity(self, tenant: str | None) -> Identity:
        caller, access = self.caller, self.parts.access
        if caller.is_operator:
            return access.operator(caller.tenant or tenant)
        identity = (access.admit if caller.may_be_unlisted else access.identify)(caller.tenant, str(caller.user))
        return replace(identity, groups=tuple(dict.fromkeys((*identity.groups, *caller.groups))))

    def identity_for(self, name: str) -> Identity:
        """A source's name, or a document's, already says which tenant is meant."""
        self.catalog.reload_settings()
        source = self.catalog.settings.sources.get(name.partition("/")[0])
        return self.identity(source.tenant if source else None)

    def identity_for_table(self, name: str) -> Identity:
        """A table's name says which tenant is meant, also for a user who is named on this machine without one."""
        self.catalog.reload_settings()
        settings, caller = self.catalog.settings, self.caller
        tenant = settings.source(settings.tables[name].source).tenant if name in settings.tables else None
        if caller.proof == "machine":
            caller = replace(caller, tenant=caller.tenant or tenant)
        return replace(self, caller=caller).identity(tenant)

    def identities(self) -> list[Identity]:
        """For overviews: an operator who has named no tenant sees them all."""
        self.catalog.reload_settings()
        everywhere = self.caller.is_operator and self.caller.tenant is None
        if not everywhere:
            return [self.identity()]
        settings, first = self.catalog.settings, self.identity(self.catalog.settings.tenant_names[0])
        return [first, *(Identity.operator(settings, each) for each in settings.tenant_names[1:])]

    def within(self, sources: Sequence[str]) -> Identity:
        """Limited to these sources, if any are named. Only the operator is told the names of the others."""
        identity = self.identity()
        for name in (name for name in sources if name not in identity.sources):
            if identity.is_operator and self.spans_tenants:
                self.catalog.settings.source(name)
            raise NotFoundError(f"Tenant '{identity.tenant}' has no source '{name}'; `ragtrail status` lists them.")
        return identity.within(sources) if sources else identity

    def operator(self, action: str, *, of_all_tenants: bool = False) -> Self:
        """Refuse anybody else. `action` begins the message."""
        self.identities()
        if not self.caller.is_operator or (of_all_tenants and not self.spans_tenants):
            raise ForbiddenError(f"{action} is for the operator{' of all tenants' * self.caller.is_operator}.")
        return self

    def on_machine(self) -> Self:
        """A key must not be able to make another, nor to reach this machine's files."""
        if self.caller.proof != "machine":
            raise ForbiddenError("A key or a sign-in cannot do this; use the command line, `as_user` or `as_operator`.")
        return self
