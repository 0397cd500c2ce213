"""An HTML tree, as blocks."""

import re
from collections.abc import Callable
from typing import Any

from pipelines.parsers.embedded import pictures
from pipelines.parsers.markup.html_lists import MARKER, markers
from pipelines.parsers.markup.text import text_blocks
from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.cells import Content, table_blocks
from pipelines.parsers.structure.notes import comment

#: Tags for what follows the paragraph in which it stands. A note with a `label` is a footnote.
NOTE, COMMENT = "ragtrail-note", "ragtrail-comment"
#: The tag for a place where another page or file is shown.
FRAME = "ragtrail-frame"

#: Reads an `img` element.
Picture = Callable[[Any], list[Block]]

_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "  # noqa: SIM905
    "header hr html legend main nav p section summary table tbody td tfoot th thead tr pre ul ol li "
    "h1 h2 h3 h4 h5 h6".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ROW_GROUPS = ("thead", "tbody", "tfoot", "form")
_ROWS = " | ".join(["tr", *(f"{group}/tr" for group in _ROW_GROUPS)])
_TABLE_PARTS = {"table": {"tr", *_ROW_GROUPS}} | {group: {"tr"} for group in _ROW_GROUPS}
_BREAK = "\x00"  # a <br>; the parser lets no NUL through
_BOLD = "ancestor::b or ancestor::strong or ancestor::*[contains(@style, 'bold')]"


def inline_picture(element: Any) -> list[Block]:
    return pictures.read_url(element.get("src", ""))


def element_blocks(element: Any, picture: Picture = inline_picture) -> list[Block]:
    writer = _Writer(picture)
    writer.children(element)
    writer.flush()
    return [block for block in writer.blocks if block]


