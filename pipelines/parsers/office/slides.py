"""PowerPoint decks, through python-pptx. Each slide is a page."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pptx import Presentation

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import ZIP, office_parts, packed, parse_xml
from pipelines.parsers.base import check_pages
from pipelines.parsers.office.legacy import read_slides
from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import Block, Document
from pipelines.parsers.structure.tables import Table

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RUNNING = {"sldNum", "ftr", "dt", "hdr"}


def read(data: bytes, limits: ReadLimits) -> Document:
    if not data.startswith(ZIP):
        return read_slides(data, limits)
    slides = Presentation(packed(office_parts(data, limits))).slides
    check_pages(len(slides), limits)
    return Document([block for slide in slides for block in _slide(slide)], "slides")


def _slide(slide: Any) -> Iterator[Block]:
    yield blocks.PAGE
    title = slide.shapes.title
    if title is not None and title.has_text_frame:
        yield blocks.heading(1, title.text)
    yield from _shapes(shape for shape in slide.shapes if shape != title)
    for relation in slide.part.rels.values():
        if relation.reltype.endswith("/diagramData"):  # SmartArt
            paragraphs = parse_xml(relation.target_part.blob).iter(f"{_DRAWING}p")
            yield from (blocks.item("".join(paragraph.itertext())) for paragraph in paragraphs)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
        yield from _paragraphs(notes, bulleted=False)


def _shapes(shapes: Any) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        placeholder = shape.element.find("*/{*}nvPr/{*}ph")
        kind = None if placeholder is None else placeholder.get("type", "body")
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield Table([[cell.text for cell in row.cells] for row in shape.table.rows])
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)
        elif shape.has_text_frame and kind not in _RUNNING:
            yield from _paragraphs(shape.text_frame, bulleted=kind == "body")


def _paragraphs(frame: Any, bulleted: bool) -> Iterator[Block]:
    for paragraph in frame.paragraphs:
        text = paragraph.text
        for run in paragraph.runs:
            with suppress(KeyError):  # an action, such as "next slide", has no target
                if run.text.strip() and run.hyperlink.address:
                    text = text.replace(run.text, marks.link(run.text, run.hyperlink.address), 1)
        if bulleted or paragraph._p.find(f"*/{_DRAWING}buChar") is not None:
            yield blocks.item(text, paragraph.level)
        else:
            yield blocks.lines(text.splitlines())


def _chart(chart: Any) -> Iterator[Block]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield blocks.paragraph(chart.chart_title.text_frame.text)
    with suppress(ValueError, NotImplementedError):  # python-pptx does not know every kind of plot
        for plot in chart.plots:
            series = [[one.name, *("" if v is None else f"{v:.15g}" for v in one.values)] for one in plot.series]
            if labels := list(plot.categories):
                yield Table(list(zip(["", *labels], *series, strict=False)))
