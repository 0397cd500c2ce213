"""The look of the sheets in an XLSX file."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from lxml import etree

from catalog.settings.sources import ReadLimits
from pipelines.parsers.embedded.package import Part, reference
from pipelines.parsers.structure.blocks import Block, Skipped
from pipelines.parsers.tabular.workbooks import look
from pipelines.parsers.tabular.workbooks.look import PLAIN, Font, Look, Position, Runs, Style
from pipelines.parsers.tabular.workbooks.number_formats import BUILT_IN, changes_nothing
from pipelines.parsers.tabular.workbooks.sheet_parts import column, drawings, position, threads

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_STYLE = re.compile(rb's="([0-9]+)"')
_RUN = re.compile(rb"r(?<=[<:]r)[ >]|\0")  # or text in UTF-16, which a search cannot judge
_SHIFTS = {"superscript": 1, "subscript": 2}


class XlsxLooks:
    def __init__(self, book: Part, limits: ReadLimits) -> None:
        self._limits, styles = limits, book.first("styles").xml
        self._sheets = {sheet.get("name"): book.related(reference(sheet)) for sheet in book.xml.iter("{*}sheet")}
        self._styles = {str(number): style for number, style in enumerate(_styles(styles)) if style != PLAIN}
        conditional = enumerate(styles.iterfind("{*}dxfs/{*}dxf"))
        self._striking = {str(number) for number, each in conditional if _font(each.find("{*}font")).is_struck}
        shared = book.first("sharedStrings")
        strings = _streamed(shared, "{*}si") if _RUN.search(shared.data) else ()
        self._rich = {str(number): runs for number, item in enumerate(strings) if (runs := _runs(item))}

    def __call__(self, name: str) -> Look:
        if (sheet := self._sheets.get(name)) is None:
            return Look()
        return Look(self._cells(sheet), dict(_notes(sheet)) | threads(sheet), drawings=self._drawings(sheet))

    def _cells(self, sheet: Part) -> Iterator[tuple[Position, Style, Runs | None]]:
        number = -1
        for row in islice(_streamed(sheet, "{*}row"), self._rows_to_look_at(sheet)):
            number, at = int(row.get("r") or number + 2) - 1, -1
            for cell in row:
                reference, kind = cell.get("r"), cell.get("t")
                at = column(reference.rstrip("0123456789")) if reference else at + 1
                style, runs = self._styles.get(cell.get("s", "0")), None
                if kind == "s" and self._rich:
                    runs = self._rich.get(cell.findtext("{*}v"))
                elif kind == "inlineStr":
                    runs = _runs(cell.find("{*}is"))
                if style or runs:
                    yield (number, at), style or PLAIN, runs

    def _rows_to_look_at(self, sheet: Part) -> int | None:
        """Long sheets are mostly plain below their header, which a search tells far sooner than a parser."""
        data = sheet.data
        if self._rich or "0" in self._styles or b"<row" not in data or _RUN.search(data) or b"s='" in data:
            return None
        used = set(_STYLE.findall(data)).intersection(number.encode() for number in self._styles)
        return data.count(b"<row", 0, max((data.rfind(b's="%b"' % number) for number in used), default=0))

    def _drawings(self, sheet: Part) -> Iterator[Block]:
        yield from drawings(sheet, self._limits)
        rules = _streamed(sheet, "{*}cfRule", "{*}row")  # the rows only so that they are not kept in memory
        if self._striking and any(rule.get("dxfId") in self._striking for rule in rules):
            yield Skipped("a conditional format may strike out cells, which were read as if it did not")


def _streamed(part: Part, *tags: str) -> Iterator[Any]:
    file = io.BytesIO(part.data or b"<none/>")
    for _, element in etree.iterparse(file, tag=tags, resolve_entities=False, huge_tree=True):
        yield element
        element.clear()


def _notes(sheet: Part) -> Iterator[tuple[Position, str]]:
    root = sheet.first("comments").xml
    authors = {str(number): author.text or "" for number, author in enumerate(root.iter("{*}author"))}
    for comment in root.iter("{*}comment"):
        runs = _runs(comment.find("{*}text")) or [(_unescaped(comment.findtext("*/{*}t")), None)]
        yield position(comment.get("ref")), look.note(runs, authors.get(comment.get("authorId"), ""))


def _styles(root: Any) -> Iterator[Style]:
    codes = {str(number): code for number, code in BUILT_IN.items()}
    codes |= {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    fonts = {str(number): _font(font) for number, font in enumerate(root.iterfind("{*}fonts//{*}font"))}
    for style in root.iterfind("{*}cellXfs/{*}xf"):
        code = codes.get(style.get("numFmtId"), "")
        yield Style("" if changes_nothing(code) else code, fonts.get(style.get("fontId"), Font()))


def _font(element: Any) -> Font:
    given = {each.tag.rpartition("}")[2]: each.get("val", "1") for each in (() if element is None else element)}
    is_bold, is_struck = (given.get(name, "0") not in {"0", "false"} for name in ("b", "strike"))
    return Font(is_bold, is_struck, _SHIFTS.get(given.get("vertAlign", ""), 0))


def _runs(item: Any) -> Runs | None:
    runs = [] if item is None else [(run, run.find("{*}rPr")) for run in item.iterchildren("{*}r")]
    own = [(_unescaped(run.findtext("{*}t")), None if font is None else _font(font)) for run, font in runs]
    return [(_unescaped(item.findtext("{*}t")), None), *own] if own else None


def _unescaped(text: str | None) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text or "")
