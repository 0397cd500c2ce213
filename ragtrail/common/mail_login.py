"""Signing in to a mail server, with a password or an OAuth token, and only under TLS."""

import re
import smtplib
import ssl
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from ragtrail.common.errors import UnavailableError, UsageError

_THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}
_TOKEN_TIMEOUT = 30  # seconds
_PASSING = {408, 429, 500, 502, 503, 504}


class Login(NamedTuple):
    user: str
    secret: Callable[[], str]  # asked for at each connection, since a token expires
    has_oauth: bool


class TokenError(UnavailableError):
    """The message never quotes the reply, which is none if the service was not reached."""

    def __init__(self, what: str, response: httpx.Response | None = None) -> None:
        super().__init__(f"The sign-in service {what}")
        self.response, self.may_pass = response, response is None or response.status_code in _PASSING


def access_token(url: str, imap_host: str, client_id: str, client_secret: str, refresh_token: str | None) -> str:
    """By RFC 6749. A refresh token stands for a person. Without one the application signs in, as Microsoft names it."""
    if not url.startswith("https://") and urlsplit(url).hostname not in _THIS_MACHINE:
        raise UsageError("No secret is sent without TLS; `token_url` must start with https://")
    grant = {"grant_type": "client_credentials", "scope": f"https://{imap_host}/.default"}
    if refresh_token:
        grant = {"grant_type": "refresh_token", "refresh_token": refresh_token}
    form = {"client_id": client_id, "client_secret": client_secret, **grant}
    try:
        response = httpx.post(url, data=form, timeout=_TOKEN_TIMEOUT)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise TokenError(f"cannot be reached ({type(error).__name__})") from None
    if response.status_code in {400, 401}:
        raise TokenError("gave no token; check `client_id`, `client_secret` and any `refresh_token`", response)
    with suppress(ValueError, KeyError, TypeError):
        if response.is_success and (token := re.fullmatch("[!-~]+", response.json()["access_token"])):
            return token[0]
    raise TokenError(f"gave no token (HTTP {response.status_code}); if that lasts, check `token_url`", response)


def imap(host: str, port: int | None, login: Login, *, starts_with_tls: bool, timeout: float) -> IMAPClient:
    """A client that is signed in."""
    user, secret, trust = login.user, login.secret(), ssl.create_default_context()
    client = IMAPClient(host, port, ssl=starts_with_tls, ssl_context=trust, timeout=timeout)
    client.normalise_times = False
    with ExitStack() as on_failure:
        on_failure.callback(hang_up, client)
        if not starts_with_tls:
            client.starttls(trust)
        if login.has_oauth:
            client.oauth2_login(user, secret)
        elif client.has_capability("AUTH=PLAIN"):
            client.plain_login(user, secret)
        elif (user + secret).isascii():
            client.login(user, secret)
        else:
            raise LoginError
        if client.has_capability("ID"):  # NetEase opens no folder for a program that has not named itself
            client.id_({"name": "ragtrail"})
        on_failure.pop_all()
    return client


def hang_up(client: IMAPClient) -> None:
    with suppress(OSError):
        client.shutdown()


def sign_in_to_send(server: smtplib.SMTP, login: Login) -> None:
    """The connection must be under TLS."""
    if not login.has_oauth:
        server.login(login.user, login.secret())
        return
    proof = f"user={login.user}\1auth=Bearer {login.secret()}\1\1"
    # A server that refuses the token says why in a challenge, which takes an empty reply.
    server.auth("XOAUTH2", lambda challenge=None: proof if challenge is None else "")
