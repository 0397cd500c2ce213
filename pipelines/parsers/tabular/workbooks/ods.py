"""The look of the sheets in an OpenDocument file, which stores each cell's text as it was shown."""

from collections.abc import Iterator
from itertools import product
from typing import Any
from zipfile import ZipFile

from pipelines.parsers.archive import parse_xml
from pipelines.parsers.embedded import pictures
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Skipped
from pipelines.parsers.tabular.workbooks import look
from pipelines.parsers.tabular.workbooks.look import Font, Look, Position, Runs, Style

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_MOST_COLUMNS = 16_384


class OdsLooks:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        roots = [parse_xml(archive.read(name)) for name in ("styles.xml", "content.xml") if name in archive.namelist()]
        self._definitions = {_attributes(each).get("name"): each for root in roots for each in root.iter("{*}style")}
        self._sheets = {_attributes(sheet).get("name"): sheet for sheet in roots[-1].iter("{*}table")}
        self._fonts: dict[tuple[str | None, Font], Font] = {}

    def __call__(self, name: str) -> Look:
        if (sheet := self._sheets.get(name)) is None:
            return Look()
        found = Look(drawings=self._drawings(sheet))
        found.cells = self._cells(sheet, found)
        return found

    def _cells(self, sheet: Any, found: Look) -> Iterator[tuple[Position, Style, Runs | None]]:
        """Fills in the notes and merged cells on its way."""
        defaults: list[str | None] = []
        for column in sheet.iter("{*}table-column"):
            count = min(_count(column, "columns-repeated"), _MOST_COLUMNS - len(defaults))
            defaults += [column.get(f"{_TABLE}default-cell-style-name")] * count
        for (row, column), cell in _placed(sheet):
            name = cell.get(f"{_TABLE}style-name") or cell.getparent().get(f"{_TABLE}default-cell-style-name")
            font = self._font(name or (defaults[column] if column < len(defaults) else None), Font())
            yield (row, column), Style(font=font), self._paragraphs(cell, font)
            if (note := cell.find("{*}annotation")) is not None:
                found.notes[row, column] = look.note(self._paragraphs(note, Font()), note.findtext("{*}creator") or "")
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down * across > 1:
                found.merged.append(((row, column), (row + down - 1, column + across - 1)))

    def _paragraphs(self, holder: Any, font: Font) -> Runs:
        runs = [run for each in holder.iterchildren("{*}p") for run in (("\n", None), *self._runs(each, font))]
        return runs[1:]

    def _runs(self, element: Any, font: Font) -> Iterator[tuple[str, Font]]:
        font = self._font(_attributes(element).get("style-name"), font) if element.attrib else font
        is_space = element.tag.endswith(("}s", "}tab", "}line-break"))
        yield " " if is_space else element.text or "", font
        for child in element:
            yield from self._runs(child, font)
            yield child.tail or "", font

    def _font(self, name: str | None, around: Font) -> Font:
        if (name, around) not in self._fonts:
            self._fonts[name, around] = around  # styles may be based on each other in a circle
            if name and (style := self._definitions.get(name)) is not None:
                inherited = self._font(_attributes(style).get("parent-style-name"), around)
                self._fonts[name, around] = _changed(inherited, _attributes(style.find("{*}text-properties")))
        return self._fonts[name, around]

    def _drawings(self, sheet: Any) -> Iterator[Block]:
        for element in sheet.iter("{*}text-box", "{*}custom-shape", "{*}rect", "{*}object", "{*}image"):
            if element.tag.endswith("}object"):
                yield Skipped("a chart or an embedded file was left unread; save the workbook as XLSX")
            elif not element.tag.endswith("}image"):
                yield blocks.lines(look.written(self._paragraphs(element, Font()), Font()).split("\n"))
            elif element.getprevious() is None:  # any other stands in for the object before it
                yield from self._picture(_attributes(element).get("href", ""))

    def _picture(self, name: str) -> list[Block]:
        return pictures.read(self._archive.read(name)) if name in self._archive.namelist() else []


def _placed(sheet: Any) -> Iterator[tuple[Position, Any]]:
    """Each cell that holds something."""
    top = 0
    for row in sheet.iter("{*}table-row"):
        rows, left = range(top, top + _count(row, "rows-repeated")), 0
        for cell in row:
            columns = range(left, left + _count(cell, "columns-repeated"))
            if len(cell):
                yield from ((place, cell) for place in product(rows, columns))
            left = columns.stop
        top = rows.stop


def _changed(font: Font, given: dict[str, str]) -> Font:
    if weight := given.get("font-weight"):
        font = font._replace(is_bold=weight in {"bold", "700", "800", "900"})
    if line := {given.get("text-line-through-style"), given.get("text-line-through-type")} - {None}:
        font = font._replace(is_struck="none" not in line)
    if height := given.get("text-position", "").partition(" ")[0]:
        font = font._replace(shift=0 if height == "0%" else 2 if height.startswith(("sub", "-")) else 1)
    return font


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _attributes(element: Any) -> dict[str, str]:
    return {} if element is None else {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
