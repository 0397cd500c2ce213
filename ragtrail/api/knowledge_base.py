"""A knowledge base that this process has open."""

from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Self

from ragtrail.api.caller import Caller
from ragtrail.api.client import Client
from ragtrail.api.packages import refuse_namesakes
from ragtrail.common.environment import find_home
from ragtrail.common.errors import UnauthenticatedError
from ragtrail.results.serving.people import CredentialKind

if TYPE_CHECKING:
    from catalog.schema.doors import Credential


class KnowledgeBase:
    """Whoever can open it is trusted to say who acts. Threads may share it, and other processes may have it open."""

    def __init__(self, folder: str | PathLike[str] | None = None) -> None:
        refuse_namesakes()
        from ragtrail.api.parts import Parts

        self.parts = Parts(find_home(folder))
        try:
            self.parts.finish_interrupted_work()
            self.parts.access.notice_departures()
        except BaseException:
            self.close()
            raise

    def as_user(self, name: str, *, tenant: str | None = None) -> Client:
        """Act with a user's rights, as they are at each call. `tenant` is needed only where there are several."""
        return self.as_caller(Caller.named(name, tenant))

    def as_operator(self, *, tenant: str | None = None) -> Client:
        """Act as the operator, who sees the whole tenant. Without one, overviews cover them all."""
        return self.as_caller(Caller.operator(tenant))

    def as_key(self, key: str) -> Client:
        """Act as a key's holder, for as long as it is valid."""
        return self.as_holder(key, "key")

    def as_holder(self, token: str, kind: CredentialKind) -> Client:
        from catalog.access import credentials
        from ragtrail.api.local import ENDED, Local

        self.parts.access.refresh()
        if (held := credentials.find(self.parts.catalog, token.strip(), kind)) is None:
            raise UnauthenticatedError(ENDED)
        caller = self._holder_of(held)
        local = Local(self.parts, replace(caller, proof="cookie" if kind == "cookie" else "key", credential=held.id))
        local.checked()
        return Client(local)

    def _holder_of(self, held: "Credential") -> Caller:
        from ragtrail.api.local import ENDED

        settings = self.parts.catalog.settings
        if held.user is None and held.kind == "cookie" and held.parent is None:  # from the operator's link
            return Caller.operator(held.tenant if held.tenant in settings.tenant_names else settings.tenant_names[0])
        if held.user is None:
            return replace(Caller.operator(held.tenant), may_choose_tenant=False)
        caller = Caller.named(held.user, held.tenant)
        if (said := held.sign_on) is None:
            return caller
        provider, is_unlisted = settings.server.provider(said["provider"]), not said["is_listed"]
        if provider is None or (is_unlisted and not provider.admit_unlisted):
            raise UnauthenticatedError(ENDED)
        return replace(
            caller, groups=tuple(said["groups"]), lacks_groups=said["lacks_groups"], may_be_unlisted=is_unlisted
        )

    def as_caller(self, caller: Caller) -> Client:
        from ragtrail.api.local import Local

        return Client(Local(self.parts, caller))

    def close(self) -> None:
        self.parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
