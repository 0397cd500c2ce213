"""Writes a document as the text that is indexed: one small dialect of Markdown, so that later steps know only that.

- Blocks are separated by one blank line. A paragraph is one line; a list has one item a line.
- A heading is `#` to `######`, a space and its text.
- A table is `| a | b |` rows with a `| --- | --- |` row after the header. A `|` in a cell is `\\|`.
- Code is fenced with three backticks. A link is `[text](target)`.
- A record is one block of `field: value` lines.
"""

import re
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from pipelines.parsers import wide_tables
from pipelines.parsers.base import Parsed
from pipelines.parsers.normalise import one_line
from pipelines.parsers.structure import marks, patterns, tables
from pipelines.parsers.structure.blocks import Block, Code, Document, Heading, Item, Paragraph, Record, Skipped
from pipelines.parsers.structure.tables import Cell, PlainTable, Row, Table, text_of, texts_of
from pipelines.parsers.structure.writing import Output
from ragtrail.common.text.grids import FORMATS, Entry, Grid, Place
from ragtrail.common.text.markdown import Span

_LOOKS_LIKE_MARKUP = re.compile(r"#{1,6} |```|\|")
_MOST_WARNINGS = 8
_STRUCK = "struck-out text was left out"

_Written = tuple[list[Span], list[Entry]]  # a table's labels and rows


def render(document: Document) -> Parsed:
    writer = _Writer(has_grids=document.format in FORMATS)
    for block in filter(None, document.blocks):
        writer.block(block)
    text, pages = writer.out.finish()
    return Parsed(text, document.format, pages, document.modified, document.url, _warning(writer.skipped), writer.grids)


def _warning(skipped: Counter[str]) -> str | None:
    reasons = [f"{reason} ({count:,} times)" if count > 1 else reason for reason, count in skipped.items()]
    if len(reasons) > _MOST_WARNINGS:
        reasons[_MOST_WARNINGS:] = [f"and {len(reasons) - _MOST_WARNINGS:,} more"]
    return ". ".join(reasons) or None


