"""From text at positions on pages, as PDF and OCR give it, to paragraphs, headings and tables in reading order."""

from pipelines.parsers.pdf_and_ocr.layout.columns import reading_order
from pipelines.parsers.pdf_and_ocr.layout.footnotes import beside_their_marks, with_footnotes
from pipelines.parsers.pdf_and_ocr.layout.line_numbers import without_line_numbers
from pipelines.parsers.pdf_and_ocr.layout.margins import without_running_text
from pipelines.parsers.pdf_and_ocr.layout.paragraphs import page_blocks
from pipelines.parsers.pdf_and_ocr.layout.rules import Rule, joined_rules
from pipelines.parsers.pdf_and_ocr.layout.spans import CHECKBOXES, Page, Span, is_figure
from pipelines.parsers.pdf_and_ocr.layout.tables.continued import with_tables_joined
from pipelines.parsers.pdf_and_ocr.layout.tables.ruled import with_ruled_tables
from pipelines.parsers.structure.blocks import Block

__all__ = ["CHECKBOXES", "Page", "Rule", "Span", "is_figure", "joined_rules", "laid_out"]


def laid_out(pages: list[Page]) -> list[Block]:
    pages = without_running_text([with_ruled_tables(without_line_numbers(page)) for page in pages])
    items = [with_footnotes(list(reading_order(page))) for page in pages]
    return beside_their_marks(page_blocks(with_tables_joined(items, [page.height for page in pages])))
