"""People whom another system names: an identity provider, a sign-on proxy or Open WebUI."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from catalog.access import credentials, leavers
from catalog.schema.doors import SignOn
from catalog.settings.server import Oidc, Proxy
from ragtrail.api.caller import Caller
from ragtrail.api.parts import Parts
from ragtrail.common.errors import ForbiddenError, UnauthenticatedError
from ragtrail.common.text.characters import printable
from ragtrail.results.serving.people import Proof


class Person(NamedTuple):
    name: str
    groups: Sequence[str] = ()
    lacks_groups: bool = False  # the provider says that it has left them out


def admit(parts: Parts, way: Oidc | Proxy, person: Person, proof: Proof) -> Caller:
    """A provider can add groups; roles come from the settings alone."""
    parts.access.notice_departures()
    settings, name = parts.catalog.settings, printable(person.name)
    tenant = settings.choose_tenant(way.tenant)
    listed = settings.tenant(tenant).user_named(name, or_address=way.names_addresses)
    if listed is None:
        if not way.admit_unlisted:
            raise UnauthenticatedError("You are not a user of this knowledge base; ask the operator to add you.")
        leavers.note_admission(parts.catalog, tenant, name)
    return replace(
        Caller.named(listed or name, tenant),
        proof=proof,
        groups=tuple(filter(None, (printable(group).strip() for group in person.groups))),
        lacks_groups=person.lacks_groups,
        may_be_unlisted=listed is None,
    )


def issue_cookie(parts: Parts, provider: Oidc, person: Person) -> credentials.Issued:
    caller, catalog = admit(parts, provider, person, "cookie"), parts.catalog
    said = SignOn(
        provider=provider.fingerprint,
        groups=list(caller.groups),
        lacks_groups=caller.lacks_groups,
        is_listed=not caller.may_be_unlisted,
    )
    lasts = min(provider.sign_in_lasts, catalog.settings.server.sign_in_lasts)
    return credentials.issue(catalog, "cookie", caller.tenant, caller.user, lasts=lasts, sign_on=said)


def passed_on(parts: Parts, key: str, address: str) -> Caller:
    """Only a listed user, since Open WebUI's accounts need not be the identity provider's."""
    parts.access.notice_departures()
    if (held := credentials.find(parts.catalog, key, "open-webui")) is None:
        raise UnauthenticatedError("This key is unknown, expired or revoked; ask the operator for a new one.")
    if "@" not in address:
        raise ForbiddenError("Open WebUI did not say who is asking; set its ENABLE_FORWARD_USER_INFO_HEADERS to true.")
    user = parts.catalog.settings.tenant(str(held.tenant)).user_named(address, or_address=True)
    if user is None:
        raise ForbiddenError("No user of this knowledge base has your mail address; ask the operator to add it.")
    return replace(Caller.named(user, held.tenant), proof="key", credential=held.id)
