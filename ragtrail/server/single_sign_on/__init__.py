"""Identities that the company's identity provider or sign-on proxy has verified."""

from collections.abc import Sequence
from ipaddress import ip_address

from fastapi import Request

from ragtrail.api.client import Client
from ragtrail.api.hosting import Host, Oidc, Person, Proxy
from ragtrail.common.errors import UnauthenticatedError
from ragtrail.results.serving.people import Proof
from ragtrail.server.single_sign_on import tokens
from ragtrail.server.single_sign_on.claims import person_in

_ADDRESS_HEADER = "X-Forwarded-Email"


def by_token(host: Host, token: str) -> Client:
    return _verified(host, token, host.server.oidc, "oidc")


def by_proxy(host: Host, request: Request) -> Client | None:
    settings = host.server
    for name in {issuer.header for issuer in settings.oidc if issuer.header}:
        if token := request.headers.get(name):
            return _verified(host, token, [issuer for issuer in settings.oidc if issuer.header == name], "proxy")
    if (proxy := settings.proxy) and _is_from(request, proxy) and (user := header(request, proxy.user_header)):
        return _named_by(proxy, user, host, request)
    return None


def header(request: Request, name: str) -> str:
    values = request.headers.getlist(name)
    if len(values) > 1:
        raise UnauthenticatedError(f"The request has several {name} headers; the proxy must replace it, not add to it.")
    return values[0].encode("latin-1").decode(errors="replace").strip() if values else ""


def _is_from(request: Request, proxy: Proxy) -> bool:
    """The address is the connection's own: the server believes no X-Forwarded-For."""
    peer = ip_address(request.client.host) if request.client else None
    peer = getattr(peer, "ipv4_mapped", None) or peer
    return peer is not None and any(peer in network for network in proxy.addresses)


def _named_by(proxy: Proxy, user: str, host: Host, request: Request) -> Client:
    """Only the configured header is believed, since the proxy may pass others on as the browser sent them."""
    groups = header(request, proxy.groups_header) if proxy.groups_header else ""
    try:
        return host.as_signed_on(proxy, Person(user, groups.split(",")), "proxy")
    except UnauthenticatedError as error:
        if proxy.names_addresses or _ADDRESS_HEADER not in request.headers:
            raise
        advice = f"Behind oauth2-proxy, set `server.proxy.user_header` to {_ADDRESS_HEADER}."
        raise UnauthenticatedError(f"{error} {advice}") from None


def _verified(host: Host, token: str, issuers: Sequence[Oidc], proof: Proof) -> Client:
    issuer = tokens.issuer_of(token, issuers)
    claims = tokens.verified(token, issuer, str(issuer.audience))
    return host.as_signed_on(issuer, person_in(claims, issuer), proof)
