"""A connector as a source."""

import errno
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from catalog.access.rules import SYNCED
from catalog.settings.sources import SourceSettings
from pipelines.parsers.base import UnreadableError, past_limit
from pipelines.sources.base import Entry, State
from pipelines.sources.connecting.contract import Connector
from pipelines.sources.connecting.http import ServiceError
from pipelines.sources.selection import Selection, left_out
from pipelines.sources.unpacking import Unpacked
from ragtrail.common.errors import TooLargeError

#: The parts of the state: the connector's own items, each path's handle, and each archive's members.
OWN, HANDLES, ARCHIVES = "own", "handles", "archives"

_BYTES_KEPT = 200_000_000
_MEMBERS = TypeAdapter(list[Entry])


class Connected(Unpacked):
    """An archive is downloaded only when it has changed, and its members have its link and rights."""

    def __init__(self, kind: type[Connector[Any]], settings: SourceSettings, home: Path, state: State) -> None:
        self.state, self._settings = state, settings
        self.connector = kind(settings, home, state.setdefault(OWN, {}))
        self._downloads = _Downloads(self.connector, state.setdefault(HANDLES, {}))
        self._archives: State = state.setdefault(ARCHIVES, {})
        super().__init__(self._downloads, settings)

    def close(self) -> None:
        self.connector.close()

    def entries(self) -> Iterator[Entry]:
        for entry in super().entries():
            yield replace(entry, readers=SYNCED, is_secret=True) if self.connector.has_rights else entry
        for path in self._archives.keys() - self.state[HANDLES].keys():
            del self._archives[path]

    def _unpack(self, archive: Entry) -> list[Entry]:
        settings = self._settings
        stamp = repr((archive.stamp, settings.include, settings.exclude, settings.limits.model_dump_json()))
        known, stored = self._archives.get(archive.path, (None, None))
        if archive.stamp and known == stamp:
            members = _MEMBERS.validate_python(stored)
        else:
            members = self._download_and_unpack(archive)
            if members[0].stamp or not members[0].hides_members:
                self._archives[archive.path] = [stamp, _MEMBERS.dump_python(members, mode="json")]
        return [replace(each, link=archive.link, rights=archive.rights) for each in members]

    def _download_and_unpack(self, archive: Entry) -> list[Entry]:
        """A listing need not know the size, without which an archive cannot be opened."""
        closed = Entry(archive.path, archive.stamp, archive.size, archive.modified, hides_members=True)
        if archive.size > self.connector.largest_file:
            return [closed]
        try:
            return super()._unpack(replace(archive, size=len(self._downloads.read(archive.path))))
        except OSError:
            return [replace(closed, stamp="")]
        except UnreadableError as error:
            return [replace(closed, stamp="") if error.retry else closed]


class _Downloads:
    """A sync reads a file to hash it, and again to parse it. What fits in memory is downloaded once."""

    def __init__(self, connector: Connector[Any], handles: State) -> None:
        self.system = connector.system
        self._connector, self._handles = connector, handles
        self._selection = Selection(connector.settings)
        self._lock, self._has_listed = threading.Lock(), False
        self._kept: dict[str, bytes] = {}
        self._last, self._room = ("", b""), _BYTES_KEPT

    def entries(self) -> Iterator[Entry]:
        self._kept, self._last, self._room = {}, ("", b""), _BYTES_KEPT
        listed: dict[str, Entry] = {}
        for entry in self._connector.entries():
            if reason := not entry.excluded and self._against(entry, listed.get(entry.path, entry)):
                yield left_out(entry.path, reason)
            elif entry.excluded:
                yield entry
            else:  # it may come twice, if the pages shift while they are read
                listed[entry.path] = entry
        self._handles.clear()
        self._handles |= {path: entry.handle for path, entry in listed.items()}
        self._has_listed = True
        yield from listed.values()

    def read(self, path: str, start: int = 0, end: int | None = None) -> bytes:
        last = self._last
        if (data := last[1] if last[0] == path else self._kept.get(path)) is None:
            data = self._fetch(path)
            with self._lock:
                self._last = path, data
                if len(data) <= self._room:
                    self._kept[path], self._room = data, self._room - len(data)
        return data[start:end]

    def size(self, path: str) -> int | None:
        return None if self._handle(path) is None else len(self.read(path))

    def _against(self, entry: Entry, earlier: Entry) -> str | None:
        if earlier.handle != entry.handle:
            return "another entry has the same name"
        # Access rules would not match such a path as they match the folder that it seems to be in.
        if {"", ".", ".."} & set(entry.path.split("/")):
            return "its name has an empty or relative part"
        return self._selection.against_patterns(entry.path)

    def _handle(self, path: str) -> str | None:
        with self._lock:
            if path not in self._handles and not self._has_listed:
                list(self.entries())
            return self._handles.get(path)

    def _fetch(self, path: str) -> bytes:
        if (handle := self._handle(path)) is None:
            raise FileNotFoundError(errno.ENOENT, "no longer at the source")
        try:
            return self._connector.fetch(handle)
        except TooLargeError:
            limit = self._connector.settings.limits.file_megabytes
            raise past_limit(f"larger than {limit} MB", "file_megabytes") from None
        except ServiceError as error:
            if error.is_outage:  # the sync ends, or it would wait as long for each of the other files
                raise
            raise OSError(errno.EIO, str(error)) from None
