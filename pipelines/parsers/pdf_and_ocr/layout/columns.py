"""Reading order. White space that runs down through several rows parts either columns of prose or those of a table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from pipelines.parsers.normalise import gap, join, width
from pipelines.parsers.pdf_and_ocr.layout.ruled import with_ruled_tables
from pipelines.parsers.pdf_and_ocr.layout.spans import Page, Row, Span, is_figure, merged, rows_of, space_between
from pipelines.parsers.structure import patterns

_NARROWEST_GUTTER = 0.6  # times the text's size
_SHORTEST_PROSE_LINE = 20


@dataclass(frozen=True, slots=True)
class Line:
    span: Span
    left: float  # the edges of its column
    right: float


Table = list[list[str]]
_Band = tuple[float, float]


def reading_order(page: Page) -> Iterator[Line | Table]:
    spans = with_ruled_tables(page)
    by_position = list(_region(spans))
    for item in _as_drawn(spans) if _cuts_sentences(spans, by_position) else by_position:
        yield [list(row) for row in item.span.table] if isinstance(item, Line) and item.span.table else item
    if page.askew:
        yield [[span.text] for span in page.askew]


def _cuts_sentences(drawn: list[Span], ordered: list[Line | Table]) -> bool:
    """Whether positions tear apart lines that the file draws one after the other, as in a diagram or brochure."""
    wrapped = [(above, span) for above, span in pairwise(drawn) if _is_below(above, span) and _wraps(above, span)]
    texts = (one.span.text if isinstance(one, Line) else "".join(map("".join, one)) for one in ordered)
    text = "".join(texts).replace(" ", "")
    cut = sum(f"{above.text}{span.text}".replace(" ", "") not in text for above, span in wrapped)
    return cut > max(2, len(wrapped) / 4)


def _is_below(above: Span, span: Span) -> bool:
    return 0.6 < (span.middle - above.middle) / span.size < 2 and span.left < above.right and above.left < span.right


def _wraps(above: Span, span: Span) -> bool:
    is_mid_sentence = span.text[0].islower() or not gap(above.text, span.text)
    return is_mid_sentence and width(above.text) >= _SHORTEST_PROSE_LINE and not above.scanned


def _as_drawn(spans: list[Span]) -> Iterator[Line]:
    boxes = [[spans[0]]]
    for span in spans[1:]:
        last = boxes[-1][-1]
        if abs(span.middle - last.middle) < span.size / 2 and span.left > last.right - span.size:
            boxes[-1][-1] = merged([last, span])
        elif _is_below(last, span):
            boxes[-1].append(span)
        else:
            boxes.append([span])
    for box in boxes:
        left, right = min(span.left for span in box), max(span.right for span in box)
        yield from (Line(span, left, right) for span in box)


def _region(spans: list[Span]) -> Iterator[Line | Table]:
    rows = [_with_markers_attached(row) for row in rows_of(spans)]
    left, right = min((span.left for span in spans), default=0), max((span.right for span in spans), default=0)
    done = index = tried = 0
    while index < len(rows):
        found = None
        if len(_bands(rows[index : index + 2])) > 1 and index >= tried:
            found, tried = _prose_columns(rows, index, done)
        found = found or _table(rows, index)
        if found:
            start, index, content = found
            yield from (Line(merged(row), left, right) for row in rows[done:start])
            yield from content
            done = index
        else:
            index += 1
    yield from (Line(merged(row), left, right) for row in rows[done:])


def _with_markers_attached(row: Row) -> Row:
    """A bullet, a number or a label is no column of its own."""
    result = [row[0]]
    for span in row[1:]:
        last = result[-1]
        distance = (span.left - last.right) / span.size
        marker = patterns.BULLET.fullmatch(f"{last.text} ") or patterns.NUMBER.fullmatch(f"{last.text} ")
        is_marker = marker and distance < 4 and (len(result) == 1 or last.text not in "-–")
        if last.text == "o" and len(result) == 1 and distance < 4:  # Word's second bullet
            result[-1] = merged([replace(last, text="•"), span])
        elif is_marker or distance < _NARROWEST_GUTTER:
            result[-1] = merged([last, span])
        else:
            result.append(span)
    return result


def _bands(rows: list[Row], bands: list[_Band] | None = None) -> list[_Band]:
    """The stretches from left to right that hold text."""
    slack = rows[0][0].size * _NARROWEST_GUTTER
    result: list[_Band] = []
    for left, right in sorted([*(bands or ()), *((span.left, span.right) for row in rows for span in row)]):
        if result and left - result[-1][1] < slack:
            result[-1] = (result[-1][0], max(result[-1][1], right))
        else:
            result.append((left, right))
    return result


_Found = tuple[int, int, list[Line | Table]]


def _prose_columns(rows: list[Row], start: int, earliest: int) -> tuple[_Found | None, int]:
    """Also returns the first row at which another try could find something else."""
    end, bands = start + 1, _bands([rows[start]])
    while end < len(rows) and len(wider := _bands([rows[end]], bands)) > 1 and not _ends_columns(rows, end, bands):
        end, bands = end + 1, wider
    tried = end if end - start > 60 else start + 1
    while start > earliest and space_between(rows[start - 1], rows[start]) < 2:
        wider = _bands([rows[start - 1]], bands)
        is_title = rows[start - 1][0].size > rows[start][0].size * 1.3  # it is no part of the column under it
        if len(wider) != len(bands) or is_title:
            break
        start, bands = start - 1, wider
    spans = [span for row in rows[start:end] for span in row]
    columns = [[span for span in spans if left <= span.left <= right] for left, right in bands]
    if len(columns) < 2 or end - start < 2 or not all(map(_is_prose, columns, bands)) or _is_grid(columns):
        return None, tried
    return (start, end, [item for column in columns for item in _region(column)]), tried


def _ends_columns(rows: list[Row], index: int, bands: list[_Band]) -> bool:
    row = rows[index]
    bridges = any(sum(span.left < right and left < span.right for left, right in bands) > 1 for span in row)
    is_settled = all(right - left > 10 * row[0].size for left, right in bands)
    return (bridges and is_settled) or (is_settled and space_between(rows[index - 1], row) > 2.5 and len(row) == 1)


def _is_prose(column: list[Span], band: _Band) -> bool:
    full = [span for span in column if span.right - span.left > 0.65 * (band[1] - band[0])]
    long = sum(len(span.text) for span in full if width(span.text) >= _SHORTEST_PROSE_LINE)
    return long >= 0.35 * sum(len(span.text) for span in column)


def _is_grid(columns: list[list[Span]]) -> bool:
    """Long cells can look like prose, but a table's rows start together, and none runs on into the next."""
    starts = [span.text[0] for column in columns for span in column]
    has_short_header = all(width(column[0].text) < _SHORTEST_PROSE_LINE for column in columns)
    is_aligned = all(abs(column[0].middle - columns[0][0].middle) < column[0].size / 2 for column in columns)
    is_even = len({len(column) for column in columns}) == 1
    return has_short_header and is_aligned and is_even and not any(map(str.islower, starts))


