"""Each mail is a document, named as in an mbox file: its name outlasts the server's numbering."""

import errno
import json
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from imapclient import imap_utf7

from catalog.settings.base import MailOAuth
from catalog.settings.sources import SourceSettings
from pipelines.parsers.containers.mailboxes import describe, file_name
from pipelines.parsers.dates import moment
from pipelines.sources.base import State
from pipelines.sources.connecting import Connector, Entry, Secret, ServiceError, gap, left_out, named
from pipelines.sources.connectors.imap.session import Account, Session
from pipelines.sources.location import split
from pipelines.sources.nesting import folders
from pipelines.sources.selection import Selection
from ragtrail.common.environment import expand
from ragtrail.common.errors import UsageError
from ragtrail.common.mail_login import Login, access_token

_AT_A_TIME = 500
_HEADERS = "BODY.PEEK[HEADER.FIELDS (DATE SUBJECT MESSAGE-ID FROM TO)]"
_NOT_READ = {"\\junk", "\\trash", "\\drafts", "\\all", "\\flagged", "\\important"}
_NOT_READ_BY_NAME = {"junk", "spam", "trash", "drafts"}  # where the server marks no folder
_EMPTY = {"\\noselect", "\\nonexistent"}


class Options(MailOAuth):
    password: Secret = "${IMAP_PASSWORD}"
    link: str | None = None
    client_secret: Secret = "${IMAP_CLIENT_SECRET}"


class Folder(NamedTuple):
    name: str  # the server's
    path: str  # below the location
    flags: set[str]


class Mail(NamedTuple):
    path: str  # whole, so that the state keeps no mail that was erased
    subject: str
    size: int
    received: str


class Imap(Connector[Options]):
    system = "imap"
    options_type = Options

    def __init__(self, settings: SourceSettings, home: Path, state: State) -> None:
        super().__init__(settings, home, state)
        url = split(self.location, self.shown)
        if not url.username:
            raise UsageError(f"{self.shown} names no account; write imaps://USER@HOST/FOLDER")
        self._top = [unquote(part) for part in url.path.split("/") if part]
        host, password = url.hostname or "", unquote(url.password or "")
        login = Login(unquote(url.username), partial(self._secret, host, password), bool(self.options.token_url))
        self._session = Session(Account(host, url.port, url.scheme == "imaps", login))

    def check(self) -> None:
        if folder := next((each for each in self._folders() if not each.flags & _EMPTY), None):
            self._session.run(lambda _: self._session.open(folder.name))

    def entries(self) -> Iterator[Entry]:
        listed, selection, kept = self._folders(), Selection(self.settings), State()
        unwanted = {each.path for each in listed if each.path and _is_unwanted(each)}
        for folder in listed:
            inside = f"{folder.path}/mail".lstrip("/")
            if unwanted.intersection(folders(inside)):
                yield left_out(folder.path, "junk, trash, drafts or a view of other folders; add it by its own URL")
            elif excluded := selection.against_folders_of(inside):
                yield excluded
            elif not folder.flags & _EMPTY:
                yield from self._entries_in(folder, kept)
        self.state.clear()
        self.state |= kept

    def fetch(self, handle: str) -> bytes:
        folder, validity, uid = json.loads(handle)

        def body(client: Any) -> bytes | None:
            if self._session.open(folder).validity != validity:
                return None
            found: bytes | None = client.fetch([uid], ["BODY.PEEK[]"]).get(uid, {}).get(b"BODY[]")
            return found

        if not (data := self._session.run(body)):
            raise FileNotFoundError(errno.ENOENT, "no longer in its folder under that number")
        return data

    def close(self) -> None:
        self._session.close()

    def _secret(self, host: str, password: str) -> str:
        url, client = self.options.token_url, self.options.client_id
        if not (url and client):
            return password or self.secret("password")
        refresh = self.options.refresh_token and self.secret("refresh_token")
        return access_token(expand(url), host, expand(client), self.secret("client_secret"), refresh)

    def _folders(self) -> list[Folder]:
        found, depth = [], len(self._top)
        for flags, separator, name in self._session.run(lambda client: client.list_folders()):
            parts = name.split(separator.decode()) if separator else [name]
            if _spelt(parts[:depth]) == _spelt(self._top):
                path = "/".join(map(named, parts[depth:]))
                found.append(Folder(name, path, {flag.decode().lower() for flag in flags}))
        if not found:
            raise UsageError(f"{self.shown} is no folder of that account; mind the letter case, and write / between")
        return sorted(found)

    def _entries_in(self, folder: Folder, kept: State) -> Iterator[Entry]:
        try:
            mails, is_whole = self._session.run(partial(self._mails, folder))
        except ServiceError as error:
            if error.is_outage:
                raise
            mails, is_whole = {}, False
        if not is_whole:
            yield gap(folder.path, "the mail server did not show all of a folder")
        kept |= mails
        seen = Counter[str]()
        for handle, mail in mails.items():  # the oldest first, so that a later one cannot take its name
            path = file_name(mail.path.removesuffix(".eml"), seen)
            link = self._link(folder, json.loads(handle)[2])
            yield Entry(path, handle, mail.size, moment(mail.received), handle=handle, title=mail.subject, link=link)

    def _mails(self, folder: Folder, client: Any) -> tuple[dict[str, Mail], bool]:
        """By their handles, and whether those are all. A mail never changes, so its headers are read once."""
        opened = self._session.open(folder.name, afresh=True)
        uids = set(client.search("ALL")) if opened.messages else set()
        present = sorted(uids.difference(client.search("DELETED") if uids else ()))
        handles = {uid: json.dumps([folder.name, opened.validity, uid], ensure_ascii=False) for uid in present}
        new = [uid for uid in present if handles[uid] not in self.state]
        for start in range(0, len(new), _AT_A_TIME):
            replies = client.fetch(new[start : start + _AT_A_TIME], ["RFC822.SIZE", "INTERNALDATE", _HEADERS])
            self.state |= {handles[uid]: mail for uid, reply in replies.items() if (mail := _mail(folder, reply))}
        mails = {handle: Mail(*self.state[handle]) for handle in handles.values() if handle in self.state}
        return mails, len(uids) >= opened.messages and len(mails) == len(present)

    def _link(self, folder: Folder, uid: int) -> str | None:
        template, name = self.options.link, imap_utf7.encode(folder.name)  # webmail hands it on to the server
        return template and template.replace("{uid}", str(uid)).replace("{folder}", quote(name, safe=""))


def _mail(folder: Folder, reply: dict[bytes, Any]) -> Mail | None:
    # Servers differ in how they repeat the names of the headers.
    headers = next((value for key, value in reply.items() if key.startswith(b"BODY[")), None)
    if headers is None:
        return None
    name, subject, _ = describe(headers)
    path = f"{folder.path}/{name}.eml".lstrip("/")
    return Mail(path, subject, reply.get(b"RFC822.SIZE", 0), str(reply.get(b"INTERNALDATE")))


def _is_unwanted(folder: Folder) -> bool:
    return bool(folder.flags & _NOT_READ) or folder.path.lower().removeprefix("inbox/") in _NOT_READ_BY_NAME


def _spelt(parts: list[str]) -> list[str]:
    """Only the inbox has a name in any letter case."""
    return ["INBOX", *parts[1:]] if parts and parts[0].upper() == "INBOX" else parts
