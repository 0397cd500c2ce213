"""The look of the sheets in an XLSB file. No kept library gives it, so the few records are read here ([MS-XLSB])."""

from collections.abc import Iterator
from struct import iter_unpack, unpack_from

from catalog.settings.sources import ReadLimits
from pipelines.parsers.embedded.package import Part
from pipelines.parsers.tabular.workbooks import look
from pipelines.parsers.tabular.workbooks.look import PLAIN, Font, Look, Position, Runs, Style
from pipelines.parsers.tabular.workbooks.number_formats import BUILT_IN
from pipelines.parsers.tabular.workbooks.sheet_parts import drawings, threads

_ROW, _SHARED_CELL, _SHARED_STRING, _FONT, _FORMAT, _STYLE, _RICH_CELL, _SHEET = 0, 7, 19, 43, 44, 47, 62, 156
_CELL_STYLES, _AUTHOR, _NOTE, _NOTE_TEXT = 617, 632, 635, 637
_CELLS = {*range(2, 12), _RICH_CELL}


class XlsbLooks:
    def __init__(self, book: Part, limits: ReadLimits) -> None:
        self._limits, self._sheets = limits, dict(_sheets(book))
        self._fonts: list[Font] = []
        self._styles: dict[int, Style] = {}
        self._read_styles(book.first("styles"))
        strings = _bodies(book.first("sharedStrings"), _SHARED_STRING)
        self._rich = {number: self._runs(body, 0) for number, body in enumerate(strings) if body[0] & 1}

    def __call__(self, name: str) -> Look:
        if (sheet := self._sheets.get(name)) is None:
            return Look()
        notes = dict(self._notes(sheet.first("comments"))) | threads(sheet)
        return Look(self._cells(sheet), notes, drawings=drawings(sheet, self._limits))

    def _read_styles(self, part: Part) -> None:
        codes, are_of_cells = dict(BUILT_IN), False
        for kind, body in _records(part):
            are_of_cells |= kind == _CELL_STYLES
            if kind == _FORMAT:
                codes[unpack_from("<H", body)[0]] = _string(body, 2)[0]
            elif kind == _FONT:
                flags, weight, shift = unpack_from("<2x3H", body)
                self._fonts.append(Font(weight >= 700, bool(flags & 8), shift))
            elif kind == _STYLE and are_of_cells:
                code, font = unpack_from("<2x2H", body)
                self._styles[len(self._styles)] = Style(codes.get(code, ""), self._font(font))

    def _cells(self, part: Part) -> Iterator[tuple[Position, Style, Runs | None]]:
        row = 0
        for kind, body in _records(part):
            if kind == _ROW:
                (row,) = unpack_from("<I", body)
            elif kind in _CELLS:
                column, number = unpack_from("<2I", body)
                runs = self._rich.get(unpack_from("<8xI", body)[0]) if kind == _SHARED_CELL else None
                runs = self._runs(body, 8) if kind == _RICH_CELL else runs
                if (style := self._styles.get(number & 0xFFFFFF, PLAIN)) != PLAIN or runs:
                    yield (row, column), style, runs

    def _notes(self, part: Part) -> Iterator[tuple[Position, str]]:
        authors = {number: _string(body, 0)[0] for number, body in enumerate(_bodies(part, _AUTHOR))}
        author = row = column = 0
        for kind, body in _records(part):
            if kind == _NOTE:
                author, row, column = unpack_from("<2I4xI", body)
            elif kind == _NOTE_TEXT:
                yield (row, column), look.note(self._runs(body, 0), authors.get(author, ""))

    def _runs(self, body: bytes, start: int) -> Runs:
        text, end = _string(body, start + 1)
        count = unpack_from("<I", body, end)[0] if body[start] & 1 else 0
        starts = iter_unpack("<2H", body[end + 4 : end + 4 + 4 * count])
        return look.cut(text, ((first, self._font(font)) for first, font in starts))

    def _font(self, number: int) -> Font:
        return self._fonts[number] if number < len(self._fonts) else Font()


def _sheets(book: Part) -> Iterator[tuple[str, Part | None]]:
    for body in _bodies(book, _SHEET):
        key, end = _string(body, 8)
        yield _string(body, end)[0], book.related(key)


def _bodies(part: Part, wanted: int) -> Iterator[bytes]:
    return (body for kind, body in _records(part) if kind == wanted)


def _records(part: Part) -> Iterator[tuple[int, bytes]]:
    data, at = part.data, 0
    while at < len(data):
        kind, at = _varying(data, at)
        size, at = _varying(data, at)
        yield kind, data[at : at + size]
        at += size


def _varying(data: bytes, at: int) -> tuple[int, int]:
    """A number of seven bits to the byte, and where it ends."""
    number = shift = 0
    while data[at] & 0x80 and shift < 21:
        number, shift, at = number | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def _string(body: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * max(unpack_from("<i", body, at)[0], 0)
    return body[at + 4 : end].decode("utf-16-le", "replace"), end
