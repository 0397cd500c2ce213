"""Who the caller is; and, for the operator, users, keys and sign-in links."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ragtrail.api.operations import Operations, operation
from ragtrail.common.errors import ForbiddenError
from ragtrail.results.serving.people import Imported, Link, Links, Me, NewKey, Removed, User, Users

if TYPE_CHECKING:
    from catalog.access.credentials import Issued
    from catalog.store import Catalog

_LINK_FOR_USERS, _LINK_FOR_THE_OPERATOR = timedelta(days=7), timedelta(hours=12)


class People(Operations):
    @operation("GET", "/v1/me")
    def me(self) -> Me:
        """Who the caller is. The operator also learns the tenants, Dagster's address and any fault in the settings."""
        from governance.users import naming

        local = self._local
        identity, is_whole = local.identity(), local.spans_tenants and local.caller.is_operator
        return Me(
            tenant=identity.tenant,
            user=identity.user,
            groups=list(identity.groups),
            roles=list(identity.roles),
            operator=identity.is_operator,
            owns=[name for name in identity.sources if local.catalog.settings.source(name).owner == identity.user],
            reviews=identity.has("admin")
            or not local.catalog.settings.reviewers(identity.tenant).isdisjoint(identity.principals),
            lacks_groups=local.caller.lacks_groups,
            names=naming.known_to(local.catalog.settings, identity),
            signed_in_by=local.caller.proof,
            signed_in_as=local.caller.fingerprint,
            tenants=local.catalog.settings.tenant_names
            if is_whole
            else [identity.tenant]
            if identity.is_operator
            else None,
            settings_problem=local.catalog.settings_problem if is_whole else None,
            dagster_url=os.environ.get("RAGTRAIL_DAGSTER_URL") or None if is_whole else None,
        )

    @operation("PUT", "/v1/me/tenant")
    def choose_tenant(self, tenant: str) -> Me:
        """Move the operator's browser to another tenant."""
        from catalog.access import credentials

        local = self._local
        if not (local.caller.proof == "cookie" and local.caller.may_choose_tenant):
            raise ForbiddenError("Only the operator's link signs in to every tenant; a key is for one.")
        moved = replace(local, caller=replace(local.caller, tenant=tenant))
        credentials.choose_tenant(local.catalog, str(local.caller.credential), moved.identity().tenant)
        return People(moved).me()

    def create_key(self, *, label: str = "", lasts: timedelta | None = None, metrics: bool = False) -> NewKey:
        """A key with the caller's own rights, or one that opens only /metrics. It is shown this once."""
        from catalog.access import credentials

        local = self._local.on_machine()
        holder = None if metrics else local.identity()
        tenant, user = (holder.tenant, holder.user) if holder else (None, None)
        if metrics:
            local.operator("Making a key for the metrics")
        key = credentials.issue(local.catalog, "metrics" if metrics else "key", tenant, user, lasts=lasts, label=label)
        return NewKey(key=key.token, id=key.id, tenant=tenant, user=user)

    def create_open_webui_key(self, *, label: str = "", lasts: timedelta | None = None) -> NewKey:
        """A key that only chats, each time as the tenant's user whom Open WebUI names. It is shown this once."""
        from catalog.access import credentials

        local = self._local.on_machine().operator("Making a key for Open WebUI")
        tenant = local.identity().tenant
        key = credentials.issue(local.catalog, "open-webui", tenant, None, lasts=lasts, label=label)
        return NewKey(key=key.token, id=key.id, tenant=tenant, user=None)

    def create_link(self, *, address: str | None = None) -> Link:
        """A link that signs one browser in as the caller. `address` is the server's, unless `server.url` names it."""
        from catalog.access import credentials

        local = self._local.on_machine()
        tenant = local.identity().tenant if local.caller.tenant or not local.caller.is_operator else None
        user, catalog = local.caller.user, local.catalog
        lasts = _LINK_FOR_THE_OPERATOR if local.caller.is_operator else _LINK_FOR_USERS
        issued = credentials.issue(catalog, "link", tenant, user, lasts=lasts)
        return _link(catalog, issued, user, address)

    def create_links(self, users: Sequence[str] = ()) -> Links:
        """A link for each of these users; by default, for all of the tenant's."""
        local = self._local.on_machine().operator("Making links for others")
        names = users or local.catalog.settings.tenant(local.identity().tenant).users
        people = [replace(local, caller=local.caller.acting_as(name)) for name in names]
        for each in people:
            each.identity()
        return Links(links=[People(each).create_link() for each in people])

    @operation("GET", "/v1/users")
    def users(self) -> Users:
        """The tenant's users, for its admins."""
        from governance.users import links

        local, found = self._local, []
        for identity in local.identities():
            identity.require("admin", "Listing the users")
            reach = links.within_reach(local.catalog, identity)
            found += [
                User(tenant=identity.tenant, user=name, may_sign_in=name in reach, **user.model_dump())
                for name, user in local.catalog.settings.tenant(identity.tenant).users.items()
            ]
        return Users(users=found)

    @operation("POST", "/v1/users/link")
    def create_link_for(self, user: str) -> Link:
        """An admin's sign-in link for another user. It works once, within a week, and the audit log names its maker."""
        from catalog.access import credentials
        from governance.users import links

        local, admin = self._local, self._local.identity()
        admin.require("admin", "Making a sign-in link")
        links.require_reach(local.catalog, admin, user)
        issued = credentials.issue(local.catalog, "link", admin.tenant, user, lasts=_LINK_FOR_USERS, by=admin)
        return _link(local.catalog, issued, user)

    def import_users(self, file: str | PathLike[str]) -> Imported:
        """Add or update people, their groups and their chat ids in ragtrail.yaml, from a CSV file or a workbook."""
        from governance.users import editing, importing

        local = self._local.on_machine().operator("Importing users")
        people, ignored = importing.read(Path(file))
        outcome = editing.add(local.catalog.home, local.catalog.settings, local.caller.tenant, people)
        return Imported(**outcome, ignored_columns=ignored)

    def remove_user(self, user: str) -> Removed:
        """Take a user out, and close their account. Their answers stay in the audit."""
        from catalog.access import leavers
        from governance.users import editing

        local = self._local.on_machine().operator("Removing a user")
        tenant, access = local.identity().tenant, local.parts.access
        if not (access.is_suspended(tenant, user) or leavers.is_admitted(local.catalog, tenant, user)):
            editing.remove(local.catalog.home, local.catalog.settings, tenant, user)
        return Removed(user=user, ended=access.close_account(tenant, user))


def _link(catalog: "Catalog", issued: "Issued", user: str | None, address: str | None = None) -> Link:
    from ragtrail.api import forwarding

    address = catalog.settings.server.url or address or forwarding.announced_url(catalog.home)
    # A fragment reaches no server's log, and a chat's link preview cannot use it up.
    return Link(id=issued.id, user=user, link=f"{address.rstrip('/')}/#sign-in={issued.token}", expires=issued.expires)
