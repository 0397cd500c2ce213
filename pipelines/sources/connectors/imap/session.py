"""One connection to a mail server, which only reads, and is made again when it breaks."""

import re
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from imapclient.exceptions import CapabilityError, IMAPClientAbortError, IMAPClientError, LoginError

from pipelines.sources.connecting import ServiceError
from pipelines.sources.connecting.http import retrying
from ragtrail.common import mail_login

T = TypeVar("T")

_TIMEOUT = 120  # seconds
# RFC 5530, Exchange, Gmail
_BUSY = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT)\]|throttled|too many (\w+ )?connections", re.I)
_NO_MAILBOX = "authenticated but not connected"  # Exchange, after it has taken the token


class Account(NamedTuple):
    host: str
    port: int | None
    starts_with_tls: bool
    login: mail_login.Login


class Opened(NamedTuple):
    folder: str
    validity: int  # a message's number holds only while this stays the same
    messages: int


class Session:
    """Threads take turns, since servers allow an account few connections."""

    def __init__(self, account: Account) -> None:
        self._account, self._lock = account, threading.Lock()
        self._client: Any = None
        self._opened: Opened | None = None

    def run(self, commands: Callable[[Any], T]) -> T:
        """They are repeated if the server is busy or hangs up."""
        with self._lock:
            return retrying()(lambda: self._attempt(commands))

    def open(self, folder: str, *, afresh: bool = False) -> Opened:
        """For use within `run`. Read-only, so that no mail is marked as read or loses its mark as new."""
        if afresh or not self._opened or self._opened.folder != folder:
            self._opened = None
            reply = self._client.select_folder(folder, readonly=True)
            self._opened = Opened(folder, reply.get(b"UIDVALIDITY", 0), reply.get(b"EXISTS", 0))
        return self._opened

    def close(self) -> None:
        if self._client:
            with suppress(OSError, IMAPClientError):
                self._client.logout()
        self._drop()

    def _attempt(self, commands: Callable[[Any], T]) -> T:
        is_new = not self._client
        try:
            if is_new:
                host, port, has_tls, login = self._account
                self._client = mail_login.imap(host, port, login, starts_with_tls=has_tls, timeout=_TIMEOUT)
            return commands(self._client)
        except mail_login.TokenError as error:  # the same for every folder
            failure = ServiceError(str(error), None if error.may_pass else 401, error.response)
        except (OSError, IMAPClientError) as error:
            failure = _explained(error, self._account.login.has_oauth)
        if is_new or failure.is_outage:
            self._drop()
        raise failure  # outside the handler, so that it carries none of the server's words

    def _drop(self) -> None:
        if self._client:
            mail_login.hang_up(self._client)
        self._client = self._opened = None


def _explained(error: Exception, has_oauth: bool) -> ServiceError:
    """With the HTTP status of the same meaning."""
    if isinstance(error, ssl.SSLCertVerificationError):
        what, status = "has a certificate that is not trusted; name your own authority's in SSL_CERT_FILE", 401
    elif isinstance(error, CapabilityError):
        what, status = "offers no STARTTLS, and is sent no password without it; try imaps://", 401
    elif _BUSY.search(str(error)):
        what, status = "stays busy, or keeps limiting the rate of requests", 429
    elif isinstance(error, OSError | IMAPClientAbortError):
        return ServiceError(f"The mail server cannot be reached ({type(error).__name__})", None)
    elif has_oauth and (isinstance(error, LoginError) or _NO_MAILBOX in str(error)):
        what, status = "refused the token; check that IMAP is on, and that the application may read this mailbox", 401
    elif isinstance(error, LoginError):
        what, status = "refused the credentials; some providers take only an app password or OAuth", 401
    else:
        what, status = "refused a command", 403
    return ServiceError(f"The mail server {what}", status)
