"""Files that hold other files: ZIP archives and mailboxes."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import UnreadableError, past_limit
from pipelines.parsers.containers.member import Member
from pipelines.parsers.formats import check

__all__ = ["Contents", "Member", "is_container"]

_DEEPEST = 3
_MAILBOXES = ("mbox", "mbx")


def is_container(name: str) -> bool:
    return name.lower().endswith(".zip") or _is_mailbox(name)


def _is_mailbox(name: str) -> bool:
    return name.rpartition("/")[2].rpartition(".")[2].lower() in _MAILBOXES  # Apple Mail exports a plain "mbox"


class Contents:
    """The members of a container, with those of the containers in it. `file` stays in use for loading them."""

    def __init__(self, name: str, file: IO[bytes], limits: ReadLimits) -> None:
        self._limits = limits
        self._count = self._expanded = 0
        self.bytes_held = 0  # inner containers are unpacked into memory, so that nothing unscrubbed gets on disk
        self.members = list(self._members(name, file, depth=1))

    def _members(self, name: str, file: IO[bytes], depth: int) -> Iterator[Member]:
        for member in self._admitted(name, file):
            if member.excluded or not is_container(member.path) or "__MACOSX/" in member.path:
                yield member
                continue
            try:
                inner = list(self._members(member.path, self._unpacked(member, depth), depth + 1))
            except UnreadableError as error:
                yield member.failing(error)
            else:
                yield from (replace(each, path=f"{member.path}/{each.path}") for each in inner)
                if not inner:
                    yield replace(member, excluded="an empty archive")

    def _admitted(self, name: str, file: IO[bytes]) -> list[Member]:
        from pipelines.parsers.containers import mailboxes, zips

        room = self._limits.archive_members - self._count
        members = (mailboxes.members if _is_mailbox(name) else zips.members)(file, room)
        if members is None:
            raise past_limit(f"holds more than {self._limits.archive_members} files", "archive_members")
        expanded = self._expanded + sum(each.size for each in members if self._will_be_read(each))
        if expanded > self._limits.expanded_megabytes * 1e6:
            raise past_limit(f"expands to more than {self._limits.expanded_megabytes} MB", "expanded_megabytes")
        self._count, self._expanded = self._count + len(members), expanded
        return members

    def _will_be_read(self, member: Member) -> bool:
        try:
            check(member.path, member.size, self._limits)
        except UnreadableError:
            return False
        return not member.excluded

    def _unpacked(self, member: Member, depth: int) -> IO[bytes]:
        if depth == _DEEPEST:
            raise UnreadableError(f"lies inside {_DEEPEST} other archives; unpack one of them")
        check(member.path, member.size, self._limits)
        self.bytes_held += member.size
        return io.BytesIO(member.load())
