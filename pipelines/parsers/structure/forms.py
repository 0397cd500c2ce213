"""Tables whose rows do not share their columns: forms, and tables that were drawn a little askew."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from pipelines.parsers.structure.tables import Cell, Row

_Crossed = list[dict[int, Cell]]  # for each row, the cells that it runs through, by their first columns
# An amount, a date, a code or an address. A year, a quarter or a rank may well head a column.
_VALUE = re.compile(
    r"(?!(?:19|20)\d\d(?:[-–/](?:\d\d|\d{4}))?(?![\d./-]|年\d+月\d)|\d(?:st|nd|rd|th|[QH]|月|季)(?!\d))[-+$€£¥]? ?\d.*"
    r"|[A-Z]{1,5}[-/]?(?!(?:19|20)\d\d$)\d{3}[\w/-]*|\S+@\S+|https?://\S+"
)


def opens_with_a_value(rows: Sequence[Sequence[str]]) -> bool:
    """Whether two columns are labels with their values from the first row on, as in "Weight | 12 kg"."""
    if len(rows) < 2 or len(rows[0]) != 2 or any(len(row) > 2 for row in rows):
        return False
    labels = [row[0] for row in rows if row]
    return bool(_VALUE.fullmatch(rows[0][1])) and all(label and not _VALUE.fullmatch(label) for label in labels)


def aligned(grid: list[Row]) -> list[Row]:
    """Where all rows have as many cells as one another, and those overlap, spans only make up for uneven edges."""
    crossed = _crossed(grid)
    if not _is_uneven(crossed, by=1) or len({len(row) for row in crossed}) > 1 or len(crossed[0]) < 2:
        return grid
    for place in zip(*(row.items() for row in crossed), strict=True):
        if max(start for start, _ in place) >= min(start + cell.columns for start, cell in place):
            return grid
    return [[cell._replace(columns=1) for cell in row.values()] for row in crossed]


def form_sections(grid: list[Row]) -> list[tuple[int, list[Row]]]:
    """A form's runs of rows that do share their columns, each with its first row's index. Nothing for other tables."""
    crossed = _crossed(grid)
    layouts = Counter(tuple(row) for row in crossed if len(row) > 1)
    if not _is_uneven(crossed, by=2) or not layouts or max(layouts.values()) > layouts.total() / 2:
        return []
    runs = (list(run) for _, run in groupby(range(len(crossed)), key=lambda index: tuple(crossed[index])))
    return [(run[0], [[cell.text for cell in crossed[index].values()] for index in run]) for run in runs]


def _is_uneven(crossed: _Crossed, by: int) -> bool:
    """In a regular table some row has a cell at every edge, however its header is merged."""
    return len(set[int]().union(*crossed)) >= max(map(len, crossed)) + by


def _crossed(grid: list[Row]) -> _Crossed:
    crossed: _Crossed = [{} for _ in grid]
    for index, row in enumerate(grid):
        for column, cell in enumerate(row):
            if isinstance(cell, Cell):
                for below in range(index, min(index + cell.rows, len(grid))):
                    crossed[below][column] = cell
    return [dict(sorted(row.items())) for row in crossed]
