"""Cutting a document into chunks that follow its structure.

Filling chunks from the top would let one inserted sentence move every later boundary. Instead, a section that is too
long is cut at its strongest boundary, and so on in each half. A boundary's strength comes from its kind and from a hash
of the words after it, so it depends on nearby text only.
"""

import re
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice

from ragtrail.common.text import markdown
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.markdown import Block, Span
from ragtrail.common.text.sentences import sentences

#: Raise this when the same text would give other chunks or terms: the next sync then builds a new index.
VERSION = 4

CountTokens = Callable[[Sequence[str]], list[int]]

_GLUED, _WORD, _SENTENCE, _LINE, _BLOCK = range(5)
_LONGEST_HEADING, _LONGEST_CONTEXT = 200, 2000
_FRAGMENT = re.compile(rf"{PLACEHOLDER.pattern}|[^\s<，、；]{{1,12}}[，、；]?|\S")


@dataclass(frozen=True, slots=True)
class Chunk:
    start: int
    end: int
    heading: str
    context: str  # the header of the table that the chunk starts in the middle of
    page: int | None


@dataclass(frozen=True, slots=True)
class _Piece:
    start: int
    end: int
    boundary: int  # the kind of boundary before it
    tokens: int
    context: str = ""


class Chunker:
    """Aims at `target` tokens, but cuts a paragraph or row only to stay within twice that. No chunk passes `limit`."""

    def __init__(self, count: CountTokens, target: int, limit: int) -> None:
        self._count, self._target, self._limit = count, target, limit

    def chunks(self, text: str, pages: Sequence[int] = ()) -> Iterator[Chunk]:
        sections = list(_sections(text))
        above = [
            [heading, *(_header(text, each) for each in blocks if each.kind == "table")] for heading, blocks in sections
        ]
        counts = iter(self._count(list(chain.from_iterable(above))))
        wholes = self._measure(
            text, [(each.start, each.end) for _, blocks in sections for each in blocks], _BLOCK, _BLOCK
        )
        for (heading, blocks), lines in zip(sections, above, strict=True):
            around = list(islice(counts, len(lines)))
            room = self._limit - 8 - min(around[0] + max(around[1:], default=0), self._limit // 2)
            most = min(2 * self._target, room)
            pieces = list(self._pieces(text, blocks, wholes, most))
            for first, last in _pack(text, pieces, min(self._target, most), most):
                page = bisect_right(pages, first.start) if pages else None
                yield Chunk(first.start, last.end, heading, first.context, page and max(page, 1))

    def _pieces(self, text: str, blocks: Sequence[Block], wholes: Iterator[_Piece], most: int) -> Iterator[_Piece]:
        """`wholes` goes on with each block as one piece."""
        for block, previous, whole in zip(blocks, [None, *blocks], wholes, strict=False):
            boundary = _GLUED if previous and previous.kind == "heading" else _BLOCK
            if whole.tokens <= (most if block.kind == "paragraph" else min(self._target, most)):
                yield replace(whole, boundary=boundary)
                continue
            header = _header(text, block) if block.kind == "table" else ""
            for line in self._measure(text, list(markdown.lines(text, block.start, block.end)), boundary, _LINE):
                if header and block.start < line.start <= block.start + len(header) + 1:
                    line = replace(line, boundary=_GLUED)
                for piece in self._split_line(text, line, most):
                    yield replace(piece, context=header[:_LONGEST_CONTEXT]) if line.start > block.start else piece

    def _split_line(self, text: str, line: _Piece, most: int) -> Iterator[_Piece]:
        if line.tokens <= most:
            yield line
            return
        spans = list(sentences(text, line.start, line.end))
        for sentence in self._measure(text, spans, line.boundary, _SENTENCE):
            if sentence.tokens <= most:
                yield sentence
            else:
                spans = [match.span() for match in _FRAGMENT.finditer(text, sentence.start, sentence.end)]
                yield from self._measure(text, spans, sentence.boundary, _WORD)

    def _measure(self, text: str, spans: Sequence[Span], first: int, others: int) -> Iterator[_Piece]:
        for offset in range(0, len(spans), 1000):
            group = spans[offset : offset + 1000]
            # No token is this long, so tokenising a huge block only to split it would be wasted.
            texts = [text[start:end] if end - start < 50 * self._limit else "" for start, end in group]
            for index, ((start, end), tokens) in enumerate(zip(group, self._count(texts), strict=True), offset):
                yield _Piece(start, end, others if index else first, tokens + 1 if tokens else end - start)


def _sections(text: str) -> Iterator[tuple[str, list[Block]]]:
    """Each run of blocks under one heading path. A heading with only subheadings below it joins the first of them."""
    path: dict[int, str] = {}
    section: list[Block] = []
    for block in markdown.blocks(text):
        if block.kind == "heading":
            marks, _, title = text[block.start : block.end].partition(" ")
            if section and (section[-1].kind != "heading" or len(marks) <= max(path)):
                yield _joined(path), section
                section = []
            path = {level: each for level, each in path.items() if level < len(marks)} | {len(marks): title}
        section.append(block)
    if section:
        yield _joined(path), section


def _joined(path: dict[int, str]) -> str:
    titles = [markdown.plain(title) for title in path.values()]
    while len(titles) > 1 and sum(map(len, titles)) > _LONGEST_HEADING:
        del titles[0]
    return " > ".join(titles)[: 2 * _LONGEST_HEADING]


def _header(text: str, table: Block) -> str:
    """The header row and the rule below it."""
    match = re.compile(r".*\n\|[ |:-]*-[ |:-]*(?=\n)").match(text, table.start, table.end)
    return match[0] if match else ""


def _pack(text: str, pieces: Sequence[_Piece], target: int, most: int) -> Iterator[tuple[_Piece, _Piece]]:
    totals = [0, *accumulate(piece.tokens for piece in pieces)]
    strength = [
        piece.boundary << 32 | zlib.crc32(text[piece.start : min(piece.end, piece.start + 24)].encode())
        for piece in pieces
    ]
    least = target // 3
    ranges = [(0, len(pieces))]
    while ranges:
        low, high = ranges.pop()
        size = totals[high] - totals[low]
        # Neither half may be a scrap, nor so small a share that cutting takes quadratic time.
        margin = max(least, size // 64)
        cuts = range(bisect_right(totals, totals[low] + margin - 1), bisect_right(totals, totals[high] - margin))
        if size > most:
            cuts = cuts or range(low + 1, high)
        if size <= target or not cuts or (size <= most and max(strength[cuts.start : cuts.stop]) >> 32 < _LINE):
            yield pieces[low], pieces[high - 1]
            continue
        best = max(strength[cuts.start : cuts.stop])
        middle = (totals[low] + totals[high]) / 2
        cut = min((each for each in cuts if strength[each] == best), key=lambda each: abs(totals[each] - middle))
        ranges += [(cut, high), (low, cut)]
