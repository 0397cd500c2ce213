"""What a row of a sheet holds."""

import re

from pipelines.parsers.structure.tables import Cell, Row, text_of

#: Stands below a cell that is merged downwards, so that the place counts as filled.
COVERED = Cell("")

_NUMERIC = re.compile(r"[-+(]?[$€£¥]? ?\d[\d.,:/ -]*[%)€]?")
_YEAR = re.compile(r"(?:19|20)\d\d")


def filled(row: Row) -> int:
    return len(row) - row.count("")


def starts(row: Row) -> list[int]:
    """The columns in which a text starts."""
    return [column for column, cell in enumerate(row) if text_of(cell)]


def is_figure(cell: Cell | str) -> bool:
    return (isinstance(cell, Cell) and cell.value is not None) or bool(_NUMERIC.fullmatch(text_of(cell)))


def numeric_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if is_figure(cell)]


def figures(row: Row) -> list[int]:
    """The columns with numbers, unless those are several years, which label columns as words do."""
    columns = numeric_columns(row)
    return [] if len(columns) > 1 and all(_YEAR.fullmatch(text_of(row[each])) for each in columns) else columns


def is_bold(row: Row) -> bool:
    return all(isinstance(cell, Cell) and cell.is_bold for cell in row if text_of(cell))
