"""Writes a document as the text that is indexed: one small dialect of Markdown, so that later steps know only that.

- Blocks are separated by one blank line. A paragraph is one line; a list has one item a line.
- A heading is `#` to `######`, a space and its text.
- A table is `| a | b |` rows with a `| --- | --- |` row after the header. A `|` in a cell is `\\|`.
- Code is fenced with three backticks. A link is `[text](target)`.
- A record is one block of `field: value` lines.
"""

import re
from collections import Counter, deque
from dataclasses import replace

from pipelines.parsers.base import Parsed
from pipelines.parsers.normalise import one_line
from pipelines.parsers.structure import marks, patterns, tables
from pipelines.parsers.structure.blocks import Block, Code, Document, Heading, Item, Paragraph, Record, Skipped
from pipelines.parsers.structure.tables import Cell, Table, text_of

_LOOKS_LIKE_MARKUP = re.compile(r"#{1,6} |```|\|")
_MOST_WARNINGS = 8
_STRUCK = "struck-out text was left out"


def render(document: Document) -> Parsed:
    writer = _Writer()
    for block in filter(None, document.blocks):
        writer.block(block)
    text, pages = writer.finish()
    return Parsed(text, document.format, pages, document.modified, document.url, _warning(writer.skipped))


def _warning(skipped: Counter[str]) -> str | None:
    reasons = [f"{reason} ({count:,} times)" if count > 1 else reason for reason, count in skipped.items()]
    if len(reasons) > _MOST_WARNINGS:
        reasons[_MOST_WARNINGS:] = [f"and {len(reasons) - _MOST_WARNINGS:,} more"]
    return ". ".join(reasons) or None


class _Writer:
    def __init__(self) -> None:
        self.skipped = Counter[str]()
        self._parts: list[str] = []
        self._length = 0
        self._pages: list[int] = []
        self._breaks = 0  # pages that start with the next text
        self._in_list = False

    def block(self, block: Block) -> None:
        if isinstance(block, Heading):
            self._prefixed("#" * block.level, block.text)
        elif isinstance(block, Paragraph):
            self._write("\n".join(filter(None, (_escaped(self._line(line)) for line in block.text.split("\n")))))
        elif isinstance(block, Item):
            self._item(block)
        elif isinstance(block, Code):
            body = re.sub(r"(?m)^([ \t]*)```", r"\1~~~", self._line(block.text))  # an inner fence would end the block
            self._write(f"```{block.language}\n{body}\n```")
        elif isinstance(block, Record):
            self._record(block)
        elif isinstance(block, Table):
            self._table(block)
        elif isinstance(block, Skipped):
            self.skipped[block.reason] += 1
        else:
            self._breaks += 1

    def finish(self) -> tuple[str, tuple[int, ...]]:
        return "".join(self._parts), (*self._pages, *[self._length] * self._breaks)

    def _prefixed(self, prefix: str, text: str) -> None:
        if text := self._line(text):
            self._write(f"{prefix} {text}")

    def _item(self, item: Item) -> None:
        if text := self._line(item.text):
            marker = "" if item.marker == "-" and patterns.NUMBER.match(text) else item.marker
            self._write("  " * item.depth + _escaped(f"{marker} {text}".lstrip()), "\n" if self._in_list else "\n\n")
            self._in_list = True

    def _record(self, record: Record) -> None:
        fields = (f"{name}: {text_of(value)}" if name else text_of(value) for name, value in record.fields)
        self.block(Paragraph("\n".join(map(one_line, fields))))

    def _table(self, table: Table) -> None:
        titles, labels, rows = tables.plain(replace(table, rows=[list(map(self._cell, row)) for row in table.rows]))
        for title in (one_line(table.caption), *titles):
            self.block(Paragraph(title))
        if labels:
            self._write(f"{_row(labels)}\n{_row(['---'] * len(labels))}")
        page_starts = deque(sorted(table.page_starts))
        for index, row in rows:
            while page_starts and page_starts[0] <= index:
                page_starts.popleft()
                self._breaks += 1
            self._write(_row(row), "\n")
        self._breaks += len(page_starts)

    def _cell(self, cell: Cell | str) -> Cell | str:
        if isinstance(cell, str):
            return self._line(one_line(cell)) if cell else ""
        text = self._line(one_line(cell.text))
        return cell if text == cell.text else cell._replace(text=text)

    def _line(self, text: str) -> str:
        if text.isascii():
            return text
        if count := marks.count_struck(text):
            self.skipped[_STRUCK] += count
        return marks.resolved(text)

    def _write(self, text: str, separator: str = "\n\n") -> None:
        if not text:
            return
        self._in_list = False
        for number, piece in enumerate(text.split(marks.NEW_PAGE)):
            lead = separator if self._length and not number else ""
            self._pages += [self._length + len(lead)] * (self._breaks + bool(number))
            self._parts += [lead, piece]
            self._length += len(lead) + len(piece)
            self._breaks = 0


def _escaped(line: str) -> str:
    return f"\\{line}" if _LOOKS_LIKE_MARKUP.match(line) else line


def _row(cells: tables.Row) -> str:
    return "| " + " | ".join(text_of(cell).replace("|", "\\|") for cell in cells) + " |"
