"""Who calls, and how that was proved."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

from ragtrail.common.errors import UsageError
from ragtrail.results.serving.people import Proof


@dataclass(frozen=True, slots=True)
class Caller:
    """Make one with `operator` or `named`: nobody becomes the operator by leaving a name out."""

    is_operator: bool
    tenant: str | None
    user: str | None
    proof: Proof = "machine"
    credential: str | None = None  # the id of a key or a sign-in, which is checked again at every call
    groups: tuple[str, ...] = ()  # from an identity provider
    lacks_groups: bool = False
    may_be_unlisted: bool = False
    may_choose_tenant: bool = False

    @classmethod
    def operator(cls, tenant: str | None) -> Self:
        return cls(True, tenant, None, may_choose_tenant=True)

    @classmethod
    def named(cls, user: str, tenant: str | None) -> Self:
        if not isinstance(user, str):
            raise UsageError("Name a user; to act as the operator, use `as_operator`.")
        return cls(False, tenant, user)

    def acting_as(self, user: str) -> "Caller":
        return replace(Caller.named(user, self.tenant), proof=self.proof)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(ascii((self.tenant, self.user, self.credential)).encode()).hexdigest()[:16]
