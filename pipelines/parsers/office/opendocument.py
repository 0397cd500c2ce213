"""OpenDocument text and slides, whose elements match HTML's nearly one for one."""

from typing import Any

from lxml import etree

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import open_archive, parse_xml
from pipelines.parsers.markup.html_blocks import element_blocks
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document

_TAGS = {
    "p": "p",
    "a": "a",
    "list": "ul",
    "list-item": "li",
    "line-break": "br",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "covered-table-cell": "td",
    "table-header-rows": "thead",
    "table-rows": "tbody",
    "text-box": "div",
    "page": "section",
}
_UNSEEN = "tracked-changes annotation table-of-content binary-data desc title note-citation page-number"


def read(data: bytes, limits: ReadLimits) -> Document:
    root = parse_xml(open_archive(data, limits).read("content.xml"))
    numbered = {_attributes(style)["name"] for style in root.iter("{*}list-style") if _is_numbered(style)}
    body = root.find("{*}body")
    etree.strip_elements(body, *(f"{{*}}{name}" for name in _UNSEEN.split()), with_tail=False)
    for note in list(body.iter("{*}note-body")):  # or a footnote would cut its sentence in two
        body.append(note)
    slides = body.findall("{*}presentation/{*}page")
    for element in list(body.iter("{*}*")):
        _rename(element, numbered)
    paged: list[Block] = [block for slide in slides for block in (blocks.PAGE, *element_blocks(slide))]
    return Document(paged or element_blocks(body), "slides" if slides else "odt")


def _rename(element: Any, numbered: set[str]) -> None:
    name, attributes = etree.QName(element).localname, _attributes(element)
    element.tag = _TAGS.get(name, "span")
    element.set("href", attributes.get("href", ""))
    if name == "h":
        element.tag = f"h{min(int(attributes.get('outline-level', 1)), 6)}"
    elif attributes.get("style-name") == "Title" or attributes.get("class") == "title":
        element.tag = "h1"
    elif name == "list" and attributes.get("style-name") in numbered:
        element.tag = "ol"
    elif name in {"s", "tab"}:
        element.text = " "
    elif name == "table-cell":
        element.set("colspan", attributes.get("number-columns-repeated", "1"))


def _is_numbered(style: Any) -> bool:
    return len(style) > 0 and style[0].tag.endswith("number")


def _attributes(element: Any) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
