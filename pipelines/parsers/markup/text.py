"""Plain text, where only the lengths of lines tell a wrapped paragraph from an address or a list."""

import re
from collections.abc import Iterator
from contextlib import suppress

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.decoding import decode
from pipelines.parsers.normalise import UNSPACED, characters, join, width
from pipelines.parsers.structure import blocks, patterns
from pipelines.parsers.structure.blocks import Block, Document

_NARROWEST_WRAP = 36
_WIDEST_WRAP = 135
_RULE = re.compile(r"([-=~*_^#])\1{2,}")
_HEADING = re.compile(r"(#{1,6}) +(\S.{0,100})")
_CHINESE_HEADING = re.compile(r"(?:第[\d一二三四五六七八九十百]+[章节] ?|[一二三四五六七八九十]+、)[^，。；：]{1,25}")
_FIRST_WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}]+")
_QUOTE = re.compile(r"(?:> ?)+")


def read(data: bytes, limits: ReadLimits) -> Document:
    return Document(list(text_blocks(decode(data))), "text")


def read_untyped(data: bytes, limits: ReadLimits) -> Document:
    """A name with no extension: a row of a SQL source, or a file such as README."""
    if data.startswith(b"{"):
        from pipelines.parsers.tabular import records

        with suppress(UnreadableError):
            return records.read_row(data)
    if b"\0\0" in data[:1000] or data.startswith(b"%PDF-"):
        raise UnreadableError("has no extension and is not text; add the extension of its type, or exclude it")
    return read(data, limits)


def text_blocks(text: str) -> Iterator[Block]:
    run: list[str] = []
    for raw in [*characters(text).splitlines(), ""]:
        line = raw.strip()
        if quote := _QUOTE.match(line):
            line = line if line[quote.end() : quote.end() + 1].isdigit() else line[quote.end() :]
        if line and not _RULE.fullmatch(line):
            run.append(line)
            continue
        if line and len(run) == 1 and abs(width(run[0]) - len(line)) <= 4:  # underlined
            yield blocks.heading(1 if line[0] == "=" else 2, run[0])
        elif run:
            yield from _run_blocks(_unwrapped(run))
        run = []


def _unwrapped(run: list[str]) -> list[str]:
    margin = max((size for size in map(width, run) if size <= _WIDEST_WRAP), default=0)
    groups = [[run[0]]]
    for line in run[1:]:
        if _continues(groups[-1][-1], line, margin):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [join(group) for group in groups]


def _continues(before: str, line: str, margin: int) -> bool:
    if _HEADING.fullmatch(before) or _HEADING.fullmatch(line) or "\t" in before or line.startswith("|"):
        return False
    if patterns.BULLET.match(line) or patterns.NUMBER.match(line) or _CHINESE_HEADING.match(line):
        return patterns.repeats_number(before, line)
    if patterns.FIELD.match(line) and (patterns.FIELD.match(before) or patterns.SENTENCE_END.search(before[-5:])):
        return False
    if before[-1] in ",，、" or (line[0].islower() and before[-1].isalpha() and width(before) >= _NARROWEST_WRAP):
        return width(before) >= _NARROWEST_WRAP / 2
    word = _FIRST_WORD.match(line)
    needed = width(before) + 1 + width(word[0] if word else "")
    share = 0.95 if patterns.SENTENCE_END.search(before[-5:]) else 0.8
    is_full = margin >= _NARROWEST_WRAP and needed > margin * share and width(before) <= margin
    return is_full and before[-1] not in "。！？：:"


def _run_blocks(run: list[str]) -> Iterator[Block]:
    together: list[str] = []
    for line in run:
        if block := _marked(line):
            yield from (blocks.lines(together), block)
            together = []
            continue
        together.append(line)
        if patterns.SENTENCE_END.search(line[-5:]) and not patterns.FIELD.match(line):
            yield blocks.lines(together)
            together = []
    yield blocks.lines(together)


def _marked(line: str) -> Block | None:
    if match := _HEADING.fullmatch(line):
        return blocks.heading(len(match[1]), match[2])
    if _CHINESE_HEADING.fullmatch(line):
        return blocks.heading(2, line)
    if match := patterns.BULLET.match(line):
        return blocks.item(line[match.end() :])
    return blocks.item(line) if patterns.NUMBER.match(line) else None
