"""Tables as documents draw them, and as the plain rows under one header that are indexed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

#: A merged cell longer than this is prose, not a label, and repeating it would multiply the document.
_LONGEST_REPEATED = 500
_LONGEST_REPEATED_ACROSS = 120


class Cell(NamedTuple):
    text: str  # as the document shows it
    value: Decimal | date | None = None  # exactly, where the file stores a number or a date
    rows: int = 1
    columns: int = 1
    note: str = ""
    is_bold: bool = False


#: A plain string is a cell of text that spans nothing.
Row = Sequence[Cell | str]


@dataclass(frozen=True, slots=True)
class Table:
    """A row has a place for each column. What stands in a place that a merged cell covers is ignored."""

    rows: Sequence[Row]
    header_rows: int | None = None  # None where the document does not say; 0 where there is no header
    caption: str = ""
    page_starts: Sequence[int] = ()  # the index of each row that starts a new page
    holds_records: bool = True  # a chart's table only repeats those of its sheet


class PlainTable(NamedTuple):
    titles: list[str]
    labels: list[str]
    notes: list[str]  # on the labels
    rows: list[tuple[int, Row]]  # each with its index in the drawn table


def text_of(cell: Cell | str) -> str:
    return cell if isinstance(cell, str) else cell.text


def texts_of(row: Row) -> list[str]:
    """Each as `noted` gives it, without a call for every cell."""
    return [cell if isinstance(cell, str) else noted(cell) if cell.note else cell.text for cell in row]


def noted(cell: Cell | str) -> str:
    """A note stays with its cell, so that the one is not quoted without the other."""
    return cell if isinstance(cell, str) else f"{cell.text} (Note: {cell.note})" if cell.note else cell.text


def placed(rows: Iterable[Row]) -> list[Row]:
    """Rows for a `Table` from rows that, like HTML's, leave out the places that merged cells cover."""
    result: list[Row] = []
    last_covered: dict[int, int] = {}
    for number, row in enumerate(rows):
        places: list[Cell | str] = []
        for cell in row:
            while last_covered.get(len(places), -1) >= number:
                places.append("")
            down, across = (1, 1) if isinstance(cell, str) else (cell.rows, cell.columns)
            last_covered.update(dict.fromkeys(range(len(places), len(places) + across), number + down - 1))
            places += [cell, *[""] * (across - 1)]
        result.append(places)
    return result


def plain(table: Table) -> PlainTable:
    """Every cell under all its labels, and every row whole, so that each can be understood alone.

    Rows and columns in which no text starts go. The cells' text must be normalised already.
    """
    starts, rows = unmerged(table.rows)
    kept = [index for index, columns in enumerate(starts) if columns]
    used = sorted(set().union(*starts))
    titles = []
    while len(kept) > 1 and _is_band(table.rows[kept[0]], starts[kept[0]], used):
        titles.append(noted(rows[kept.pop(0)][used[0]]))
    count = _header_count(table, kept, starts)
    labels = [_label(text_of(rows[index][column]) for index in kept[:count]) for column in used]
    on_labels = (rows[index][column] for index in kept[:count] for column in starts[index])
    notes = [noted(cell) for cell in on_labels if isinstance(cell, Cell) and cell.note]
    body: list[tuple[int, Row]] = []
    for index in kept[count:]:
        row = rows[index]
        if _is_band(table.rows[index], starts[index], used):
            body.append((index, [row[used[0]], *[""] * (len(used) - 1)]))
        else:
            body.append((index, row if len(used) == len(row) else [row[column] for column in used]))
    return PlainTable(titles, labels, notes, body)


def unmerged(drawn: Sequence[Row]) -> tuple[list[list[int]], list[list[Cell | str]]]:
    """For each row the columns in which a text starts; and the rows, of one width, with merged cells repeated."""
    width = max(map(len, drawn), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in drawn]
    covered: dict[int, set[int]] = {}
    starts, every_column = [], list(range(width))
    for index, row in enumerate(drawn):
        if index not in covered and len(row) == width and all(_unmerged_texts(row)):
            starts.append(every_column)  # as most rows of a long table are
            continue
        hidden, found = covered.setdefault(index, set()), []
        for column, cell in enumerate(row):
            if not text_of(cell) or column in hidden:
                continue
            found.append(column)
            if not isinstance(cell, str) and cell.rows * cell.columns > 1:
                _spread(cell, rows, covered, index, column)
        del covered[index]
        starts.append(found)
    return starts, rows


def _unmerged_texts(row: Row) -> list[str]:
    return [cell if isinstance(cell, str) else cell.text if cell.rows == cell.columns == 1 else "" for cell in row]


def _spread(cell: Cell, rows: list[list[Cell | str]], covered: dict[int, set[int]], top: int, left: int) -> None:
    columns = range(left, min(left + cell.columns, len(rows[top])))
    across = cell if len(cell.text) <= _LONGEST_REPEATED_ACROSS else ""
    for index in range(top, min(top + cell.rows, len(rows))):
        first = cell if index == top or len(cell.text) <= _LONGEST_REPEATED else ""
        rows[index][left : columns.stop] = [first, *[across] * (len(columns) - 1)]
        covered.setdefault(index, set()).update(columns)


def _is_band(row: Row, starts: list[int], used: list[int]) -> bool:
    """One cell across the whole table: a title, a section's name or a remark, and no value of any column."""
    if len(starts) > 1 or len(used) < 2 or starts[0] != used[0]:
        return False
    cell = row[starts[0]]
    return not isinstance(cell, str) and starts[0] + cell.columns > used[-1]


def _header_count(table: Table, kept: list[int], starts: list[list[int]]) -> int:
    """Where the document does not say: the first row, and below a cell over several columns the row that names them."""
    if table.header_rows == 0:
        return 0
    if stated := sum(index < table.header_rows for index in kept) if table.header_rows else 0:
        return stated
    count = 1
    while count < len(kept) - 1 and _divides(table.rows[kept[count - 1]], starts[kept[count]]):
        count += 1
    return count


def _divides(above: Row, starts: list[int]) -> bool:
    """Whether a row has several cells under one of the row above, and none under a cell that is a label by itself."""
    groups, singles = [], set()
    for column, cell in enumerate(above):
        if not isinstance(cell, str) and cell.columns > 1:
            groups.append(range(column, column + cell.columns))
        elif text_of(cell):
            singles.add(column)
    is_divided = any(sum(column in group for column in starts) > 1 for group in groups)
    return is_divided and singles.isdisjoint(starts)


def _label(parts: Iterable[str]) -> str:
    return " / ".join(part for part, _ in groupby(filter(None, parts)))
