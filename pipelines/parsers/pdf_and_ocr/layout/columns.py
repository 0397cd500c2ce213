"""Reading order. White space that runs down through several rows parts either columns of prose or those of a table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from pipelines.parsers.normalise import gap, width
from pipelines.parsers.pdf_and_ocr.layout.grid import Band, Grid
from pipelines.parsers.pdf_and_ocr.layout.rules import Rule, between
from pipelines.parsers.pdf_and_ocr.layout.spans import (
    CHECKBOXES,
    NARROWEST_GUTTER,
    Item,
    Line,
    Page,
    Row,
    Span,
    bands_of,
    merged,
    overlapped,
    rows_of,
    space_between,
)
from pipelines.parsers.pdf_and_ocr.layout.tables.aligned import side_by_side, table_extent
from pipelines.parsers.pdf_and_ocr.layout.tables.bands import aligned_grid
from pipelines.parsers.structure import blocks, patterns

_SHORTEST_PROSE_LINE = 20
_CURRENCIES = "$€£¥￥"

_Found = tuple[range, list[Item]]


def reading_order(page: Page) -> Iterator[Item]:
    by_position = list(_region(page.spans, page.levels))
    for item in _as_drawn(page.spans) if _cuts_sentences(page.spans, by_position) else by_position:
        yield item.span.inset if isinstance(item, Line) and item.span.inset else item
    if page.askew or page.notes:
        yield [blocks.lines(span.text for span in page.askew), *page.notes]


def _cuts_sentences(drawn: list[Span], ordered: list[Item]) -> bool:
    """Whether positions tear apart lines that the file draws one after the other, as in a diagram or brochure."""
    wrapped = [(above, span) for above, span in pairwise(drawn) if _is_below(above, span) and _wraps(above, span)]
    text = "".join(map(_text, ordered)).replace(" ", "")
    cut = sum(f"{above.text}{span.text}".replace(" ", "") not in text for above, span in wrapped)
    return cut > max(2, len(wrapped) / 4)


def _text(item: Item) -> str:
    if isinstance(item, Grid):
        return "".join(cell.text for row in item.rows for cell in row)
    return item.span.text if isinstance(item, Line) else ""


def _is_below(above: Span, span: Span) -> bool:
    return 0.6 < (span.middle - above.middle) / span.size < 2 and span.left < above.right and above.left < span.right


def _wraps(above: Span, span: Span) -> bool:
    is_mid_sentence = span.text[0].islower() or not gap(above.text, span.text)
    return is_mid_sentence and width(above.text) >= _SHORTEST_PROSE_LINE and not above.scanned


def _as_drawn(spans: list[Span]) -> Iterator[Line]:
    boxes = [[spans[0]]]
    for span in spans[1:]:
        last = boxes[-1][-1]
        is_beside = abs(span.middle - last.middle) < span.size / 2 and span.left > last.right - span.size
        if is_beside and not (span.inset or last.inset):
            boxes[-1][-1] = merged([last, span])
        elif _is_below(last, span):
            boxes[-1].append(span)
        else:
            boxes.append([span])
    for box in boxes:
        left, right = min(span.left for span in box), max(span.right for span in box)
        yield from (Line(span, left, right) for span in box)


def _region(spans: list[Span], levels: list[Rule]) -> Iterator[Item]:
    rows = [_with_markers_attached(row) for row in rows_of(spans)]
    left, right = min((span.left for span in spans), default=0), max((span.right for span in spans), default=0)
    levels = [level for level in levels if level.start < right and left < level.end]
    done = index = tried = 0
    while index < len(rows):
        found = None
        if len(bands_of(rows[index : index + 2])) > 1 and index >= tried:
            found, tried = _prose_columns(rows, index, done, levels)
        found = found or _tables(rows, index, done, levels)
        if found:
            extent, content = found
            yield from _lines(rows[done : extent.start], left, right)
            yield from content
            done = index = extent.stop
        else:
            index += 1
    yield from _lines(rows[done:], left, right)


def _lines(rows: list[Row], left: float, right: float) -> Iterator[Line]:
    for row in rows:
        for is_inset, run in groupby(row, lambda span: bool(span.inset)):
            for parts in ([span] for span in run) if is_inset else [list(run)]:
                yield Line(merged(parts), left, right, parts)


def _with_markers_attached(row: Row) -> Row:
    """A bullet, a number, a box to tick or a currency's sign is no column of its own."""
    result = [row[0]]
    for span in row[1:]:
        last = result[-1]
        distance = (span.left - last.right) / span.size
        marker = patterns.BULLET.fullmatch(f"{last.text} ") or patterns.NUMBER.fullmatch(f"{last.text} ")
        is_marker = marker and distance < 4 and (len(result) == 1 or last.text not in "-–✓✔")
        is_box = distance < 2 and (last.text[-1] in CHECKBOXES) != (span.text in CHECKBOXES)
        is_amount = last.text in _CURRENCIES and span.text.lstrip("(-")[:1].isdigit()
        if last.inset or span.inset:
            result.append(span)
        elif last.text == "o" and len(result) == 1 and distance < 4:  # Word's second bullet
            result[-1] = merged([replace(last, text="•"), span])
        elif is_marker or is_box or is_amount or distance < NARROWEST_GUTTER:
            result[-1] = merged([last, span])
        else:
            result.append(span)
    return result


