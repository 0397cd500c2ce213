"""A passage as lines of plain text: paragraphs, list items, and table rows with their headers."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ragtrail.common.text import markdown
from ragtrail.common.text.scrubbed import ScrubbedText, derived
from ragtrail.common.text.sentences import sentences
from retrieval.passages import Passage

#: A piece is the second or a later part of a line that is too long to quote.
Kind = Literal["prose", "item", "row", "piece"]

_ITEM = re.compile(r"\s*(?:[-*+•] |\d{1,2}(?:[.)] |、)|[（(][一二三四五六七八九十\da-z]{1,3}[)）])")
_FIELD = re.compile(r"[^:：]{1,40}(?:: |：).*[^?？]")
_TAG = re.compile(r"\{%.*?%\}|\{\{[<%].*?[>%]\}\}|\{[:#][^{}]*\}|(?<=\])\[[a-z][\w -]*\]")
_VARIABLE = re.compile(r"\{\{.*?\}\}")
_CLAUSE_END = re.compile(r"(?<=[;:,] )|(?<=[；：，])")


@dataclass(frozen=True, order=True, slots=True)
class Line:
    place: tuple[str, int, int]  # its document, its passage's start, and its number there
    text: ScrubbedText = field(compare=False)
    kind: Kind = field(compare=False)
    passage: Passage = field(compare=False)
    size: int = field(compare=False)  # as people will see it, with a line break


def plain_lines(text: str, context: str) -> Iterator[tuple[str, Kind]]:
    """A chunk's lines, whole and without markup."""
    text = f"{context}\n{text}" if context else text
    found = (each for block in markdown.blocks(text) for each in _of_block(block.kind, text[block.start : block.end]))
    return ((line, kind) for line, kind in found if re.search(r"\w", line))


def lines(passage: Passage, longest: int) -> list[Line]:
    cut: list[tuple[str, Kind]] = [
        (piece, "piece" if number else kind)
        for line, kind in plain_lines(passage.text, passage.context)
        for number, piece in enumerate([line] if len(passage.display(line)) < longest else _pieces(line, longest // 2))
    ]
    place, sources = (passage.document_id, passage.start), (passage.context, passage.text)
    return [
        Line((*place, number), derived(line, *sources), kind, passage, len(passage.display(line)) + 1)
        for number, (line, kind) in enumerate(cut)
    ]


def _of_block(kind: markdown.Kind, text: str) -> Iterator[tuple[str, Kind]]:
    text = markdown.plain(text if kind == "code" else _VARIABLE.sub("…", _TAG.sub("", text)))
    found = [line.rstrip() for line in text.split("\n") if line.strip()]
    if kind == "table":
        yield from ((row, "row") for row in _rows(found))
    elif kind == "lines" and all(_FIELD.fullmatch(line) and not _ITEM.match(line) for line in found):
        yield "\n".join(found), "row"  # a record
    elif kind != "heading":
        yield from ((line, "item" if kind == "code" or _ITEM.match(line) else "prose") for line in found)


def _rows(found: list[str]) -> Iterator[str]:
    table = [markdown.cell_texts(line) for line in found]
    for row in table[1:] or table:
        names = table[0] if len(table) > 1 and len(table[0]) == len(row) else [""] * len(row)
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, row, strict=True) if cell)


def _pieces(line: str, longest: int) -> Iterator[str]:
    """Its sentences; of one that is too long, the clauses, or else the words that fit."""
    for start, end in sentences(line, 0, len(line)):
        for clause in [line[start:end]] if end - start <= longest else _CLAUSE_END.split(line[start:end]):
            yield from textwrap.wrap(clause, longest, break_on_hyphens=False, replace_whitespace=False)
