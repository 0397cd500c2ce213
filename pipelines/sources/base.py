"""What every kind of source offers to a sync."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from catalog.access.synced.principals import Rights

#: What a source keeps between syncs, as JSON. It only saves work: any item may be missing the next time.
State = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Entry:
    """One file or row, as a listing sees it."""

    path: str  # below the source, with forward slashes
    stamp: str  # differs whenever the content may differ; empty when only reading can tell
    size: int
    modified: datetime | None  # in UTC
    readers: tuple[str, ...] | None = None  # the row's own readers, where the source has such a column
    excluded: str | None = None  # why it is not read; an excluded folder is one entry
    is_secret: bool = False  # if it is excluded, its path is for the operator alone: no rule says who may read it
    hides_members: bool = False  # an archive that cannot be opened: what was in it may still be there
    is_gap: bool = False  # a folder that was not listed in full, for the reason in `excluded`
    handle: str = ""  # what a connector needs to fetch it, such as an id
    title: str | None = None
    link: str | None = None  # where a person opens the original
    rights: Rights | None = None  # in a source that has rights, none means that they are unknown


class Source(Protocol):
    system: str  # "folder", "s3", "postgresql", ...

    def entries(self) -> Iterator[Entry]:
        """List everything, mark what is missing as a gap, or raise UnavailableError. What is not listed is deleted."""

    def read(self, path: str) -> bytes:
        """The content of an entry, or OSError. Works in a process that has not listed, and from several threads."""

    def close(self) -> None: ...


class Files(Protocol):
    """A source whose files can be read in part."""

    system: str

    def entries(self) -> Iterator[Entry]: ...

    def read(self, path: str, start: int = 0, end: int | None = None) -> bytes: ...

    def size(self, path: str) -> int | None:
        """None for a folder."""
