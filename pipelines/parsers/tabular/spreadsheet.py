"""Excel and OpenDocument workbooks, through calamine."""

import io
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import COMPOUND_FILE, ZIP, open_archive
from pipelines.parsers.base import UnreadableError, needs_password
from pipelines.parsers.misnamed import read_misnamed
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document
from pipelines.parsers.tabular.grid import grid_blocks
from pipelines.parsers.tabular.records import as_text


def read(data: bytes, limits: ReadLimits) -> Document:
    if not data.startswith((ZIP, COMPOUND_FILE)):
        return read_misnamed(data, limits, otherwise="csv")
    if data.startswith(ZIP) or "EncryptedPackage".encode("utf-16-le") in data:
        open_archive(data, limits)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise needs_password() from None
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    content = [block for name in shown for block in _sheet(_loaded(workbook, name))]
    content += [blocks.Skipped("a hidden sheet was left unread")] * (len(sheets) - len(shown))
    return Document(content, "spreadsheet")


def _loaded(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise UnreadableError("a sheet spans more than 100 million cells; clear any stray far-off cell") from None
        raise


def _sheet(sheet: CalamineSheet) -> Iterator[Block]:
    values = sheet.to_python(preserve_errors=True)
    rows = [list(map(_cell, row)) if row.count("") < len(row) else [] for row in values]
    if not sheet.start or not any(rows):
        return
    top, left = sheet.start
    # A cell merged downwards belongs to each row that it spans, unless it is all that the row has.
    for (first, column), (last, _) in _merged(sheet):
        if top <= first < top + len(rows) and 0 <= column - left < len(rows[first - top]):
            for row in filter(None, rows[first - top + 1 : last - top + 1]):
                row[column - left] = rows[first - top][column - left]
    yield blocks.heading(1, sheet.name)
    yield from grid_blocks(rows)


def _merged(sheet: CalamineSheet) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    try:
        return sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return []


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):  # Excel shows 15 digits; the rest is the noise of binary fractions
        return str(int(value)) if value.is_integer() else f"{Decimal(f'{value:.15g}'):f}"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, CellError) else as_text(str(value))
