"""What the sheets of XLSX and XLSB files share: references to cells, threads of comments, and drawings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from catalog.settings.sources import ReadLimits
from pipelines.parsers.embedded import charts, graphics
from pipelines.parsers.embedded.drawing_text import paragraph_text
from pipelines.parsers.embedded.package import Part
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.tabular.workbooks.look import Position

_REFERENCE = re.compile(r"\$?([A-Za-z]+)\$?(\d+)")


def position(reference: str) -> Position:
    match = _REFERENCE.match(reference)
    return (int(match[2]) - 1, column(match[1])) if match else (0, 0)


@lru_cache(maxsize=20_000)
def column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1


def threads(sheet: Part) -> dict[Position, str]:
    """Each also stands among the plain notes, behind a message for old versions of Excel."""
    said = defaultdict(list)
    for comment in sheet.first("threadedComment").xml.iterfind("{*}threadedComment[@ref]"):
        said[position(comment.get("ref"))].append(comment.findtext("{*}text") or "")
    return {place: "; reply: ".join(texts) for place, texts in said.items()}


def drawings(sheet: Part, limits: ReadLimits) -> Iterator[Block]:
    yield from (graphics.OBJECT for _ in sheet.all("oleObject"))
    for file in sheet.all("package"):
        yield from graphics.embedded_file(file.name, file.data, limits)
    for part in sheet.all("drawing"):
        etree.strip_elements(part.xml, "{*}Fallback")
        for anchor in part.xml:
            yield from (blocks.lines(paragraph_text(each, part).split("\n")) for each in anchor.iter("{*}p"))
            # A chart without data of its own draws on the sheets, which are read.
            yield from (block for block in graphics.read(anchor, part, limits) if block != charts.NO_DATA)
