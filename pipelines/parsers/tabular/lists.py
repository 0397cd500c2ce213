"""A CSV file or a workbook as plain lines of cells, for commands that take a list."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import COMPOUND_FILE, ZIP
from pipelines.parsers.base import UnreadableError, missing_extra
from pipelines.parsers.structure import marks
from pipelines.parsers.structure.tables import Cell, Row, text_of, unmerged
from pipelines.parsers.tabular import delimited
from pipelines.parsers.tabular.grid import remarks_index

_LARGEST_EXACT = 10**15


class Line(NamedTuple):
    number: int
    cells: list[str]


def sheets(data: bytes) -> list[list[Line]]:
    """Without blank lines, struck text and the remarks under a table. Merged cells are repeated."""
    if not data.startswith((ZIP, COMPOUND_FILE)):
        return [list(_lines(delimited.numbered_rows(data)))] if data else []
    try:
        from pipelines.parsers.tabular.workbooks import spreadsheet

        return [list(_lines(rows)) for rows in spreadsheet.numbered_rows(data, ReadLimits())]
    except ImportError:
        raise missing_extra("office") from None
    except UnreadableError:
        raise
    except Exception:  # whatever the libraries make of a damaged file
        raise UnreadableError("damaged, or no workbook; open it and save it again") from None


def _lines(numbered: Sequence[tuple[int, Row]]) -> Iterator[Line]:
    rows = [row if any(row) else [] for _, row in numbered]
    starts, whole = unmerged(rows[: remarks_index(rows)])
    for (number, own), columns, row in zip(numbered, starts, whole, strict=False):
        if any(_text(own[column]) for column in columns):
            yield Line(number, list(map(_text, row[: len(own)])))


def _text(cell: Cell | str) -> str:
    """A number of more digits than a sheet keeps is written as one writes it to CSV, which shows that it is rounded."""
    if isinstance(cell, Cell) and isinstance(cell.value, Decimal) and abs(cell.value) >= _LARGEST_EXACT:
        return f"{cell.value:.5E}"
    return marks.resolved(text_of(cell))
