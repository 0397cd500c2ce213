"""Tables whose columns are drawn."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from pipelines.parsers.pdf_and_ocr.layout.grid import Grid
from pipelines.parsers.pdf_and_ocr.layout.rules import TOLERANCE, Rule, between, edges, either_side
from pipelines.parsers.pdf_and_ocr.layout.spans import Page, Row, Span, merged, rows_of, usual_size
from pipelines.parsers.pdf_and_ocr.layout.tables.pieces import Piece
from pipelines.parsers.pdf_and_ocr.layout.tables.rows import grid_of

_MOST_RULES = 2000  # more make a drawing, not a table
_MOST_LINES_IN_A_CELL = 30  # more make the frame of a page, or its columns

_Frame = tuple[list[Rule], list[Rule]]  # uprights and levels


def with_ruled_tables(page: Page) -> Page:
    """The spans of each ruled table are replaced by one that stands for it."""
    if not page.uprights or len(page.uprights) + len(page.levels) > _MOST_RULES:
        return page
    frames = [part for frame in _frames(page) for part in _stacked(*frame)]
    for uprights, levels in sorted(frames, key=lambda frame: _extent(*frame)[1] - _extent(*frame)[0]):  # inner first
        page = _with_table(page, uprights, levels)
    return page


def _frames(page: Page) -> Iterator[_Frame]:
    """Groups of lines that touch."""
    groups: dict[int, _Frame] = {id(level): ([], [level]) for level in page.levels}
    for upright in page.uprights:
        near = between(page.levels, upright.start - TOLERANCE, upright.end + TOLERANCE)
        met = [groups[id(one)] for one in near if one.start - TOLERANCE <= upright.position <= one.end + TOLERANCE]
        if not met:
            continue
        group, *others = {id(one): one for one in met}.values()
        group[0].append(upright)
        for uprights, levels in others:
            group[0].extend(uprights)
            group[1].extend(levels)
            groups.update({id(level): group for level in levels})
    yield from (
        (sorted(one[0]), sorted(one[1])) for one in {id(one): one for one in groups.values()}.values() if one[0]
    )


def _stacked(uprights: list[Rule], levels: list[Rule]) -> Iterator[_Frame]:
    """One table ends and another begins at a line where all columns end and others begin."""
    left, right = _extent(uprights, levels)
    inner = [rule for rule in uprights if left + TOLERANCE < rule.position < right - TOLERANCE]
    cuts = [level.position for level in levels if _columns_change(inner, level.position)]
    for top, bottom in pairwise([-math.inf, *cuts, math.inf]):
        clipped = (Rule(rule.position, max(rule.start, top), min(rule.end, bottom)) for rule in uprights)
        if own := [rule for rule in clipped if rule.end - rule.start > TOLERANCE]:
            yield own, between(levels, top - TOLERANCE, bottom + TOLERANCE)


def _columns_change(inner: list[Rule], position: float) -> bool:
    above = [rule for rule in inner if rule.start < position - TOLERANCE < rule.end]
    below = [rule for rule in inner if rule.start < position + TOLERANCE < rule.end]
    if not above or not below or not set(above).isdisjoint(below):
        return False
    return all(abs(one.position - other.position) > TOLERANCE for one in above for other in below)


def _extent(crossing: list[Rule], along: list[Rule]) -> tuple[float, float]:
    """A table may lack its outer border."""
    ends = [crossing[0].position, crossing[-1].position, *(end for rule in along for end in (rule.start, rule.end))]
    return min(ends), max(ends)


def _with_table(page: Page, uprights: list[Rule], levels: list[Rule]) -> Page:
    (left, right), (top, bottom) = _extent(uprights, levels), _extent(levels, uprights)
    sides = edges([left, right, *(rule.position for rule in uprights)])
    if len(sides) < 3:
        return page
    inside = [span for span in page.spans if left < span.centre < right and top < span.middle < bottom]
    turned = [span for span in page.askew if _fits_a_cell(span, uprights, levels, (left, right, top, bottom))]
    if sum(len(span.text) for span in inside if span.inset) * 2 > sum(len(span.text) for span in inside):
        return page  # it only arranges other tables or pictures
    levels = sorted([Rule(top - 0.1, left, right), *levels, Rule(bottom + 0.1, left, right)])
    pieces = _without_titles(list(_pieces(inside + turned, uprights, levels, sides)), len(sides) - 1)
    if not pieces or not _is_table(grid := grid_of(pieces, list(pairwise(sides)), is_ruled=True), pieces):
        return page
    taken = {id(span) for piece in pieces for span in piece.sources}
    size, top = usual_size(inside), min(span.top for piece in pieces for span in piece.sources)
    text = " ".join(cell.text for row in grid.rows for cell in row)
    table = Span(text, left, top, right, top + size, size, inset=grid)
    spans = dict.fromkeys(table if id(span) in taken else span for span in [*page.spans, table])
    return replace(page, spans=list(spans), askew=[span for span in page.askew if id(span) not in taken])


def _fits_a_cell(span: Span, uprights: list[Rule], levels: list[Rule], extent: tuple[float, ...]) -> bool:
    """A label that is turned to fit a narrow column does; a watermark does not."""
    left, right = either_side(uprights, span.centre, span.middle)
    top, bottom = either_side(levels, span.middle, span.centre)
    is_within = max(left, extent[0]) - TOLERANCE < span.left and span.right < min(right, extent[1]) + TOLERANCE
    return is_within and max(top, extent[2]) - TOLERANCE < span.top and span.bottom < min(bottom, extent[3]) + TOLERANCE


def _pieces(spans: list[Span], uprights: list[Rule], levels: list[Rule], sides: list[float]) -> Iterator[Piece]:
    def nearest(position: float) -> int:
        return max(bisect(sides, position + 0.1) - 1, 0)

    cells: defaultdict[tuple[int, int, float, float], list[Span]] = defaultdict(list)
    for span in spans:
        left, right = either_side(uprights, span.centre, span.middle)
        first = min(nearest(left), len(sides) - 2)
        cells[first, max(nearest(right), first + 1), *either_side(levels, span.middle, span.centre)].append(span)
    for (first, stop, ceiling, floor), content in cells.items():
        for line in rows_of(content):
            for columns, parts in _by_column(line, range(first, stop), sides):
                yield Piece([merged(parts)], columns, ceiling, floor, parts)


def _by_column(line: Row, columns: range, sides: list[float]) -> list[tuple[range, Row]]:
    """Labels often stand over their columns with no lines between them."""
    if len(line) > 1 and len(columns) == len(line):
        places = list(zip(columns, line, strict=True))
        if all(sides[column] < span.centre < sides[column + 1] for column, span in places):
            return [(range(column, column + 1), [span]) for column, span in places]
    return [(columns, line)]


def _without_titles(pieces: list[Piece], count: int) -> list[Piece]:
    """Lines across the whole top of a frame are no cells, and may be headings."""
    top = min((piece.top for piece in pieces if len(piece.columns) < count), default=None)
    return [piece for piece in pieces if top is not None and piece.lines[0].middle > top]


def _is_table(grid: Grid, pieces: list[Piece]) -> bool:
    has_columns = len({cell.column for row in grid.rows for cell in row}) > 1
    is_page = len(grid.rows) < 3 and any(len(piece.lines) > _MOST_LINES_IN_A_CELL for piece in pieces)
    return has_columns and not is_page
