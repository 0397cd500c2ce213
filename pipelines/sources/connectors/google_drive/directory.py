"""The people and groups of the Workspace. An account's id is its main address, in lower case."""

from collections.abc import Collection
from functools import cached_property
from urllib.parse import quote

from pipelines.sources.connecting import Group, Http, Person, Principal
from pipelines.sources.connectors.google_drive.service import Page, Reply, pages

_USER_FIELDS = "primaryEmail,name(fullName),aliases,nonEditableAliases,suspended,archived,isGuestUser,customerId"


class _Name(Reply):
    full_name: str = ""


class _User(Reply):
    primary_email: str
    name: _Name = _Name()
    aliases: tuple[str, ...] = ()
    non_editable_aliases: tuple[str, ...] = ()
    suspended: bool = False
    archived: bool = False
    is_guest_user: bool = False
    customer_id: str = ""


class _Users(Page):
    users: tuple[_User, ...] = ()


class _Member(Reply):
    id: str = ""
    type: str = ""
    email: str = ""


class _Members(Page):
    members: tuple[_Member, ...] = ()


def principal(kind: str, name: str) -> Principal | None:
    """A domain or a whole customer is a group, so that it holds no suspended account."""
    if not name or kind not in {"user", "group", "domain", "customer"}:
        return None
    return Principal.user(_lower(name)) if kind == "user" else Principal.group(f"{kind}:{_lower(name)}")


class Directory:
    """As it is during one listing."""

    def __init__(self, http: Http) -> None:
        self._http = http

    def check(self) -> None:
        self._http.get("/users", _Users, params={"customer": "my_customer", "maxResults": 1})

    def group(self, id: str) -> Group:
        kind, _, name = id.partition(":")
        if kind == "group":
            return Group(name, self._members(name))
        staff = {id: user for id, user in self._users.items() if not user.is_guest_user}
        if kind == "customer":
            ids = [id for id, user in staff.items() if _lower(user.customer_id) == name]
            return Group("Everyone in the organisation", [Principal.user(each) for each in ids])
        if not (here := [id for id in self._users if id.endswith(f"@{name}")]):  # another organisation's
            return Group(name, [Principal.domain(name)])
        return Group(name, [Principal.user(each) for each in here if each in staff])

    def people(self, ids: Collection[str]) -> list[Person]:
        return [self._person(id) for id in ids]

    def _person(self, id: str) -> Person:
        if (user := self._users.get(id)) is None:  # from outside
            return Person(id, addresses=[id])
        addresses = [id, *user.aliases, *user.non_editable_aliases]
        return Person(id, user.name.full_name, addresses, not (user.suspended or user.archived))

    def _members(self, group: str) -> list[Principal]:
        params = {"maxResults": 200, "fields": "nextPageToken,members(id,type,email)"}
        found = pages(self._http, f"/groups/{quote(group, safe='@')}/members", _Members, params)
        named = (principal(each.type.lower(), each.email or each.id) for page in found for each in page.members)
        return [each for each in named if each]

    @cached_property
    def _users(self) -> dict[str, _User]:
        params = {"customer": "my_customer", "maxResults": 500, "fields": f"nextPageToken,users({_USER_FIELDS})"}
        found = pages(self._http, "/users", _Users, params)
        return {_lower(each.primary_email): each for page in found for each in page.users}


def _lower(address: str) -> str:
    return Principal.mail(address).id
