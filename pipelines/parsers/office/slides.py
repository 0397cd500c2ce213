"""PowerPoint decks, through python-pptx. Each slide is a page."""

from collections.abc import Iterator
from typing import Any

from lxml import etree
from pptx import Presentation

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import ZIP, office_parts, open_archive, packed
from pipelines.parsers.base import check_pages
from pipelines.parsers.embedded import graphics
from pipelines.parsers.embedded.drawing_text import paragraph_text
from pipelines.parsers.embedded.package import Part, reference
from pipelines.parsers.office.legacy import read_slides
from pipelines.parsers.office.slide_text import text_blocks
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document
from pipelines.parsers.structure.cells import Content, table_blocks
from pipelines.parsers.structure.notes import comment

_RUNNING = {"sldNum", "ftr", "dt", "hdr", "sldImg"}


def read(data: bytes, limits: ReadLimits) -> Document:
    if not data.startswith(ZIP):
        return read_slides(data, limits)
    slides = Presentation(packed(office_parts(data, limits))).slides
    check_pages(len(slides), limits)
    main = Part(open_archive(data, limits)).first("officeDocument")
    parts = filter(None, (main.related(reference(each)) for each in main.xml.iterfind("{*}sldIdLst/{*}sldId")))
    content = [block for slide, part in zip(slides, parts, strict=True) for block in _slide(slide, part, limits)]
    return Document(content, "slides")


def _slide(slide: Any, part: Part, limits: ReadLimits) -> Iterator[Block]:
    # Equations and newer charts are offered beside a picture of them, and python-pptx skips both.
    etree.strip_elements(slide.element, "{*}Fallback")
    etree.strip_tags(slide.element, "{*}AlternateContent", "{*}Choice")
    yield blocks.PAGE
    title = slide.shapes.title
    if title is not None:
        yield blocks.heading(1, "\n".join(map(paragraph_text, title.element.iter("{*}p"))))
    yield from _shapes((shape for shape in slide.shapes if shape != title), part, limits)
    for background in slide.element.iter("{*}bg"):
        yield from graphics.read(background, part, limits)
    if slide.has_notes_slide:
        notes = part.first("notesSlide")
        for shape in slide.notes_slide.shapes:
            if _kind(shape) not in _RUNNING:
                yield from text_blocks(shape.element, notes)
    for said in (each for comments in part.all("comments") for each in comments.xml.iter("{*}text", "{*}txBody")):
        yield comment(" ".join(map(paragraph_text, said.iter("{*}p"))) or said.text or "")


def _shapes(shapes: Any, part: Part, limits: ReadLimits) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, part, limits)
            continue
        if (table := shape.element.find(".//{*}tbl")) is not None:
            yield from _table(table, part)
        elif _kind(shape) not in _RUNNING:
            yield from text_blocks(shape.element, part, _layout_styles(shape), is_list=_kind(shape) == "body")
        yield from graphics.read(shape.element, part, limits)


def _kind(shape: Any) -> str | None:
    placeholder = shape.element.find("*/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type", "body")


def _layout_styles(shape: Any) -> list[Any]:
    """The styles of a placeholder's levels, the deciding one first."""
    if _kind(shape) != "body":
        return []
    layout = shape.part.slide_layout
    base = layout.placeholders.get(shape.placeholder_format.idx)
    own = [] if base is None else base.element.findall("{*}txBody/{*}lstStyle")
    return [*own, *layout.slide_master.element.iterfind("{*}txStyles/{*}bodyStyle")]


def _table(table: Any, part: Part) -> list[Block]:
    has_header, has_labels = (_is_on(table.find("{*}tblPr"), name) for name in ("firstRow", "firstCol"))
    rows = [
        [_cell(cell, part) for cell in row.iterfind("{*}tc") if not (_is_on(cell, "hMerge") or _is_on(cell, "vMerge"))]
        for row in table.iterfind("{*}tr")
    ]
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            cell.is_header = has_header and not number
            cell.is_emphasised |= has_labels and not column
    return table_blocks(rows)


def _cell(cell: Any, part: Part) -> Content:
    is_bold = all(_is_on(run.find("{*}rPr"), "b") for run in cell.iter("{*}r"))
    spans = int(cell.get("rowSpan", 1)), int(cell.get("gridSpan", 1))
    return Content(list(text_blocks(cell, part)), *spans, is_emphasised=is_bold)


def _is_on(element: Any, name: str) -> bool:
    return element is not None and element.get(name) in {"1", "true"}
