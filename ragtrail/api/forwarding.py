"""Letting a running server do a command's work, since its models are loaded already.

The server leaves its address in a private file. Both sides then prove that they know that file and the key, the server
first: so a stranger on a dead server's port gets only a random number, and a copy of the state folder is no way in.
"""

import hmac
import json
import logging
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ragtrail.api.caller import Caller
from ragtrail.api.remote import Reply, error_of
from ragtrail.common import progress
from ragtrail.common.environment import VARIABLE
from ragtrail.common.errors import UnauthenticatedError, UnavailableError, UsageError
from ragtrail.common.files import write_atomically
from ragtrail.results.documents.sources import Synced

if TYPE_CHECKING:
    from catalog.keys import Keys

HELLO, SYNC, CALLER = "/command/hello", "/command/sync", "X-Ragtrail-Command"
_FILE = Path(".ragtrail/server.json")
_PATIENCE = 2
_STOPPED = "The server stopped before it had finished; run the command again."
_READ_BY_A_SYNC = re.compile(r"HOME|RAGTRAIL_(DEVICE|MODELS|DEBUG)|(HF|OPENAI|QDRANT|SSL_CERT)_\w+|\w+_(?i:PROXY)")
# As loaded: a server may outlive an upgrade, or the installing of an extra that a sync has asked for.
_PACKAGES = {each for each in sys.path if each.endswith("-packages") and Path(each).is_dir()}
_INSTALLATION = [(each, Path(each).stat().st_mtime_ns) for each in (__file__, *sorted(_PACKAGES))]


class Announcement:
    """One run of one server."""

    def __init__(self, home: Path, keys: "Keys", run: str | None = None) -> None:
        self._home, self._keys, self._run = home, keys, run or secrets.token_hex(16)

    def publish(self, url: str) -> None:
        write_atomically(self._home / _FILE, json.dumps({"url": url, "run": self._run}).encode(), private=True)

    def withdraw(self) -> None:
        with suppress(OSError, ValueError):
            if json.loads((self._home / _FILE).read_bytes())["run"] == self._run:
                (self._home / _FILE).unlink()

    def proof(self, challenge: str) -> str:
        return self._keys.digest("server proof", str(self._home.resolve()), self._run, challenge, size=32)

    @property
    def token(self) -> str:
        return self._keys.digest("operator token", str(self._home.resolve()), self._run, size=32)

    def surroundings(self) -> str:
        """The same in two processes that would sync a folder alike: one user, installation and environment."""
        data = (self._home / "ragtrail.yaml").read_bytes()
        named = VARIABLE.findall(data.decode(json.detect_encoding(data), errors="replace"))
        variables = sorted(
            each for each in os.environ.items() if each[0] in named or _READ_BY_A_SYNC.fullmatch(each[0])
        )
        user = [os.geteuid(), sorted({os.getegid(), *os.getgroups()})]
        facts = [_INSTALLATION, user, variables, shutil.which("soffice") or shutil.which("libreoffice")]
        return self._keys.digest("surroundings", self._run, json.dumps(facts), size=32)

    def caller(self, token: str, header: str) -> Caller:
        if not hmac.compare_digest(self.token.encode(), token.encode()):
            raise UnauthenticatedError(f"{CALLER} is for the command line on the server's own machine.")
        is_operator, tenant, user = json.loads(header)
        return Caller.operator(tenant) if is_operator else Caller.named(user, tenant)


def announced_url(home: Path) -> str:
    """Where the server is, or would be by default."""
    with suppress(OSError, ValueError):
        return str(json.loads((home / _FILE).read_bytes())["url"])
    return "http://127.0.0.1:8000"


class CommandTransport:
    """One connection, to a server that has given its proof on it."""

    def __init__(self, connection: HTTPConnection, server: Announcement, caller: Caller) -> None:
        self._connection, self._server = connection, server
        self._headers = {
            "Authorization": f"Bearer {server.token}",
            "Content-Type": "application/json",
            CALLER: json.dumps([caller.is_operator, caller.tenant, caller.user]),
        }

    @classmethod
    def find(cls, home: Path, caller: Caller) -> Self | None:
        """None if no server takes the command, and it must run by itself."""
        try:
            found = json.loads((home / _FILE).read_bytes())
            from catalog.keys import Keys

            server = Announcement(home, Keys.load(create=False), found["run"])
            connection = HTTPConnection(found["url"].removeprefix("http://"), timeout=_PATIENCE)
        except (OSError, ValueError, KeyError, TypeError, HTTPException, UsageError):
            return None
        challenge = secrets.token_hex(16)
        expected = server.proof(challenge).encode()
        with suppress(OSError, HTTPException):
            connection.connect()
            connection.auto_open = 0  # the proof holds for this connection alone
            connection.request("GET", f"{HELLO}?challenge={challenge}")
            if hmac.compare_digest(connection.getresponse().read(len(expected)), expected):
                connection.sock.settimeout(None)
                return cls(connection, server, caller)
        connection.close()
        return None

    def send(self, method: str, target: str, body: bytes | None) -> Reply:
        """Once the server may have begun, a failure is reported: running the command again could answer twice."""
        try:
            self._connection.request(method, target, body, self._headers)
            response = self._connection.getresponse()
            return Reply(response.status, response.read(), response.getheader("retry-after"))
        except (OSError, HTTPException):
            raise UnavailableError(_STOPPED) from None

    def sync(self, sources: Sequence[str], *, dry_run: bool, allow_deletes: bool) -> Synced | None:
        """None if the server leaves it to the command. Closing the connection interrupts the sync."""
        command = {"sources": sources, "dry_run": dry_run, "allow_deletes": allow_deletes}
        body = json.dumps(command | {"surroundings": self._server.surroundings()}).encode()
        try:
            self._connection.request("POST", SYNC, body, self._headers)
            response = self._connection.getresponse()
            return _follow(response) if response.status == 200 else None
        except (OSError, HTTPException):
            raise UnavailableError(_STOPPED) from None

    def close(self) -> None:
        self._connection.close()


def _follow(lines: Iterable[bytes]) -> Synced:
    """Show the server's progress and warnings as this process's own."""
    tasks: dict[int, tuple[ExitStack, progress.Advance]] = {}
    with ExitStack() as unfinished:
        for line in lines:
            match json.loads(line) if line.strip() and line.endswith(b"\n") else None:
                case ["task", number, description, total, unit]:
                    task = unfinished.enter_context(ExitStack())
                    tasks[number] = task, task.enter_context(progress.task(description, total, unit))
                case ["advance", number, amount]:
                    tasks[number][1](amount)
                case ["ended", number]:
                    tasks[number][0].close()
                case ["log", level, message]:
                    logging.getLogger("ragtrail").log(level, "%s", message)
                case ["error", failure]:
                    raise error_of(failure["error"]["code"], failure["error"]["message"])
                case ["result", synced]:
                    return Synced.model_validate(synced)
    raise UnavailableError(_STOPPED)
