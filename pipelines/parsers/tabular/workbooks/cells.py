"""A sheet's values and its look, put together as typed cells."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import product

from python_calamine import CalamineSheet, CellError, MergedCellsNotSupported

from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.tables import Cell, text_of
from pipelines.parsers.tabular.rows import COVERED
from pipelines.parsers.tabular.workbooks import look as looks
from pipelines.parsers.tabular.workbooks import number_formats
from pipelines.parsers.tabular.workbooks.look import Look, Position, Runs, Style


class Cells:
    def __init__(self, sheet: CalamineSheet, look: Look) -> None:
        values = sheet.to_python(preserve_errors=True)
        self.top, self._left = sheet.start or (0, 0)
        self.rows = [list(map(_plain, row)) if row.count("") < len(row) else [] for row in values]
        for (row, column), style, runs in look.cells:
            if self._at((row, column)):
                row, column = row - self.top, column - self._left
                self.rows[row][column] = _styled(self.rows[row][column], style, runs)
        for first, last in look.merged or _merged(sheet):
            self._merge(first, last)
        self.loose_notes = list(self._attach(look.notes))

    def _at(self, position: Position) -> Cell | str:
        row, column = position[0] - self.top, position[1] - self._left
        return self.rows[row][column] if 0 <= row < len(self.rows) and 0 <= column < len(self.rows[row]) else ""

    def _merge(self, first: Position, last: Position) -> None:
        if not text_of(cell := self._at(first)):
            return
        top, left = first[0] - self.top, first[1] - self._left
        rows = self.rows[top : last[0] - self.top + 1]
        columns = range(left, min(last[1] - self._left + 1, len(rows[0])))
        for row, column in product(filter(None, rows), columns):
            row[column] = COVERED if column == left else ""
        for row in rows:
            row += [] if row else [*[""] * left, COVERED]
        rows[0][left] = _typed(cell)._replace(rows=len(rows), columns=len(columns))

    def _attach(self, notes: dict[Position, str]) -> Iterator[Block]:
        """Yields the notes of empty cells."""
        for (row, column), note in sorted(notes.items()):
            if text_of(cell := self._at((row, column))):
                self.rows[row - self.top][column - self._left] = _typed(cell)._replace(note=note)
            elif note:
                yield blocks.paragraph(f"Note in row {row + 1}: {note}")


def _merged(sheet: CalamineSheet) -> list[tuple[Position, Position]]:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _typed(cell: Cell | str) -> Cell:
    return Cell(cell) if isinstance(cell, str) else cell


def _plain(value: object) -> Cell | str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        number = number_formats.exact(value)
        return Cell(f"{number:f}", number)
    if isinstance(value, datetime):
        return Cell(value.isoformat(" ", "seconds").removesuffix(" 00:00:00"))
    if isinstance(value, date):
        return Cell(value.isoformat(), value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return Cell(f"{minutes // 60}:{minutes % 60:02}:{seconds:02}")
    return Cell(value.isoformat()) if isinstance(value, time) else value.value if isinstance(value, CellError) else ""


def _styled(cell: Cell | str, style: Style, runs: Runs | None) -> Cell | str:
    """Dates and times keep their ISO form, which cannot be misread."""
    text, value, font = text_of(cell), None if isinstance(cell, str) else cell.value, style.font
    if isinstance(value, date):
        text = font.marked(text[:7] if number_formats.shows_months_only(style.number_format) else text)
    elif runs and (value is not None or isinstance(cell, str)):
        text = looks.written(runs, font).strip()
    else:
        text = font.marked(text if value is None else number_formats.shown(value, style.number_format))
    if not text or (value is None and not font.is_bold):
        return text
    return Cell(text, None if font.is_struck else value, is_bold=font.is_bold)
