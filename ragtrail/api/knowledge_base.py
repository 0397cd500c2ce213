"""A knowledge base that this process has open."""

from dataclasses import replace
from os import PathLike
from typing import Self

from ragtrail.api.caller import Caller
from ragtrail.api.client import Client
from ragtrail.api.packages import refuse_namesakes
from ragtrail.common.environment import find_home
from ragtrail.common.errors import UnauthenticatedError
from ragtrail.results.people import CredentialKind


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
        if held.user is not None:
            caller = Caller.named(held.user, held.tenant)
        elif kind == "cookie" and held.parent is None:  # from the operator's link
            names = self.parts.catalog.settings.tenant_names
            caller = Caller.operator(held.tenant if held.tenant in names else names[0])
        else:
            caller = replace(Caller.operator(held.tenant), may_choose_tenant=False)
        local = Local(self.parts, replace(caller, proof="cookie" if kind == "cookie" else "key", credential=held.id))
        local.checked()
        return Client(local)

    def as_caller(self, caller: Caller) -> Client:
        from ragtrail.api.local import Local

        return Client(Local(self.parts, caller))

    def close(self) -> None:
        self.parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