class _Writer:
    def __init__(self, has_grids: bool) -> None:
        self.out, self.skipped = Output(), Counter[str]()
        self.grids: list[Grid] | None = [] if has_grids else None
        self._heading: Span | None = None
        self._end_of_list = -1

    def block(self, block: Block) -> None:
        if isinstance(block, Heading):
            if text := self._line(block.text):
                self._heading = self.out.write(f"{'#' * block.level} {text}") + block.level + 1, self.out.length
        elif isinstance(block, Paragraph):
            self.out.write("\n".join(filter(None, (_escaped(self._line(line)) for line in block.text.split("\n")))))
        elif isinstance(block, Item):
            self._item(block)
        elif isinstance(block, Code):
            body = re.sub(r"(?m)^([ \t]*)```", r"\1~~~", self._line(block.text))  # an inner fence would end the block
            self.out.write(f"```{block.language}\n{body}\n```")
        elif isinstance(block, Record):
            self._record(block)
        elif isinstance(block, Table):
            self._table(block)
        elif isinstance(block, Skipped):
            self.skipped[block.reason] += 1
        else:
            self.out.new_page()

    def _item(self, item: Item) -> None:
        if text := self._line(item.text):
            marker = "" if item.marker == "-" and patterns.NUMBER.match(text) else item.marker
            separator = "\n" if self._end_of_list == self.out.length else "\n\n"
            self.out.write("  " * item.depth + _escaped(f"{marker} {text}".lstrip()), separator)
            self._end_of_list = self.out.length

    def _record(self, record: Record) -> None:
        cleaned = ((self._line(one_line(name)), self._cell(value)) for name, value in record.fields)
        if not (fields := [(name, cell) for name, cell in cleaned if text_of(cell)]):
            return
        starts, written = list[int](), dict[int, tuple[Span, Place]]()
        for part in wide_tables.parts_of_record(fields):
            for number in part:
                name, cell = fields[number]
                line = _escaped(f"{name}: {text_of(cell)}" if name else text_of(cell))
                starts.append(self.out.write(line, "\n\n" if number == part[0] else "\n"))
                if name:
                    at = self.out.length - len(text_of(cell))
                    written.setdefault(number, ((at - 2 - len(name), at - 2), (at, self.out.length, _exact(cell))))
        if self.grids is not None and written:
            labels, cells = zip(*(written[number] for number in sorted(written)), strict=True)
            self.grids.append(Grid(self._heading, [*labels], [Entry(starts[0], self.out.length, [*cells])]))

    def _table(self, table: Table) -> None:
        plain = tables.plain(replace(table, rows=list(map(self._cells, table.rows))))
        for title in (one_line(table.caption), *plain.titles, *plain.notes):
            self.block(Paragraph(title))
        if not plain.labels:
            return
        parts = wide_tables.parts(plain.labels, [row for _, row in plain.rows])
        written = [self._columns(plain, part, () if number else table.page_starts) for number, part in enumerate(parts)]
        if self.grids is not None and table.holds_records:
            self.grids.append(Grid(self._heading, *(written[0] if len(parts) == 1 else _rejoined(parts, written))))

    def _columns(self, plain: PlainTable, columns: list[int], pages: Sequence[int]) -> _Written:
        header = self._row([plain.labels[column] for column in columns], "\n\n")
        self._row(["---"] * len(columns), "\n")
        is_whole = columns == list(range(len(plain.labels)))
        rows = plain.rows if is_whole else [(index, [row[at] for at in columns]) for index, row in plain.rows]
        return [cell[:2] for cell in header.cells], self._rows(rows, pages)

    def _rows(self, rows: Sequence[tuple[int, Row]], page_starts: Sequence[int]) -> list[Entry]:
        waiting, entries = deque(sorted(page_starts)), []
        for index, row in rows:
            while waiting and waiting[0] <= index:
                waiting.popleft()
                self.out.new_page()
            entries.append(self._row(row, "\n"))
        for _ in waiting:
            self.out.new_page()
        return entries

    def _row(self, row: Row, separator: str) -> Entry:
        texts = texts_of(row)
        if "|" in "".join(texts):
            texts = [text.replace("|", "\\|") for text in texts]
        start = self.out.write(f"| {' | '.join(texts)} |", separator)
        at, places = start + 2, []
        for cell, text in zip(row, texts, strict=True):
            end = at + len(text)
            if isinstance(cell, str):
                places.append((at, end, ""))
            else:
                places.append((at, at + len(cell.text) + cell.text.count("|") if cell.note else end, _exact(cell)))
            at = end + 3
        return Entry(start, self.out.length, places)

    def _cells(self, row: Row) -> Row:
        """Most rows need no change, which one look at the whole row tells."""
        line = f"|{'|'.join(texts_of(row))}|"
        is_trimmed = "| " not in line and " |" not in line and "(Note: " not in line
        is_final = is_trimmed and one_line(line) == line and (line.isascii() or marks.resolved(line) == line)
        return row if is_final else list(map(self._cell, row))

    def _cell(self, cell: Cell | str) -> Cell | str:
        if isinstance(cell, str):
            return self._line(one_line(cell)) if cell else ""
        text, note = self._line(one_line(cell.text)), cell.note and self._line(one_line(cell.note))
        return cell if text == cell.text and not cell.note else cell._replace(text=text, note=note)

    def _line(self, text: str) -> str:
        if text.isascii():
            return text
        if count := marks.count_struck(text):
            self.skipped[_STRUCK] += count
        return marks.resolved(text)


def _rejoined(parts: list[list[int]], written: list[_Written]) -> _Written:
    """The labels and rows of a table that was cut. A repeated column counts where it first stands."""
    first: dict[int, tuple[int, int]] = {}
    for number, part in enumerate(parts):
        for at, column in enumerate(part):
            first.setdefault(column, (number, at))
    places = [first[column] for column in sorted(first)]
    labels, entries = zip(*written, strict=True)
    rows = zip(*entries, strict=True)
    whole = [row[0]._replace(cells=[row[number].cells[at] for number, at in places]) for row in rows]
    return [labels[number][at] for number, at in places], whole


def _escaped(line: str) -> str:
    return f"\\{line}" if _LOOKS_LIKE_MARKUP.match(line) else line


def _exact(cell: Cell | str) -> str:
    value = None if isinstance(cell, str) else cell.value
    return "" if value is None else value.isoformat() if isinstance(value, date) else f"{value:f}"
