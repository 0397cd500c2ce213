"""The look of the sheets in an XLS file, through xlrd."""

import io
import re
from collections.abc import Iterator
from typing import Any

import xlrd

from pipelines.parsers.structure.blocks import Skipped
from pipelines.parsers.tabular.workbooks import look
from pipelines.parsers.tabular.workbooks.look import PLAIN, Font, Look, Looks, Position, Runs, Style
from pipelines.parsers.tabular.workbooks.number_formats import BUILT_IN

_OBJECT = re.compile(rb"\x5d\x00..\x15\x00\x12\x00(.)\x00", re.S)
_NOTE, _FILTER_BUTTON = 0x19, 0x14  # [MS-XLS] FtCmo.ot


def xls_looks(data: bytes) -> Looks:
    try:
        return _XlsLooks(data)
    except Exception:  # xlrd is stricter than calamine about what other programs export
        return lambda name: Look(drawings=[Skipped("a sheet was read without its formatting and notes")])


class _XlsLooks:
    def __init__(self, data: bytes) -> None:
        self._book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
        self._fonts = [
            Font(font.weight >= 700, bool(font.struck_out), font.escapement) for font in self._book.font_list
        ]
        self._styles = [Style(self._code(each.format_key), self._font(each.font_index)) for each in self._book.xf_list]
        self._unread = [Skipped("text boxes, charts and pictures were left unread; save it as XLSX")]
        self._unread *= _has_drawings(data)

    def __call__(self, name: str) -> Look:
        unread, self._unread = self._unread, []
        if name not in self._book.sheet_names():
            return Look(drawings=unread)
        sheet = self._book.sheet_by_name(name)
        notes = {
            place: look.note(self._runs(note.text, note.rich_text_runlist), note.author)
            for place, note in sheet.cell_note_map.items()
        }
        return Look(self._cells(sheet), notes, drawings=unread)

    def _cells(self, sheet: Any) -> Iterator[tuple[Position, Style, Runs | None]]:
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                starts = sheet.rich_text_runlist_map.get((row, column))
                style = self._styles[cell.xf_index] if 0 <= cell.xf_index < len(self._styles) else PLAIN
                if starts or style != PLAIN:
                    yield (row, column), style, self._runs(cell.value, starts) if starts else None

    def _runs(self, text: str, starts: list[tuple[int, int]]) -> Runs:
        return look.cut(text, ((at, self._font(font)) for at, font in starts))

    def _code(self, key: int) -> str:
        own = self._book.format_map.get(key)
        code = own and own.format_str
        # Where the file gives no code of its own, xlrd fills in one with dollars.
        is_filled_in = code == xlrd.formatting.std_format_strings.get(key)
        return BUILT_IN.get(key, "") if not code or is_filled_in else code

    def _font(self, number: int) -> Font:
        return self._fonts[number] if number < len(self._fonts) else Font()


def _has_drawings(data: bytes) -> bool:
    """xlrd passes over them. Each has an Obj record, which opens with its kind."""
    return any(kind[0] not in {_NOTE, _FILTER_BUTTON} for kind in _OBJECT.findall(data))
