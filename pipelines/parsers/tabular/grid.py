"""The cells of a sheet or CSV file, as people lay them out: titles, blank rows, several tables, remarks."""

from collections.abc import Iterator, Sequence

from pipelines.parsers.normalise import width
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.forms import opens_with_a_value
from pipelines.parsers.structure.tables import Row, Table, noted, text_of
from pipelines.parsers.tabular.headers import header
from pipelines.parsers.tabular.regions import regions
from pipelines.parsers.tabular.rows import filled, is_bold

_LONGEST_FORM = 50


def grid_blocks(rows: Sequence[Row]) -> Iterator[Block]:
    """The cells must be stripped, and an empty one the empty string."""
    for region in regions(rows):
        (top, labels), remarks = header(region), remarks_index(region)
        if len(labels) == 1 and _is_form(region[top:remarks]):
            labels = []
        yield from map(_paragraph, region[:top])
        yield Table([*labels, *region[top + len(labels) : remarks]], len(labels))
        yield from map(_paragraph, region[max(remarks, top + len(labels)) :])


def _is_form(table: Sequence[Row]) -> bool:
    """Labels with their values beside them: the first row is then no header."""
    if not 1 < len(table) <= _LONGEST_FORM:
        return False
    pairs = [[cell for cell in row if text_of(cell)] for row in table if row]
    if not all(0 < len(pair) <= 2 for pair in pairs) or len(pairs[0]) < 2 or is_bold(pairs[0][1:]):
        return False
    return all(is_bold(pair[:1]) for pair in pairs) or opens_with_a_value([list(map(text_of, pair)) for pair in pairs])


def _paragraph(row: Row) -> Block:
    return blocks.paragraph(" ".join(map(noted, row)))


def remarks_index(table: Sequence[Row]) -> int:
    """Remarks under a table stand apart from it, each alone in its row."""
    end = next((index + 1 for index in reversed(range(len(table))) if filled(table[index]) > 1), len(table))
    are_remarks = any(width(text_of(cell)) > 30 for row in table[end:] for cell in row)
    return next((index for index in range(end, len(table)) if not table[index] and are_remarks), len(table))
