"""Tables whose cells hold blocks of their own: paragraphs, lists, notes, other tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile

from pipelines.parsers.structure import blocks, marks, tables
from pipelines.parsers.structure.blocks import Block, Item, Paragraph, Skipped
from pipelines.parsers.structure.forms import aligned, form_sections, opens_with_a_value
from pipelines.parsers.structure.notes import is_note
from pipelines.parsers.structure.tables import Cell, Row, Table, text_of

_WIDEST_SPAN = 200
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)\n(?=\d)")  # 100 over 200 must not read as 100 200
_LONGEST_IN_A_CELL = 400  # of an inner table; a longer one follows the outer table


@dataclass(slots=True)
class Content:
    """What one cell holds."""

    blocks: list[Block] = field(default_factory=list)
    rows: int = 1
    columns: int = 1
    is_header: bool = False  # the document says so
    is_emphasised: bool = False  # it looks like a label
    continues: bool = False  # it is the lower part of the cell above

    @property
    def is_filled(self) -> bool:
        return any(isinstance(block, Table) or blocks.words(block).strip() for block in self.blocks)

    @property
    def has_table(self) -> bool:
        return any(isinstance(block, Table) for block in self.blocks)


def table_blocks(drawn: Sequence[Sequence[Content]]) -> list[Block]:
    """As in HTML, a row leaves out the places that merged cells cover, unless it has cells that `continue`."""
    rows = list(_merged(drawn))
    if _is_frame(rows):
        return [block for row in rows for cell in row for block in cell.blocks]
    after: list[Block] = []
    grid = aligned(tables.placed([_cell(cell, row[0], after) for cell in row] for row in rows))
    if sections := form_sections(grid):
        return [*_form(sections, rows), *after]
    top = next((index for index, row in enumerate(grid) if any(map(text_of, row[1:]))), 0)
    top = top if all(_rows(row[0]) == 1 for row in grid[:top] if row) else 0
    titles = [blocks.paragraph(" ".join(map(text_of, row))) for row in grid[:top]]
    header_rows = _header_rows(rows[top:])
    return [*titles, *(Table(part, header_rows) for part in _side_by_side(grid[top:])), *after]


def _merged(drawn: Sequence[Sequence[Content]]) -> Iterator[list[Content]]:
    above: dict[int, Content] = {}
    for row in drawn:
        kept, here, column = [], {}, 0
        for cell in row:
            cell.columns = min(max(cell.columns, 1), _WIDEST_SPAN)
            origin = above.get(column) if cell.continues else None
            if origin and origin.columns == cell.columns:
                origin.rows += 1
                origin.blocks += cell.blocks
                here[column] = origin
            else:
                kept.append(here.setdefault(column, cell))
            column += cell.columns
        above = here
        yield kept


def _is_frame(rows: list[list[Content]]) -> bool:
    """A box around paragraphs, or a grid that only arranges other tables."""
    filled = [[cell for cell in row if cell.is_filled] for row in rows]
    wide = [row for row in filled if len(row) > 1]
    if any(cell.has_table for row in filled for cell in row):
        return len(wide) < 2 or wide[0][0].has_table or all(any(cell.has_table for cell in row) for row in wide)
    return not wide


def _cell(cell: Content, first: Content, after: list[Block]) -> Cell:
    parts = []
    for block in filter(None, cell.blocks):
        text = _in_a_line(block) if isinstance(block, Table) else blocks.words(block)
        if isinstance(block, Skipped) or is_note(block):
            after.append(block)
        elif isinstance(block, Table) and len(text) > _LONGEST_IN_A_CELL:
            label = next((blocks.words(each) for each in first.blocks if isinstance(each, Paragraph) and each), "")
            after += [blocks.paragraph(label), block]
        else:
            parts.append(text if not isinstance(block, Item) or marks.resolved(block.text) else block.text)
    return Cell(_BETWEEN_NUMBERS.sub("; ", "\n".join(parts)).replace("\n", " "), rows=cell.rows, columns=cell.columns)


def _in_a_line(table: Table) -> str:
    plain = tables.plain(table)
    titles, labels, rows = plain.titles, plain.labels, plain.rows
    lines = [
        ", ".join(
            f"{label}: {text_of(cell)}" if label else text_of(cell)
            for label, cell in zip(labels, row, strict=True)
            if text_of(cell)
        )
        for _, row in rows
    ]
    return "; ".join([*titles, *(lines or [", ".join(labels)])])


def _header_rows(rows: list[list[Content]]) -> int | None:
    stated = len(list(takewhile(lambda row: row and all(c.is_header or not c.is_filled for c in row), rows)))
    if 0 < stated < len(rows):
        return stated if stated > 1 else None
    return 0 if _has_labels_beside_values(rows) else None


def _form(sections: list[tuple[int, list[Row]]], rows: list[list[Content]]) -> Iterator[Table]:
    for has_header, same in groupby(sections, lambda section: _heads(rows[section[0]], section[1])):
        parts = [part for _, part in same]
        yield from map(Table, parts) if has_header else [Table([row for part in parts for row in part], header_rows=0)]


def _heads(first: list[Content], section: list[Row]) -> bool:
    """Whether a part of a form is a list under a header, and not labels with their values beside them."""
    if len(section) < 2 or len(section[0]) < 2 or not all(map(text_of, section[0])):
        return False
    has_digit = [any(map(str.isdigit, text_of(row[0]))) for row in section]
    return all(map(_is_label, first)) or (has_digit[1] and not has_digit[0])


def _has_labels_beside_values(rows: list[list[Content]]) -> bool:
    """In a form the first row is no header: "Name | Ana" must not make Ana the label of all below."""
    first, *others = [row for row in rows if sum(cell.is_filled for cell in row) > 1] or [[]]
    if len(first) < 2 or any(map(_is_label, first[1::2])):
        return False
    if all(map(_is_label, first[::2])) and all(_is_label(row[0]) for row in others):
        return True
    return len(first) == 2 and opens_with_a_value([texts for row in rows if any(texts := list(map(_text, row)))])


def _text(cell: Content) -> str:
    return "".join(map(blocks.words, cell.blocks)).strip()


def _is_label(cell: Content) -> bool:
    text = _text(cell)
    return bool(text) and (cell.is_header or cell.is_emphasised or text.endswith((":", "：")))


def _side_by_side(grid: list[Row]) -> list[list[Row]]:
    """An empty column parts two tables if the rows have names again after it. Otherwise it is only spacing."""
    used = {
        column + offset
        for row in grid
        for column, cell in enumerate(row)
        for offset in range(_columns(cell) if text_of(cell) else 0)
    }
    cuts = [0]
    for column in sorted(used):
        is_apart = column - 1 not in used and {column - 3, column - 2, column + 1} <= used
        names = [text_of(row[column]) for row in grid[1:] if is_apart and column < len(row) and text_of(row[column])]
        if names and all(re.search(r"[^\W\d]{2}", name) for name in names):
            cuts.append(column)
    return [[row[start:end] for row in grid] for start, end in pairwise([*cuts, None])]


def _rows(cell: Cell | str) -> int:
    return 1 if isinstance(cell, str) else cell.rows


def _columns(cell: Cell | str) -> int:
    return 1 if isinstance(cell, str) else cell.columns