def _table(rows: list[Row], start: int) -> _Found | None:
    if len(rows[start]) < 2:
        return None
    end, bands = start + 1, _bands([rows[start]])
    while end < len(rows) and _extends_table(rows[end - 1], rows[end], bands):
        end, bands = end + 1, _bands([rows[end]], bands)
    if sum(len(row) > 1 for row in rows[start:end]) < 2:
        return None
    return start, end, [_cells(rows[start:end], bands)]


def _extends_table(above: Row, row: Row, bands: list[_Band]) -> bool:
    space, count = space_between(above, row), len(_bands([row], bands))
    if len(row) > 1:
        return space < 3 and count >= max(2, len(bands) - 1, len(row) - 1)
    is_inside = count == len(bands) and abs(row[0].size - above[0].size) < 0.2 * row[0].size
    return is_inside and space < 0.5 and not patterns.BULLET.match(row[0].text)


def _cells(rows: list[Row], bands: list[_Band]) -> Table:
    spaces = [space_between(above, row) for above, row in pairwise(rows)]
    table: Table = []
    for row, space in zip(rows, [9.0, *spaces], strict=True):
        cells = [" ".join(span.text for span in row if left <= span.left <= right) for left, right in bands]
        is_partial = not cells[0] or len(row) == 1 or cells[0][0].islower()
        is_wrapped = space < 0.45 and is_partial and (space < max(spaces) - 0.15 or len(row) * 2 <= len(bands))
        if is_wrapped and not any(is_figure(a) and is_figure(b) for a, b in zip(table[-1], cells, strict=True)):
            table[-1] = [join(pair) for pair in zip(table[-1], cells, strict=True)]
        else:
            table.append(cells)
    return table
