"""Who is behind SharePoint's login names: the site's users and groups, and those of Entra ID."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from pydantic import Field

from pipelines.sources.connecting import Group, Person, Principal
from pipelines.sources.connectors.sharepoint.service import GraphReply, Service, SiteReply

ADMINISTRATORS = Principal.group("administrators")
_STAFF, _ALL = Principal.group("staff"), Principal.group("all")

_ENTRA_GROUP = re.compile(r"c:0(?:t\.c\|tenant|o\.c\|federateddirectoryclaimprovider)\|([0-9a-f-]{36})(_o)?")
_USER_FIELDS = "id,displayName,mail,userPrincipalName,proxyAddresses,accountEnabled,userType"


class _ObjectId(SiteReply):
    name_id: str


class _SiteUser(SiteReply):
    login_name: str
    title: str = ""
    is_site_admin: bool = False
    aad_object_id: _ObjectId | None = None


class _Member(GraphReply):
    type: str = Field("", alias="@odata.type")
    id: str
    display_name: str | None = None


class _User(GraphReply):
    id: str
    display_name: str | None = None
    mail: str | None = None
    user_principal_name: str = ""
    proxy_addresses: list[str] = Field(default_factory=list)
    account_enabled: bool | None = None
    user_type: str | None = None

    @property
    def person(self) -> Person:
        aliases = [each[5:] for each in self.proxy_addresses if each.lower().startswith("smtp:")]
        addresses = {each for each in (self.mail, self.user_principal_name, *aliases) if each and "#EXT#" not in each}
        return Person(self.id, self.display_name or "", addresses, self.account_enabled is True)


class Accounts:
    """As they are during one listing."""

    def __init__(self, service: Service, web: str) -> None:
        self._service, self._web = service, web
        self._names = {ADMINISTRATORS: "Site administrators", _STAFF: "Everyone except external users"}
        self._names[_ALL] = "Everyone"
        users = service.site.all(f"{web}/siteusers", _SiteUser, select="LoginName,Title,IsSiteAdmin,AadObjectId")
        self._by_login = {each.login_name.lower(): found for each in users if (found := self._identify(each))}
        self._administrators = self.of_logins(each.login_name for each in users if each.is_site_admin)

    def of_logins(self, logins: Iterable[str]) -> list[Principal]:
        return [found for login in logins if (found := self._by_login.get(login.lower()))]

    def site_group(self, id: int | str, name: str) -> Principal:
        return self._named(Principal.group(f"site:{id}"), name)

    def group(self, id: str) -> Group:
        return Group(self._names.get(Principal.group(id), id), self._members(id))

    def people(self, ids: Collection[str]) -> list[Person]:
        return [self._users[id].person for id in ids if id in self._users]

    @cached_property
    def _users(self) -> dict[str, _User]:
        return {each.id: each for each in self._service.graph.all("/users", _User, select=_USER_FIELDS, top=999)}

    def _identify(self, user: _SiteUser) -> Principal | None:
        login = user.login_name.lower()
        if login.startswith("i:0#.f|membership|"):
            # The name in a login can pass to a new colleague, who gets none of the old one's rights.
            return Principal.user(user.aad_object_id.name_id) if user.aad_object_id else None
        if match := _ENTRA_GROUP.fullmatch(login):
            return self._named(Principal.group(f"{'owners' if match[2] else 'members'}:{match[1]}"), user.title)
        if login.startswith("c:0-.f|rolemanager|spo-grid-all-users"):
            return _STAFF
        return _ALL if login == "c:0(.s|true" else None

    def _members(self, id: str) -> list[Principal]:
        kind, _, key = id.partition(":")
        if id == ADMINISTRATORS.id:
            return self._administrators
        if id in {_STAFF.id, _ALL.id}:
            users = self._users.values()
            return [Principal.user(each.id) for each in users if id == _ALL.id or each.user_type == "Member"]
        if kind == "site":
            logins = self._service.site.all(f"{self._web}/sitegroups({key})/users", _SiteUser, select="LoginName")
            return self.of_logins(each.login_name for each in logins)
        members = self._service.graph.all(f"/groups/{key}/{kind}", _Member, select="id,displayName", top=999)
        return [Principal.user(each.id) for each in members if each.type == "#microsoft.graph.user"] + [
            self._named(Principal.group(f"members:{each.id}"), each.display_name)
            for each in members
            if each.type == "#microsoft.graph.group"
        ]

    def _named(self, group: Principal, name: str | None) -> Principal:
        if name:
            self._names[group] = name
        return group
