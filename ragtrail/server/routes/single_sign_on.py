"""Signing a browser in with the company's account, and telling MCP clients where to get a token."""

from contextlib import suppress
from urllib.parse import quote, urlsplit

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from ragtrail.api.hosting import Oidc
from ragtrail.api.operations import Arguments
from ragtrail.common.errors import ForbiddenError, NotFoundError, UnauthenticatedError, UsageError
from ragtrail.results.serving.people import Me, Provider, SignInBegun, WaysIn
from ragtrail.server import callers, cookies
from ragtrail.server.service import Service, Serving
from ragtrail.server.single_sign_on import code_flow, protected_resource

router = APIRouter(tags=["Sign-in"])

_CALLBACK = "/sign-in/callback"
_CAME_FOR = "ragtrail_tenant"


class Beginning(Arguments):
    provider: str
    afresh: bool = Field(False, description="Have the provider ask who it is, even if it remembers someone.")


class Reply(Arguments):
    query: dict[str, str] = Field(description="The parameters with which the provider sent the browser back.")


@router.get("/v1/sign-in")
def ways_in(request: Request, service: Serving) -> WaysIn:
    """The identity providers at which a browser can sign in. Needs no key."""
    providers = [Provider(id=each.fingerprint, name=each.name) for each in service.host.server.providers]
    with suppress(ForbiddenError):
        try:
            callers.vouched_for(request, service)
        except UnauthenticatedError as error:
            return WaysIn(providers=providers, refusal=str(error))
    return WaysIn(providers=providers)


@router.post("/v1/sign-in/begin")
def begin_sign_in(body: Beginning, request: Request, response: Response, service: Serving) -> SignInBegun:
    """Where a browser goes to sign in at an identity provider."""
    callers.refuse_other_sites(request, service)
    if (provider := service.host.server.provider(body.provider)) is None:
        raise NotFoundError("There is no such identity provider; load the page again.")
    attempt = code_flow.Attempt(provider, _redirect_uri(request, service, provider))
    url = attempt.begin(afresh=body.afresh or cookies.has_signed_out(request, service))
    cookies.keep_attempt(request, response, service, attempt.state, f"{provider.fingerprint}.{attempt.secret}")
    return SignInBegun(url=url)


@router.get(_CALLBACK, include_in_schema=False)
async def callback(request: Request) -> Response:
    """The page finishes the sign-in, since a browser sends no strict cookie when it comes from another site."""
    return RedirectResponse(f"../#provider-said={request.url.query}", 303)


@router.get(f"{_CALLBACK}/{{tenant}}", include_in_schema=False)
async def tenants_callback(request: Request, tenant: str) -> Response:
    return RedirectResponse(f"../../#provider-said={request.url.query}&{_CAME_FOR}={quote(tenant, safe='')}", 303)


@router.post("/v1/sign-in/finish")
def finish_sign_in(body: Reply, request: Request, response: Response, service: Serving) -> Me:
    """Trade the identity provider's code for a cookie."""
    callers.refuse_other_sites(request, service)
    state = body.query.get("state", "")
    fingerprint, _, secret = cookies.attempt(request, service, state).partition(".")
    provider = service.host.server.provider(fingerprint)
    attempt = provider and code_flow.Attempt(provider, _redirect_uri(request, service, provider), secret)
    if not attempt or attempt.state != state or body.query.get(_CAME_FOR) != _set_apart(attempt.provider, service):
        raise code_flow.expired()
    person, former = attempt.finish(body.query), request.cookies.get(service.cookie)
    client, cookie = service.host.sign_on(attempt.provider, person, replacing=former)
    cookies.keep_sign_in(request, response, service, cookie)
    cookies.drop_attempt(response, service, state)
    return client.me()


@router.get(protected_resource.METADATA, include_in_schema=False)
@router.get(f"{protected_resource.METADATA}/mcp", include_in_schema=False)
def resource_metadata(request: Request, service: Serving) -> dict[str, object]:
    if metadata := protected_resource.metadata(request, service.host.server):
        return metadata
    raise HTTPException(404)


def _redirect_uri(request: Request, service: Service, provider: Oidc) -> str:
    """The browser must come back to the host that holds its cookie."""
    own = request.headers.get("origin") or str(request.base_url)
    public = (service.host.server.url or own).rstrip("/")
    if urlsplit(public).hostname != urlsplit(own).hostname:
        raise UsageError(f"To sign in with your company account, open {public} instead.")
    tenant = _set_apart(provider, service)
    return public + _CALLBACK + (f"/{quote(tenant)}" if tenant else "")


def _set_apart(provider: Oidc, service: Service) -> str | None:
    """Its tenant, if others have providers too.

    One of them could send the browser on to another's provider, and be handed the code that comes back (RFC 9700, 4.4).
    Not every provider names itself in its reply, so the address to which it replies must tell.
    """
    return provider.tenant if len({each.tenant for each in service.host.server.providers}) > 1 else None
