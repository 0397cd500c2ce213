"""Rights as a source states them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

PrincipalKind = Literal["user", "group", "mail", "domain", "everyone"]


class Principal(NamedTuple):
    """Someone to whom a source can grant reading. Ids are the source's own, and are compared exactly."""

    kind: PrincipalKind
    id: str

    @classmethod
    def user(cls, id: str) -> Self:
        return cls("user", id)

    @classmethod
    def group(cls, id: str) -> Self:
        return cls("group", id)

    @classmethod
    def mail(cls, address: str) -> Self:
        """Whoever has this address."""
        return cls("mail", _lower(address))

    @classmethod
    def domain(cls, name: str) -> Self:
        """Whoever has an address at exactly this domain."""
        return cls("domain", _lower(name))


#: The public. All of a service's own users are a group, since a tenant may hold others.
EVERYONE = Principal("everyone", "")


class AnyOf(NamedTuple):
    """One condition for reading: to be one of these, or a member of one."""

    what: str  # a fixed phrase without names or titles, such as "the space's permission"
    principals: frozenset[Principal]


#: A reader must meet every condition. Without any condition, nobody may read.
Rights = tuple[AnyOf, ...]


def any_of(what: str, principals: Iterable[Principal]) -> AnyOf:
    return AnyOf(what, frozenset(principals))


def held_by(addresses: Iterable[str], accounts: Iterable[str]) -> set[Principal]:
    """What someone with these addresses and accounts is, before any group."""
    mail = {Principal.mail(each) for each in addresses}
    domains = {Principal.domain(each.id.rpartition("@")[2]) for each in mail}
    return {EVERYONE, *mail, *domains, *map(Principal.user, accounts)}


def _lower(text: str) -> str:
    """Only ASCII letters: Unicode's rules would make the Kelvin sign a k, and so one person another."""
    return text.strip().encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
