"""Files inside a document: the attachments of a mail, and the members of an archive among them."""

import io
from collections.abc import Callable, Iterator
from functools import partial

from catalog.settings.sources import ReadLimits
from pipelines.parsers import formats
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.containers import Contents, Member
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document


def read_archive(data: bytes, limits: ReadLimits) -> Document:
    return _read("file.zip", data, limits)


def read_mailbox(data: bytes, limits: ReadLimits) -> Document:
    return _read("file.mbox", data, limits)


def file_blocks(name: str, load: Callable[[], bytes], limits: ReadLimits) -> list[Block]:
    """A file that cannot be read costs only itself."""
    try:
        return formats.read(name, load(), limits).blocks
    except UnreadableError as error:
        return [blocks.Skipped(str(error))]


def _read(name: str, data: bytes, limits: ReadLimits) -> Document:
    return Document(list(_members(Contents(name, io.BytesIO(data), limits), limits)), "archive")


def _members(contents: Contents, limits: ReadLimits) -> Iterator[Block]:
    for number, member in enumerate(contents.members, 1):
        if member.excluded:
            yield blocks.Skipped(f"file {number}: {member.excluded}")
        elif not any(part.startswith(".") or part == "__MACOSX" for part in member.path.split("/")):
            yield blocks.heading(1, member.path)
            yield from blocks.nested(
                file_blocks(member.path, partial(_load, member, limits), limits), 1, f"file {number}"
            )


def _load(member: Member, limits: ReadLimits) -> bytes:
    formats.check(member.path, member.size, limits)
    return member.load()
