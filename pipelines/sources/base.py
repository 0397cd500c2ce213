"""What every kind of source offers to a sync."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Entry:
    """One file or row, as a listing sees it."""

    path: str  # below the source, with forward slashes
    stamp: str  # differs whenever the content may differ; empty when only reading can tell
    size: int
    modified: datetime | None  # in UTC
    readers: tuple[str, ...] | None = None  # the row's own readers, where the source has such a column
    excluded: str | None = None  # why it is not read; an excluded folder is one entry
    hides_members: bool = False  # an archive that cannot be opened: what was in it may still be there


class Source(Protocol):
    system: str  # "folder", "s3", "postgresql", ...

    def entries(self) -> Iterator[Entry]:
        """List everything, or raise UnavailableError: a partial listing would delete documents."""

    def read(self, path: str) -> bytes:
        """The content of an entry, or OSError. Works in a process that has not listed, and from several threads."""


class Files(Protocol):
    """A source whose files can be read in part."""

    system: str

    def entries(self) -> Iterator[Entry]: ...

    def read(self, path: str, start: int = 0, end: int | None = None) -> bytes: ...

    def size(self, path: str) -> int | None:
        """None for a folder."""
