"""Shows each ZIP archive and mailbox of a source as a folder of its members."""

import errno
import io
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from catalog.settings.sources import SourceSettings
from pipelines.parsers import UnreadableError, check
from pipelines.parsers.containers import Contents, Member, is_container
from pipelines.sources.base import Entry, Files
from pipelines.sources.selection import Selection, left_out

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BUFFER_BYTES = 1 << 18


class Unpacked:
    def __init__(self, files: Files, settings: SourceSettings) -> None:
        self.system = files.system
        self._files, self._limits, self._selection = files, settings.limits, Selection(settings)
        self._lock = threading.Lock()
        self._opened: dict[str, _Opened] = {}  # the one that was used last comes last
        self._bytes_held = 0

    def entries(self) -> Iterator[Entry]:
        for entry in self._files.entries():
            if entry.excluded or not is_container(entry.path):
                yield entry
            else:
                yield from self._unpack(entry)

    def _unpack(self, archive: Entry) -> list[Entry]:
        with self._lock:
            opened = self._open(archive.path, archive.size)
        if opened.error:
            stamp = archive.stamp and f"{archive.stamp}:{opened.error}"
            return [Entry(archive.path, stamp, archive.size, archive.modified, hides_members=True)]
        members = dict.fromkeys(self._entry(archive.path, member) for member in opened.listed)
        return list(members) or [left_out(archive.path, "an empty archive")]

    def read(self, path: str) -> bytes:
        parts = path.split("/")
        for end in range(1, len(parts) + 1):
            if is_container(outer := "/".join(parts[:end])) and (opened := self._container(outer)):
                return opened.load(parts[end:])
        return self._files.read(path)

    def close(self) -> None:
        self._opened.clear()

    def _entry(self, container: str, member: Member) -> Entry:
        path = container
        for folder in member.path.split("/")[: 0 if member.excluded else -1]:
            if reason := self._selection.against_folder(path := f"{path}/{folder}"):
                return left_out(path, reason)
        path = f"{container}/{member.path}"
        if reason := member.excluded or self._selection.against_file(path):
            return left_out(path, reason)
        stamp = f"{member.stamp}:{member.problem}"
        return Entry(path, stamp, member.size, member.modified, hides_members=bool(member.problem))

    def _container(self, path: str) -> "_Opened | None":
        with self._lock:
            if opened := self._opened.pop(path, None):
                return self._opened.setdefault(path, opened)
            size = self._files.size(path)
            return None if size is None else self._open(path, size)

    def _open(self, path: str, size: int) -> "_Opened":
        self._forget(path)
        opened = _Opened()
        try:
            check(path, size, self._limits)
            opened.fill(
                Contents(path, io.BufferedReader(_Ranges(self._files, path, size), _BUFFER_BYTES), self._limits)
            )
        except UnreadableError as error:
            opened.error = error
        except OSError as error:
            opened.error = UnreadableError(
                f"cannot be opened ({error.strerror}); the next sync tries again", retry=True
            )
        self._bytes_held += opened.bytes_held
        while self._opened and self._bytes_held > self._limits.expanded_megabytes * 1e6:
            self._forget(next(iter(self._opened)))
        return self._opened.setdefault(path, opened)

    def _forget(self, path: str) -> None:
        self._bytes_held -= self._opened.pop(path, _Opened()).bytes_held


class _Opened:
    def __init__(self) -> None:
        self.listed: list[Member] = []
        self.error: UnreadableError | None = None
        self.bytes_held = 0
        self._by_path: dict[str, Member] = {}

    def fill(self, contents: Contents) -> None:
        self.listed, self.bytes_held = contents.members, contents.bytes_held + _BUFFER_BYTES
        self._by_path = {member.path: member for member in contents.members if not member.excluded}

    def load(self, parts: list[str]) -> bytes:
        if self.error:
            raise UnreadableError(("its archive: " if parts else "") + str(self.error), self.error.retry)
        for end in range(len(parts), 0, -1):
            member = self._by_path.get("/".join(parts[:end]))
            if member and end == len(parts):
                return member.load()
            if member and member.problem:
                raise UnreadableError(f"its archive: {member.problem}")
        raise OSError(errno.ENOENT, "no longer in its archive")


class _Ranges(io.RawIOBase):
    """A file of a source, of which only the parts that are read get fetched. It keeps nothing open."""

    def __init__(self, files: Files, path: str, size: int) -> None:
        self._files, self._path, self._size, self._position = files, path, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        end = min(self._position + len(view), self._size)
        data = self._files.read(self._path, self._position, end) if self._position < end else b""
        view[: len(data)] = data
        self._position += len(data)
        return len(data)
