"""OpenDocument text and slides, whose elements match HTML's nearly one for one."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from typing import Any
from zipfile import ZipFile

from lxml import etree

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import open_archive, parse_xml
from pipelines.parsers.markup.html_blocks import COMMENT, NOTE, element_blocks
from pipelines.parsers.office.margins import with_margins
from pipelines.parsers.office.opendocument import drawings
from pipelines.parsers.office.opendocument.lists import Lists
from pipelines.parsers.office.opendocument.styles import Styles, attributes, local
from pipelines.parsers.structure import blocks, marks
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
    "table-header-rows": "thead",
    "table-rows": "tbody",
    "table-row-group": "tbody",
    "text-box": "div",
    "page": "section",
    "note": NOTE,
    "annotation": COMMENT,
    "image": "img",
    "object": "img",
    "object-ole": "img",
    "plugin": "img",
}
_UNSEEN = "tracked-changes table-of-content desc title page-number covered-table-cell number forms ruby-text"
_MOST_REPEATS = 100


def read(data: bytes, limits: ReadLimits) -> Document:
    archive = open_archive(data, limits)
    root = parse_xml(archive.read("content.xml"))
    common = _common_styles(archive)
    styles, body = Styles(common, root), root.find("{*}body")
    _write_boxes(body)
    etree.strip_elements(body, *(f"{{*}}{name}" for name in _UNSEEN.split()), with_tail=False)
    _label_notes(body)
    drawings.drop_previews(body)
    styles.format(body)
    Lists(styles).number(body)
    _repeat(body)
    slides = body.findall("{*}presentation/{*}page")
    for element in list(body.iter("{*}*")):
        _rename(element)
    to_blocks = partial(element_blocks, picture=partial(drawings.read, archive))
    paged: list[Block] = [block for slide in slides for block in (blocks.PAGE, *to_blocks(slide))]
    if slides:
        return Document(paged, "slides")
    pages = _page_styles(common, root)
    return Document(with_margins(to_blocks(body), _margin(pages, "header"), _margin(pages, "footer")), "odt")


def _page_styles(common: Any, content: Any) -> list[Any]:
    """Those in use: a file keeps the others too."""
    pages = {attributes(page).get("name"): page for page in common.iterfind("{*}master-styles/{*}master-page")}
    styles = (style for root in (common, content) for style in root.iter("{*}style"))
    used = {"Standard", *(attributes(style).get("master-page-name") for style in styles)}
    used |= {attributes(pages[name]).get("next-style-name") for name in used & pages.keys()}
    return [page for name, page in pages.items() if name in used]


def _margin(pages: list[Any], kind: str) -> Iterator[str]:
    for margin in (each for page in pages for each in page):
        if local(margin).startswith(kind) and attributes(margin).get("display") != "false":
            for gap in margin.iter("{*}s", "{*}tab", "{*}line-break"):
                gap.text = " " if local(gap) == "s" else "\n"
            yield from ("".join(each.itertext()) for each in margin.iter("{*}p") if each.find(".//{*}p") is None)


def _common_styles(archive: ZipFile) -> Any:
    root = parse_xml(archive.read("styles.xml") if "styles.xml" in archive.namelist() else b"<none/>")
    etree.strip_elements(root, "{*}automatic-styles")  # they serve headers and footers, under names that the body uses
    return root


def _write_boxes(body: Any) -> None:
    controls = {attributes(each).get("id"): attributes(each) for each in body.iterfind(".//{*}forms//*")}
    for shape in body.iter("{*}control"):
        control = controls.get(attributes(shape).get("control", ""), {})
        state = control.get("current-state") or control.get("current-selected")
        is_box = state or "CheckBox" in control.get("control-implementation", "") or "RadioButton" in str(control)
        box = marks.checkbox(state in {"checked", "true"}) + control.get("label", "")
        shape.text = box if is_box else control.get("current-value")
    for field in body.iter("{*}fieldmark"):
        if attributes(field).get("type", "").endswith("FORMCHECKBOX"):
            settings = {attributes(each).get("name"): attributes(each).get("value") for each in field}
            field.text = marks.checkbox(settings.get("Checkbox_Checked") == "true")


def _label_notes(body: Any) -> None:
    for citation in list(body.iter("{*}note-citation")):
        citation.getparent().set("label", citation.text or "*")
        citation.text = None
    for annotation in body.iter("{*}annotation"):
        annotation[:] = list(annotation.iterchildren("{*}p", "{*}list"))  # not its author and date


def _repeat(body: Any) -> None:
    for name, attribute in (("table-cell", "number-columns-repeated"), ("table-row", "number-rows-repeated")):
        for element in list(body.iter(f"{{*}}{name}")):
            for _ in range(min(int(attributes(element).get(attribute, 1)), _MOST_REPEATS) - 1):
                element.addnext(deepcopy(element))


def _rename(element: Any) -> None:
    name, given = local(element), attributes(element)
    is_floating = "anchor-type" in given and next(element.iter("{*}p", "{*}h"), None) is not None
    element.tag = NOTE if is_floating else _TAGS.get(name, "span")  # or a box would cut its sentence in two
    element.set("href", given.get("href", ""))
    if name == "h":
        element.tag = f"h{min(max(int(given.get('outline-level', 1)), 1), 6)}"
    elif given.get("style-name") == "Title" or given.get("class") == "title":
        element.tag = "h1"
    elif name in {"s", "tab"}:
        element.text = " "
    elif name == "table-cell":
        element.set("colspan", given.get("number-columns-spanned", "1"))
        element.set("rowspan", given.get("number-rows-spanned", "1"))
    elif element.tag == "img":
        element.set("kind", name)
