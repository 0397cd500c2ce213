"""The words of a page, in the order in which the file draws them."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium

from pipelines.parsers.normalise import UNSPACED, characters
from pipelines.parsers.pdf_and_ocr.layout import CHECKBOXES
from pipelines.parsers.pdf_and_ocr.text_layer.frame import Bounds, Point, frame_of
from pipelines.parsers.structure import symbols

# Chinese has no spaces to show where a table's cell ends, so each of its characters is placed alone. So are symbols.
_ALONE = f"{UNSPACED}\ufe10-\ufe19\ufe30-\ufe48\uf020-\uf0ff"
_WORD = re.compile(f"[{_ALONE}]|[^\\s\\x02\\ufffe{_ALONE}]+[\\x02\\ufffe]?")
_LINE_END_HYPHEN = str.maketrans("\x02\ufffe\xad", "---")
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi\b|cmbx|sfbx", re.I)
_SYMBOL_FONT = re.compile(rb"(wingdings|webdings|opensymbol|symbol)[-_ ]?([23]?)", re.I)
_BULLETS = "\uf0b7\uf0a7"
_WIDEST_LETTER = 1.15  # times the text's size
_NARROWEST_BOX = 0.75


@dataclass(slots=True)
class Word:
    """Its place is in the frame of its own angle."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    bold: bool = False
    follows_space: bool = False
    indexes: range = range(0)  # of its characters on the page

    @property
    def middle(self) -> float:
        return self.baseline - 0.3 * self.size


class Characters:
    def __init__(self, text_page: Any, bounds: Bounds) -> None:
        self._page, self._bounds = text_page, bounds
        # One character for each index, which the text that PDFium returns in bulk does not guarantee.
        codes = (pdfium.FPDFText_GetUnicode(text_page, index) for index in range(pdfium.FPDFText_CountChars(text_page)))
        self._text = "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes)
        self._x, self._y, self._rect = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        self._matrix, self._font = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)

    def words(self) -> Iterator[Word]:
        for match in _WORD.finditer(self._text):
            word = self._word(range(*match.span()))
            yield from filter(lambda part: part.text, self.cut(word, self._jumps(word)))

    def cut(self, word: Word, indexes: list[int]) -> list[Word]:
        """The word in parts, with a new one starting at each of the indexes."""
        if not indexes:
            return [word]
        return [self._word(range(*ends)) for ends in pairwise([word.indexes.start, *indexes, word.indexes.stop])]

    def extent(self, index: int, angle: int) -> tuple[float, float]:
        """A character's left and right side."""
        rect, (cos, sin, _) = self._rect, frame_of(self._bounds, angle)
        pdfium.FPDFText_GetLooseCharBox(self._page, index, rect)
        if not angle:
            return rect.left, rect.right
        ends = [x * cos + y * sin for x in (rect.left, rect.right) for y in (rect.top, rect.bottom)]
        return min(ends), max(ends)

    def _jumps(self, word: Word) -> list[int]:
        """PDFium puts no space before every raised character, nor between all cells that are drawn as one string."""
        if len(word.indexes) < 2 or word.angle % 90:
            return []
        along, across = (1, 0) if word.angle % 180 else (0, 1)
        step, shift = _WIDEST_LETTER * word.size, 0.08 * word.size
        return [
            index
            for index, (before, origin) in enumerate(pairwise(map(self._origin, word.indexes)), word.indexes[1])
            if abs(origin[along] - before[along]) > step or abs(origin[across] - before[across]) > shift
        ]

    def _origin(self, index: int) -> Point:
        pdfium.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        return self._x.value, self._y.value

    def _word(self, indexes: range) -> Word:
        first, matrix = indexes[0], self._matrix
        pdfium.FPDFText_GetMatrix(self._page, first, matrix)
        a, b, c, d = matrix.a, matrix.b, matrix.c, matrix.d
        angle = round(math.degrees(math.atan2(b, a)) / 10) * 10 % 360
        scale = abs(a * d - b * c) / (math.hypot(a, b) or 1)
        size = round(abs(pdfium.FPDFText_GetFontSize(self._page, first)) * scale, 1) or 10
        ends = self.extent(first, angle) + (self.extent(indexes[-1], angle) if len(indexes) > 1 else ())
        _, baseline = frame_of(self._bounds, angle).place(*self._origin(first))
        has_font = pdfium.FPDFText_GetFontInfo(self._page, first, self._font, len(self._font), None)
        font = self._font.value if has_font else b""
        text = _normalised(self._text[first : indexes.stop], font, (ends[1] - ends[0]) / size)
        is_bold, is_spaced = bool(_BOLD_FONT.search(font)), self._follows_space(first, text)
        return Word(text, min(ends), max(ends), baseline, size, angle, is_bold, is_spaced, indexes)

    def _follows_space(self, index: int, word: str) -> bool:
        if not index or self._text[index - 1] not in " \t\xa0\u3000":
            return False
        # PDFium also guesses at spaces, and takes the slight gap between Chinese and Latin letters for one.
        is_latin = word.isascii() and self._text[index - 2 : index].isascii()
        return is_latin or pdfium.FPDFText_IsGenerated(self._page, index - 1) != 1


def _symbol(character: str, family: str, width: float) -> str:
    if family == "opensymbol":
        # LibreOffice draws any symbol font that it lacks with this one, and keeps the original's codes.
        if character in _BULLETS:
            return "•"
        shown = (symbols.translated(character, original) for original in ("wingdings 2", "wingdings"))
        return next((one for one in shown if one in CHECKBOXES and width > _NARROWEST_BOX), character)
    # Symbol's letters usually come with their true characters.
    return (symbols.private if family == "symbol" else symbols.translated)(character, family)


def _normalised(word: str, font: bytes, width: float) -> str:
    if name := _SYMBOL_FONT.search(font):  # the word may go on in another font
        word = _symbol(word[0], b" ".join(name.groups()).decode().strip().lower(), width) + word[1:]
    if word[-1] in "\x02\ufffe\xad":
        word = word.translate(_LINE_END_HYPHEN)
    if word.isascii() and word.isprintable():
        return word
    word = characters(word.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    return re.sub(r"(?<=[A-Za-z])↵", "ff", word)  # how macOS writes TeX's ligature