def _prose_columns(rows: list[Row], start: int, earliest: int, levels: list[Rule]) -> tuple[_Found | None, int]:
    """Also returns the first row at which another try could find something else."""
    end, bands = start + 1, bands_of([rows[start]])
    while end < len(rows) and len(wider := bands_of([rows[end]], bands)) > 1 and not _ends_columns(rows, end, bands):
        end, bands = end + 1, wider
    tried = end if end - start > 60 else start + 1
    while start > earliest and space_between(rows[start - 1], rows[start]) < 2:
        wider = bands_of([rows[start - 1]], bands)
        is_title = rows[start - 1][0].size > rows[start][0].size * 1.3  # it is no part of the column under it
        if len(wider) != len(bands) or is_title:
            break
        start, bands = start - 1, wider
    spans = [span for row in rows[start:end] for span in row]
    columns = [[span for span in spans if left <= span.left <= right] for left, right in bands]
    if len(columns) < 2 or end - start < 2 or not all(map(_is_prose, columns, bands)) or _is_grid(columns):
        return None, tried
    inner = between(levels, rows[start][0].middle, rows[end - 1][0].middle)
    if sum(level.start < bands[0][1] and bands[1][0] < level.end for level in inner) > 1:
        return None, tried  # lines between rows
    return (range(start, end), [item for column in columns for item in _region(column, levels)]), tried


def _ends_columns(rows: list[Row], index: int, bands: list[Band]) -> bool:
    row = rows[index]
    bridges = any(len(overlapped(span, bands)) > 1 for span in row)
    is_settled = all(right - left > 10 * row[0].size for left, right in bands)
    return (bridges and is_settled) or (is_settled and space_between(rows[index - 1], row) > 2.5 and len(row) == 1)


def _is_prose(column: list[Span], band: Band) -> bool:
    full = [span for span in column if span.right - span.left > 0.65 * (band[1] - band[0])]
    long = sum(len(span.text) for span in full if width(span.text) >= _SHORTEST_PROSE_LINE)
    return long >= 0.35 * sum(len(span.text) for span in column)


def _is_grid(columns: list[list[Span]]) -> bool:
    """Long cells can look like prose, but a table's rows start together, and none runs on into the next."""
    starts = [span.text[0] for column in columns for span in column]
    if any(span.inset for column in columns for span in column):
        return False
    has_short_header = all(width(column[0].text) < _SHORTEST_PROSE_LINE for column in columns)
    is_aligned = all(abs(column[0].middle - columns[0][0].middle) < column[0].size / 2 for column in columns)
    is_even = len({len(column) for column in columns}) == 1
    return has_short_header and is_aligned and is_even and not any(map(str.islower, starts))


def _tables(rows: list[Row], start: int, earliest: int, levels: list[Rule]) -> _Found | None:
    if not (extent := table_extent(rows, start, earliest, levels)):
        return None
    rows = rows[extent.start : extent.stop]
    if sides := side_by_side(rows, levels):
        return extent, [item for side in sides for item in _region(side, levels)]
    return extent, [aligned_grid(rows, levels)]
