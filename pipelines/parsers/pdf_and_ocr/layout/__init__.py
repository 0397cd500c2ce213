"""From text at positions on pages, as PDF and OCR give it, to paragraphs, headings and tables in reading order."""

from collections.abc import Iterator

from pipelines.parsers.pdf_and_ocr.layout.columns import reading_order
from pipelines.parsers.pdf_and_ocr.layout.margins import without_running_text
from pipelines.parsers.pdf_and_ocr.layout.paragraphs import page_blocks
from pipelines.parsers.pdf_and_ocr.layout.spans import Page, Rule, Span
from pipelines.parsers.structure.blocks import Block

__all__ = ["Page", "Rule", "Span", "laid_out"]


def laid_out(pages: list[Page]) -> Iterator[Block]:
    return page_blocks([list(reading_order(page)) for page in without_running_text(pages)])
