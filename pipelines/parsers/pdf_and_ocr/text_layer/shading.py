"""Where the colour behind a table's cells ends, one row ends as surely as at a line."""

from pipelines.parsers.pdf_and_ocr.layout.rules import Rule, joined_rules
from pipelines.parsers.pdf_and_ocr.layout.spans import Row, Span, rows_of
from pipelines.parsers.pdf_and_ocr.text_layer.frame import Box


def shade_edges(shades: list[Box], spans: list[Span]) -> list[Rule]:
    rows = [row for row in rows_of(spans) if len(row) > 1] if shades else []
    edges = joined_rules([Rule(side, box.left, box.right) for box in shades for side in (box.top, box.bottom)])
    return [edge for edge in edges if _borders_cells(edge, rows)]


def _borders_cells(edge: Rule, rows: list[Row]) -> bool:
    """Highlighted words do not."""
    near = (row for row in rows if abs(row[0].middle - edge.position) < 4 * row[0].size)
    return any(sum(edge.start < span.centre < edge.end for span in row) > 1 for row in near)
