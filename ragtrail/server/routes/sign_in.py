"""Signing a browser in and out, and the command line's greeting."""

from fastapi import APIRouter, Request, Response

from ragtrail.api import hosting
from ragtrail.api.operations import Arguments
from ragtrail.results.serving.people import Me, SignedOut
from ragtrail.server import callers, cookies
from ragtrail.server.callers import Calling
from ragtrail.server.service import Serving

router = APIRouter(tags=["Sign-in"])


class SignIn(Arguments):
    token: str


@router.post("/v1/sign-in")
def sign_in(body: SignIn, request: Request, response: Response, service: Serving) -> Me:
    """Trade the token of a sign-in link, or a key, for a cookie."""
    callers.refuse_other_sites(request, service)
    client, cookie = service.host.sign_in(body.token, replacing=request.cookies.get(service.cookie))
    cookies.keep_sign_in(request, response, service, cookie)
    return client.me()


@router.post("/v1/sign-out")
def sign_out(client: Calling, request: Request, response: Response, service: Serving) -> SignedOut:
    """End this browser's sign-in."""
    cookies.drop_sign_in(request, response, service)
    is_cookie = hosting.caller_of(client).proof == "cookie"
    return SignedOut(signed_out=is_cookie and service.host.sign_out(request.cookies[service.cookie]))
