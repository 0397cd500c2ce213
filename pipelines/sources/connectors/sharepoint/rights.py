"""Who may read a library, or an item with permissions of its own.

Graph's roles are too coarse for this: only SharePoint's own API says what a permission level allows.
"""

from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import AwareDatetime, Field

from pipelines.sources.connecting import Principal
from pipelines.sources.connectors.sharepoint.accounts import ADMINISTRATORS, Accounts
from pipelines.sources.connectors.sharepoint.service import GraphReply, Service, SiteReply

_VIEW_ITEMS, _ENUMERATE_PERMISSIONS = 1, 1 << 30  # bits of the low and of the high half
_SITE_GROUP = 8
_READING_LINKS = {"view", "edit", "review", "blocksDownload"}
_FIELDS = "Member/Id,Member/Title,Member/LoginName,Member/PrincipalType,RoleDefinitionBindings/BasePermissions"


class Mask(SiteReply):
    low: int
    high: int

    @property
    def shows_all_rights(self) -> bool:
        return bool(self.high & _ENUMERATE_PERMISSIONS)


class _Level(SiteReply):
    base_permissions: Mask


class _Member(SiteReply):
    id: int
    title: str
    login_name: str
    principal_type: int


class _Assignment(SiteReply):
    member: _Member
    role_definition_bindings: list[_Level]

    @property
    def allows_reading(self) -> bool:
        return any(each.base_permissions.low & _VIEW_ITEMS for each in self.role_definition_bindings)


class _Identity(GraphReply):
    id: str = ""
    display_name: str | None = None
    login_name: str = ""


class _Identities(GraphReply):
    user: _Identity | None = None
    site_user: _Identity | None = None
    site_group: _Identity | None = None


class _Link(GraphReply):
    type: str = ""


class _Permission(GraphReply):
    link: _Link | None = None
    has_password: bool | None = None
    expiration_date_time: AwareDatetime | None = None
    named: list[_Identities] = Field(default_factory=list, alias="grantedToIdentitiesV2")

    @property
    def is_open_link(self) -> bool:
        ends = self.expiration_date_time  # the year 1 stands for never
        has_ended = ends is not None and ends.year > 1 and ends <= datetime.now(UTC)
        return self.link is not None and self.link.type in _READING_LINKS and not (self.has_password or has_ended)


def readers(service: Service, accounts: Accounts, at_site: str, at_graph: str) -> set[Principal]:
    """Of one library or item, given its address in each API."""
    assignments = service.site.all(
        f"{at_site}/roleassignments", _Assignment, select=_FIELDS, expand="Member,RoleDefinitionBindings"
    )
    found, has_links = {ADMINISTRATORS}, False
    for member in (each.member for each in assignments if each.allows_reading):
        if member.principal_type != _SITE_GROUP:
            found.update(accounts.of_logins([member.login_name]))
        elif member.login_name.startswith("SharingLinks."):  # such a group does not say whether its link still works
            has_links = True
        else:
            found.add(accounts.site_group(member.id, member.title))
    return found.union(_named_on_links(service, accounts, at_graph)) if has_links else found


def _named_on_links(service: Service, accounts: Accounts, at_graph: str) -> Iterator[Principal]:
    """That a link would work for anyone, or for the whole organisation, admits nobody who was not given it."""
    links = [each for each in service.graph.all(f"{at_graph}/permissions", _Permission) if each.is_open_link]
    for each in (each for link in links for each in link.named):
        if each.site_user:
            yield from accounts.of_logins([each.site_user.login_name])
        elif each.site_group and each.site_group.id.isdecimal():
            yield accounts.site_group(each.site_group.id, each.site_group.display_name or "")
        elif each.user and each.user.id:
            yield Principal.user(each.user.id)