class _Writer:
    def __init__(self, picture: Picture) -> None:
        self.blocks: list[Block] = []
        self._picture = picture
        self._text: list[str] = []
        self._following: list[Block] = []
        self._depth = 0
        self._marker = ""  # of a list item that has no text yet

    def children(self, element: Any) -> None:
        self._text.append(element.text or "")
        for child in element:
            self._element(child)
            self._text.append(child.tail or "")

    def flush(self) -> None:
        text, self._text = "".join(self._text), []
        if self._marker and text.strip() in {"☒", "☐"}:  # the task's words follow in a block of their own
            self._text = [text]
        elif self._marker and text.replace(_BREAK, "").strip():
            self.blocks.append(blocks.item(text.replace(_BREAK, "\n"), self._depth - 1, self._marker))
            self._marker = ""
        elif text.strip():
            self.blocks += [blocks.lines(part.split(_BREAK)) for part in re.split(r"\x00\s*\x00", text)]
        self.blocks += self._following
        self._following = []

    def _element(self, element: Any) -> None:
        tag = element.tag
        if tag == "br":
            self._text.append(_BREAK)
        elif tag in {"img", "image"}:
            self._following += self._picture(element)
        elif tag == FRAME:
            self.children(element)
            self._following.append(blocks.Skipped("a frame that shows another page or file was left unread"))
        elif tag in {NOTE, COMMENT}:
            self._note(element)
        elif tag == "a" and not any(inner.tag in _BLOCK_TAGS for inner in element.iter()):
            self._link(element)
        elif tag in _BLOCK_TAGS:
            self.flush()
            self._block(element)
            self.flush()
        else:
            self.children(element)

    def _link(self, element: Any) -> None:
        start, target = len(self._text), element.get("href", "")
        self.children(element)
        text = "".join(self._text[start:]).replace(_BREAK, "\n")
        is_anchor = target.startswith("#") and text.strip() in {"#", "¶", "↩"}
        self._text[start:] = [] if is_anchor else [marks.link(text, target)]

    def _note(self, element: Any) -> None:
        content, label = element_blocks(element, self._picture), element.get("label")
        text = " ".join(map(blocks.words, content))
        if label:
            self._text.append(marks.footnote(label))
            content = [blocks.footnote(label, text)]
        self._following += [comment(text)] if element.tag == COMMENT else content

    def _block(self, element: Any) -> None:
        if element.tag in _HEADINGS:
            self._heading(element)
        elif element.tag == "pre":
            self.blocks += _preformatted(element)
        elif element.tag in {"ul", "ol"}:
            self._list(element)
        elif element.tag == "table" and _is_line_of_boxes(element):
            self._text.append(" ".join(blocks.words(block) for block in element_blocks(element, self._picture)))
        elif element.tag == "table" and _may_hold_data(element):
            self._strays(element)
            self.blocks += self._table(element)
        else:
            self.children(element)

    def _heading(self, element: Any) -> None:
        for link in element.iter("a"):
            link.set("href", "#" if link.get("href", "").startswith("#") else "")
        # An unclosed heading holds what follows it.
        first, *rest = element_blocks(element, self._picture) or [blocks.paragraph("")]
        if not (text := re.sub(r"\s*¶$| #$", "", blocks.words(first))) or not marks.resolved(text):
            self.blocks += [first, *rest]
            return
        number, self._marker = element.get(MARKER, self._marker).removeprefix("-"), ""
        self.blocks += [blocks.heading(_HEADINGS[element.tag], f"{number} {text}"), *rest]

    def _list(self, element: Any) -> None:
        upcoming = markers(element)
        self._depth += 1
        self._text.append(element.text or "")
        for child in element:
            if child.tag == "li":
                self.flush()
                self._marker = next(upcoming)
            self._element(child)
            self._marker = ""
            self._text.append(child.tail or "")
        self._depth -= 1

    def _strays(self, part: Any) -> None:
        """Browsers show what stands in a table but in none of its cells above the table."""
        self._text.append(part.text or "")
        for child in part:
            if child.tag in _TABLE_PARTS.get(part.tag, ()):
                self._strays(child)
            elif child.tag not in ({"td", "th"} if part.tag == "tr" else {"caption"}):
                self._element(child)
            self._text.append(child.tail or "")
        self.flush()

    def _table(self, table: Any) -> list[Block]:
        captions = [block for caption in table.findall("caption") for block in element_blocks(caption)]
        rows = sorted(table.xpath(_ROWS), key=lambda row: row.getparent().tag == "tfoot")
        return [*captions, *table_blocks([[self._cell(cell) for cell in row.xpath("td | th")] for row in rows])]

    def _cell(self, cell: Any) -> Content:
        # A tick or cross is often a picture.
        content = element_blocks(cell, self._picture) or [blocks.lines(cell.xpath(".//img/@alt"))]
        is_header = cell.tag == "th" or cell.getparent().getparent().tag == "thead"
        is_bold = not cell.xpath(f"boolean((.//text()[normalize-space()])[1][not({_BOLD})])")
        return Content(content, _span(cell, "rowspan"), _span(cell, "colspan"), is_header, is_bold)


def _preformatted(element: Any) -> list[Block]:
    for line_break in element.iter("br"):
        line_break.text = "\n"
    text = "".join(element.itertext())
    # Mail programs and old pages put whole letters into <pre>.
    is_prose = element.find(".//code") is None and len(text) > 300 and not re.search(r"[{}=$_]|\S {3}", text)
    return list(text_blocks(text)) if is_prose else [blocks.code(text)]


def _is_line_of_boxes(table: Any) -> bool:
    """Cut into paragraphs, its boxes would lose their labels."""
    rows = table.xpath(_ROWS)
    return len(rows) == 1 and any("".join(cell.itertext()).strip() in {"☐", "☑", "☒"} for cell in rows[0])


def _may_hold_data(table: Any) -> bool:
    """Old pages and most mail use tables for layout."""
    if table.get("role") == "presentation" or table.xpath("boolean(.//td//h1 | .//td//h2)"):
        return False
    return len(table.xpath(_ROWS)) > 1


def _span(cell: Any, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    return max(int(value[:7]), 1) if value.isdecimal() else 1
