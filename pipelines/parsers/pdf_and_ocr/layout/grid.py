"""A table as it stands on pages, and as a block of the document."""

import re
from dataclasses import dataclass, field

from pipelines.parsers.structure import blocks, marks, patterns
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.forms import opens_with_a_value
from pipelines.parsers.structure.tables import Cell, Table

Band = tuple[float, float]  # from left to right

_NUMBER = re.compile(r"[^\w]*\d[\d\W]*")
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?")
_MOST_HEADER_ROWS = 4
_LONGEST_FORM = 50


@dataclass(slots=True)
class Entry:
    text: str
    column: int
    columns: int = 1
    rows: int = 1
    bold: bool = False
    centred_on: range = range(0)  # the rows that a label may stand for, counted from its own


@dataclass(slots=True, eq=False)
class Grid:
    rows: list[list[Entry]]  # the cells with text that start in each, from left to right
    bands: list[Band]
    bottom: float
    is_ruled: bool = False
    page_starts: list[int] = field(default_factory=list)


def is_value(text: str) -> bool:
    """A number that is unlikely to be the label of a column."""
    text = marks.on_the_line(text)
    return bool(_NUMBER.fullmatch(text)) and not _YEAR.fullmatch(text)


def header_rows(rows: list[list[Entry]]) -> int:
    if _has_labels_at_the_side(rows[:_LONGEST_FORM]):
        return 0
    count = 1
    while count < min(len(rows) - 1, _MOST_HEADER_ROWS) and _extends_header(rows, count):
        count += 1
    return count


def _has_labels_at_the_side(rows: list[list[Entry]]) -> bool:
    """As in a form, whose first row is a label and its value like all the others."""
    if len(rows) < 2 or len(rows[0]) < 2 or rows[0][0].column or rows[0][1].bold:
        return False
    if all(any(patterns.FIELD.match(cell.text) for cell in row) for row in rows[:2]):
        return True
    if rows[0][0].bold:
        return all(row[0].bold for row in rows if row)
    if all(len(row) <= 2 for row in rows):
        if opens_with_a_value([[cell.text for cell in row] for row in rows]):
            return True
        values = sum(is_value(row[-1].text) for row in rows if row)
        return is_value(rows[0][1].text) or (0 < values * 2 <= len(rows) - 1 and len(rows) > 3)
    labels = [cell.text for row in rows for cell in row[::2]]
    if any(len(row) % 2 for row in rows) or len(rows[0]) < 4 or any(map(_DIGIT.search, labels)):
        return False
    # Pairs side by side: no label comes twice, and what stands under each other is not of one kind.
    kinds = [[bool(_DIGIT.search(row[at].text)) for row in rows[1:] if at < len(row)] for at in (1, 3)]
    is_mixed = any(0 < sum(column) * 2 <= len(column) for column in kinds)
    return len(set(labels)) == len(labels) and (is_mixed or any(is_value(cell.text) for cell in rows[0]))


def _extends_header(rows: list[list[Entry]], index: int) -> bool:
    row, above = rows[index], rows[index - 1]
    if not row:
        return False
    is_grouped = any(sum(0 <= cell.column - one.column < one.columns for cell in row) > 1 for one in above)
    has_values = any(is_value(cell.text) for cell in row)
    is_open = any(number + cell.rows > index for number in range(index) for cell in rows[number])
    if is_grouped and (is_open or row[0].column or (above[0].column and index == 1)):
        return True
    if has_values or len(row) < 2 - row[0].column:
        return False
    is_bold = all(cell.bold for cell in above + row) and not all(cell.bold for cell in rows[index + 1])
    valued = {cell.column for cell in rows[index + 1] if is_value(cell.text)}
    heads_values = any(cell.column in valued for cell in row) and not any(is_value(cell.text) for cell in above)
    return is_bold or (heads_values and bool(is_grouped or row[0].column or not above or above[0].column))


def as_block(grid: Grid) -> Block:
    """Labels with their values, as on a form, are fields and not a table with a header."""
    texts = [cell.text for row in grid.rows for cell in row]
    fields = re.sub(r"(?<=[:：])\n", " ", "\n".join(texts)).split("\n")
    is_form = sum(bool(patterns.FIELD.match(line)) for line in fields) * 2 > len(fields)
    if (is_form or len(grid.rows) == 1) and not grid.page_starts:
        return blocks.lines(fields if is_form else [" ".join(texts)])
    rows: list[list[Cell | str]] = [[""] * len(grid.bands) for _ in grid.rows]
    for places, row in zip(rows, grid.rows, strict=True):
        for cell in row:
            places[cell.column] = Cell(cell.text, None, cell.rows, cell.columns)
    return Table(rows, header_rows(grid.rows), page_starts=tuple(grid.page_starts))
