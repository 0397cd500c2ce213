"""Reading the mailbox over IMAP and sending over SMTP, both only under TLS."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.mime.text import MIMEText
from functools import partial
from urllib.parse import urlsplit

from imapclient import SEEN, IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from ragtrail.api.hosting.channels import OLDEST_MESSAGE, Mail
from ragtrail.channels.mail import letters
from ragtrail.channels.messages import Line, Reply
from ragtrail.common import mail_login
from ragtrail.common.environment import expand
from ragtrail.common.errors import UnavailableError

_TIMEOUT = 30  # seconds
_MOST_BYTES = 1_000_000  # the text comes before the attachments


class Mailbox:
    def __init__(self, settings: Mail) -> None:
        self._settings = settings
        self._login = mail_login.Login(settings.user or settings.address, self._secret, bool(settings.token_url))

    def listen(self, line: Line) -> None:
        self._check_sending()
        with self._inbox() as inbox:
            line.connected()
            while not line.stopped.is_set():
                self._answer_unread(inbox, line)
                line.stopped.wait(self._settings.check_every.total_seconds())

    def split(self, text: str) -> Iterator[str]:
        yield text

    def write(self, notice: Reply, key: str) -> None:
        headline = notice.text.partition("\n")[0]
        self._send(notice.to or "", letters.letter(self._settings, notice, headline, key=key))

    def _answer_unread(self, inbox: IMAPClient, line: Line) -> None:
        inbox.noop()  # some servers show new mail only then
        since = (datetime.now(UTC) - 2 * OLDEST_MESSAGE).date()
        for uid in inbox.search(["UNSEEN", "SINCE", since]):
            if line.stopped.is_set():
                return
            self._check_sending()  # while no reply can go, the mail waits unread
            if found := inbox.fetch([uid], ["INTERNALDATE", f"BODY.PEEK[]<0.{_MOST_BYTES}>"]).get(uid):
                raw, arrived = found.get(b"BODY[]<0>") or b"", found[b"INTERNALDATE"].timestamp()
                line.answer(partial(letters.message, self._settings, self._send, raw, arrived))
                inbox.add_flags([uid], [SEEN], silent=True)

    def _check_sending(self) -> None:
        with self._outbox():
            pass

    def _send(self, recipient: str, mail: MIMEText) -> None:
        with self._outbox() as outbox:
            outbox.send_message(mail, self._settings.address, [recipient])

    def _secret(self) -> str:
        mail = self._settings
        if not (mail.token_url and mail.client_id):
            return expand(mail.password)
        client, host = (expand(mail.client_id), expand(mail.client_secret)), urlsplit(mail.imap).hostname or ""
        return mail_login.access_token(expand(mail.token_url), host, *client, expand(mail.refresh_token or ""))

    @contextmanager
    def _inbox(self) -> Iterator[IMAPClient]:
        url = urlsplit(self._settings.imap)
        connect = partial(mail_login.imap, starts_with_tls=url.scheme == "imaps", timeout=_TIMEOUT)
        with _explained("imap", self._login), connect(url.hostname or "", url.port, self._login) as inbox:
            inbox.select_folder("INBOX")
            yield inbox

    @contextmanager
    def _outbox(self) -> Iterator[smtplib.SMTP]:
        url, trust = urlsplit(self._settings.smtp), ssl.create_default_context()
        has_tls, domain = url.scheme == "smtps", self._settings.address.partition("@")[2]
        connect = partial(smtplib.SMTP_SSL, context=trust) if has_tls else smtplib.SMTP
        port = url.port or (465 if has_tls else 587)
        with _explained("smtp", self._login), connect(url.hostname or "", port, domain, timeout=_TIMEOUT) as outbox:
            if not has_tls:
                outbox.starttls(context=trust)
            outbox.ehlo()
            if outbox.has_extn("auth"):  # a company's relay may know this machine by its address
                mail_login.sign_in_to_send(outbox, self._login)
            yield outbox


@contextmanager
def _explained(setting: str, login: mail_login.Login) -> Iterator[None]:
    """A server's own words may quote an address."""
    server = f"The server in channels.mail.{setting}"
    try:
        yield
    except (LoginError, smtplib.SMTPAuthenticationError):
        suspect = "the application's rights to this mailbox" if login.has_oauth else "the password"
        raise UnavailableError(f"{server} refused the login; check the user and {suspect}.") from None
    except ssl.SSLCertVerificationError:
        raise UnavailableError(f"{server} has no trusted certificate; name its issuer's in SSL_CERT_FILE.") from None
    except (IMAPClientError, OSError) as error:
        raise UnavailableError(f"{server} failed ({type(error).__name__}); check its address and TLS.") from None
