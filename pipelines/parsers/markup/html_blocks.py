"""An HTML tree, as blocks."""

import re
from typing import Any

from pipelines.parsers.markup.text import text_blocks
from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.tables import Cell, Table, placed, text_of

_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "  # noqa: SIM905
    "header hr html legend main nav p section summary table tbody td tfoot th thead tr".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ROWS = "tr | thead/tr | tbody/tr | tfoot/tr | form/tr"
_BREAK = "\x00"  # a <br>; the parser lets no NUL through
_WIDEST_SPAN = 200


def element_blocks(element: Any) -> list[Block]:
    writer = _Writer()
    writer.children(element)
    writer.flush()
    return [block for block in writer.blocks if block]


class _Writer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._text: list[str] = []
        self._depth = 0
        self._marker = ""  # of a list item that has no text yet

    def children(self, element: Any) -> None:
        self._text.append(element.text or "")
        for child in element:
            self._element(child)
            self._text.append(child.tail or "")

    def flush(self) -> None:
        text, self._text = "".join(self._text), []
        if not text.replace(_BREAK, "").strip():
            return
        if self._marker:
            self.blocks.append(blocks.item(text.replace(_BREAK, "\n"), self._depth - 1, self._marker))
            self._marker = ""
        else:
            self.blocks += [blocks.lines(part.split(_BREAK)) for part in re.split(r"\x00\s*\x00", text)]

    def _element(self, element: Any) -> None:
        tag = element.tag
        if tag == "br":
            self._text.append(_BREAK)
        elif tag == "a" and not any(inner.tag in _BLOCK_TAGS or inner.tag in _HEADINGS for inner in element.iter()):
            self._text.append(_link(element))
        elif tag == "sup" and _inline(element).strip().isdigit():
            self._text.append(marks.superscript(_inline(element)))
        elif tag in _BLOCK_TAGS or tag in _HEADINGS or tag in {"pre", "ul", "ol", "li"}:
            self.flush()
            self._block(element)
            self.flush()
        elif tag not in {"del", "strike"}:
            self.children(element)

    def _block(self, element: Any) -> None:
        if element.tag in _HEADINGS:
            self._heading(element)
        elif element.tag == "pre":
            self.blocks += _preformatted(element)
        elif element.tag in {"ul", "ol"}:
            self._list(element)
        elif element.tag == "table" and _holds_data(element):
            self.blocks += _table(element)
        else:
            self.children(element)

    def _heading(self, element: Any) -> None:
        for link in element.iter("a"):
            link.attrib.pop("href", None)
        first, *rest = element_blocks(element) or [blocks.paragraph("")]  # an unclosed heading holds what follows it
        self.blocks += [blocks.heading(_HEADINGS[element.tag], re.sub(r"\s*¶$| #$", "", blocks.words(first))), *rest]

    def _list(self, element: Any) -> None:
        number = _count(element, "start", 10**9)
        self._depth += 1
        self._text.append(element.text or "")
        for child in element:
            if child.tag == "li":
                self.flush()
                self._marker = f"{number}." if element.tag == "ol" else "-"
                number += 1
            self._element(child)
            self._marker = ""
            self._text.append(child.tail or "")
        self._depth -= 1


def _inline(element: Any) -> str:
    for line_break in element.iter("br"):
        line_break.text = "\n"
    return "".join(element.itertext())


def _link(element: Any) -> str:
    text, target = _inline(element), element.get("href", "")
    return "" if target.startswith("#") and text.strip() in {"#", "¶", "↩"} else marks.link(text, target)


def _preformatted(element: Any) -> list[Block]:
    text = _inline(element)
    # Mail programs and old pages put whole letters into <pre>.
    is_prose = element.find(".//code") is None and len(text) > 300 and not re.search(r"[{}=$_]|\S {3}", text)
    return list(text_blocks(text)) if is_prose else [blocks.code(text)]


def _holds_data(table: Any) -> bool:
    """Old pages and most mail use tables for layout."""
    if table.get("role") == "presentation" or table.xpath("boolean(.//table | .//td//h1 | .//td//h2)"):
        return False
    widths = [sum(bool(_inline(cell).strip()) for cell in row.xpath("td | th")) for row in table.xpath(_ROWS)]
    return len(widths) > 1 and max(widths) > 1


def _table(table: Any) -> list[Block]:
    rows = placed([_cell(cell) for cell in row.xpath("td | th")] for row in table.xpath(_ROWS))
    titles = next((index for index, row in enumerate(rows) if any(map(text_of, row[1:]))), 0)
    captions = [block for caption in table.findall("caption") for block in element_blocks(caption)]
    captions += [blocks.paragraph(" ".join(map(text_of, row))) for row in rows[:titles]]
    header_rows = len(table.xpath("thead/tr")) - titles
    return [*captions, Table(rows[titles:], header_rows if header_rows > 1 else None)]


def _cell(cell: Any) -> Cell:
    text = " ".join(map(blocks.words, element_blocks(cell)))
    return Cell(text, rows=_count(cell, "rowspan", 10**6), columns=_count(cell, "colspan", _WIDEST_SPAN))


def _count(element: Any, attribute: str, most: int) -> int:
    value = element.get(attribute, "").strip()
    return min(max(int(value), 1), most) if value.isdecimal() else 1
