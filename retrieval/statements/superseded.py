"""Taking out of search the statements that an owner has marked as superseded. The rest of their passages stays."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sqlalchemy as sa

from catalog.keys import Keys
from catalog.schema.conflicts import sides
from ragtrail.common.text import markdown
from ragtrail.common.text.scrubbed import ScrubbedText
from retrieval.passages import Passage
from retrieval.statements import statements

_SUPERSEDED = sa.select(sides.c.document, sides.c.statement).where(
    sides.c.document.in_(sa.bindparam("documents")), sides.c.superseded
)


def left_of(keys: Keys, db: sa.Connection, found: Sequence[Passage]) -> list[Passage]:
    """In the same order. A passage that loses a statement from its middle becomes two."""
    if not (affected := {each.document_id for each in found if each.has_superseded}):
        return list(found)
    marked = {(*row,) for row in db.execute(_SUPERSEDED, {"documents": list(affected)})}
    return [
        piece for each in found for piece in (_pieces(keys, each, marked) if each.document_id in affected else [each])
    ]


def narrowed(passage: Passage, start: int, end: int) -> Passage:
    """The part between two offsets of its document."""
    return replace(passage, start=start, end=end, text=passage.text[start - passage.start : end - passage.start])


def _pieces(keys: Keys, passage: Passage, marked: set[tuple[str, str]]) -> Iterator[Passage]:
    gone = [each for each in statements(passage.text) if (passage.document_id, each.key(keys)) in marked]
    if not gone:
        yield passage
        return
    starts, ends = [0, *(each.end for each in gone)], [*(each.start for each in gone), len(passage.text)]
    for span in zip(starts, ends, strict=True):
        start, end = markdown.trimmed(passage.text, *span)
        if _says_something(passage.text[start:end]):
            piece = narrowed(passage, passage.start + start, passage.start + end)
            yield replace(piece, context=_header_above(passage, start))


def _header_above(passage: Passage, start: int) -> ScrubbedText:
    """The rows below a superseded one keep their table's header."""
    for block in markdown.blocks(passage.text):
        if block.kind == "table" and block.start < start < block.end and (block.start or not passage.context):
            _, (_, end), *_ = markdown.lines(passage.text, block.start, block.end)
            return passage.text[block.start : end]
    return passage.context


def _says_something(text: str) -> bool:
    """A heading, a table's header or a list's mark may be all that stood before the statement."""
    return any(statements(text)) or any(block.kind == "code" for block in markdown.blocks(text))
