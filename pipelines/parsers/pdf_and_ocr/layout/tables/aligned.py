"""Tables without drawn columns: where one starts and ends, and which tables stand side by side."""

from itertools import pairwise

from pipelines.parsers.pdf_and_ocr.layout.grid import Band, is_value
from pipelines.parsers.pdf_and_ocr.layout.rules import Rule, between
from pipelines.parsers.pdf_and_ocr.layout.spans import Row, Span, is_figure, overlapped, space_between
from pipelines.parsers.pdf_and_ocr.layout.tables.bands import MOST_UPPER_LINES, column_bands, divided, widened
from pipelines.parsers.structure import patterns

_MOST_LONE_LABELS = 3  # lines in the first column with nothing beside them; more are prose


def table_extent(rows: list[Row], start: int, earliest: int, levels: list[Rule]) -> range | None:
    """The rows of the table whose first row with several cells is at `start`."""
    if len(rows[start]) < 2 or any(span.inset for span in rows[start]):
        return None
    below = range(start + 1, min(start + 1 + MOST_UPPER_LINES, len(rows)))
    labels = next((index for index in below if _are_group_labels(rows[start:index], rows[index])), start)
    bands, end = widened([], rows[labels]), labels + 1
    for index in range(end, len(rows)):
        row, space = divided(rows[index], bands), space_between(rows[index - 1], rows[index])
        is_ruled = bool(between(levels, rows[index - 1][0].middle, row[0].middle))
        if any(span.inset for span in row) or space > (5 if is_ruled else 3) or _starts_another(rows, labels, index):
            break
        if len(row) > 1 and not _fits(row, bands):
            bands = column_bands(rows[labels:end])  # labels that stood clear of their values so far are no columns
        if not (_fits(row, bands) if len(row) > 1 else _fits_alone(rows, end, index, bands)):
            break
        if len(row) > 1 or (end == index and space < 0.5 and len(overlapped(row[0], bands)) == 1):
            bands, end = widened(bands, row), index + 1
    if sum(len(row) > 1 for row in rows[start:end]) < 2:
        return None
    first = start
    while first > max(earliest, start - 2) and _is_upper_label(rows[first - 1], rows[first], bands):
        first -= 1
    return range(first, end)


def _fits(row: Row, bands: list[Band]) -> bool:
    touched = [overlapped(span, bands) for span in row]
    bridged = sum(len(columns) - 1 for columns in touched if columns)
    shared = sum(bool(left and right and left[-1] == right[0]) for left, right in pairwise(touched))
    return bridged <= (len(bands) > 2) + (len(bands) > 5) and shared <= 1


def _fits_alone(rows: list[Row], end: int, index: int, bands: list[Band]) -> bool:
    """A line of a cell that wraps, or the name of a section. It counts only if the table goes on after it."""
    span, last = rows[index][0], rows[end - 1][0]
    columns = overlapped(span, bands)
    if abs(span.size - last.size) > (0.35 if span.scanned else 0.15) * last.size:
        return False
    if len(columns) > 1 or span.right < bands[0][0]:
        is_before_values = any(is_value(one.text) for row in rows[index + 1 : index + 2] for one in row[1:])
        return end == index and is_before_values and len(columns) < len(bands) and span.text[-1] not in ".。"
    if columns == [0]:
        labels = sum(overlapped(row[0], bands) == [0] for row in rows[end:index])
        return labels < _MOST_LONE_LABELS and not patterns.BULLET.match(span.text)
    return bands[0][0] < span.centre < bands[-1][1] + 4 * span.size


def _starts_another(rows: list[Row], start: int, index: int) -> bool:
    """A row of labels, in bold or under a title of its own, after rows of values."""
    row, above = rows[index], rows[index - 1]
    if len(row) < 2 or index - start < 2 or any(is_value(span.text) for span in row):
        return False
    body = [one for one in rows[max(start + 1, index - 4) : index] if len(one) > 1]
    if all(span.bold for span in row):
        return any(not span.bold for one in body for span in one)
    is_numeric = bool(body) and all(is_value(one[-1].text) for one in body)
    is_apart = (len(above) == 1 and above[0].left < row[0].right) or space_between(above, row) > 1.5
    return is_numeric and is_apart and len(row) >= len(body[-1]) and not is_figure(row[-1].text)


def _are_group_labels(upper: list[Row], row: Row) -> bool:
    """Whether the lines above are labels for groups of this row's cells."""
    spans = [span for line in upper for span in line]
    if len(row) <= max(map(len, upper)) or any(patterns.FIELD.match(f"{one.text} ") for one in spans):
        return False
    if any(span.inset for span in spans + row) or any(space_between(*pair) > 1.6 for pair in pairwise([*upper, row])):
        return False
    return not any(is_value(span.text) for span in spans) and not all(is_value(span.text) for span in row[1:])


def _is_upper_label(row: Row, below: Row, bands: list[Band]) -> bool:
    """A single label over the header. A caption is centred over the table, or starts where it starts."""
    span, (left, right) = row[0], (bands[0][0], bands[-1][1])
    if (
        len(row) > 1
        or span.inset
        or space_between(row, below) > 1.3
        or abs(span.size - below[0].size) > 0.1 * span.size
    ):
        return False
    if len(divided(row, bands)) == len(bands):
        return True
    is_inside = span.left > bands[0][1] and span.right < right + 2 * span.size
    return is_inside and abs(span.centre - (left + right) / 2) > span.size and not patterns.FIELD.match(span.text)


def side_by_side(rows: list[Row], levels: list[Rule]) -> list[list[Span]]:
    """The spans of two tables, if these rows run through both; otherwise nothing."""
    bands = column_bands(rows)
    size = rows[0][0].size
    levels = between(levels, rows[0][0].top - size, rows[-1][0].bottom + size)
    for index in range(2, len(bands) - 1):
        middle = (bands[index - 1][1] + bands[index][0]) / 2
        left = [[span for span in row if span.centre < middle] for row in rows]
        right = [[span for span in row if span.centre >= middle] for row in rows]
        if any(level.start < bands[index - 1][1] and bands[index][0] < level.end for level in levels):
            continue
        is_ruled = _is_underlined(bands[:index], levels) and _is_underlined(bands[index:], levels)
        if is_ruled or _repeats_header(left, right) or _stand_apart(left, right, bands, index):
            return [[span for row in side for span in row] for side in (left, right)]
    return []


def _is_underlined(bands: list[Band], levels: list[Rule]) -> bool:
    return any(level.start < bands[0][1] and bands[1][0] < level.end for level in levels)


def _repeats_header(left: list[Row], right: list[Row]) -> bool:
    """Rows of labels that repeat under group labels have a column before them, so they do not start alike."""
    first = next((at for at, row in enumerate(left) if len(row) > 1), 0)
    labels, others = ([span.text for span in side[first]] for side in (left, right))
    has_corner = bool(labels) and left[first][0].left < min(row[0].right for row in left if row)
    return has_corner and len(labels) > 1 and labels == others[: len(labels)] and not any(map(is_figure, labels))


def _stand_apart(left: list[Row], right: list[Row], bands: list[Band], index: int) -> bool:
    """Each side has names and values, and one has rows that the other lacks, or they stand far apart."""
    gutters = [after[0] - before[1] for before, after in pairwise(bands)]
    ratio = gutters[index - 1] / max(*gutters[: index - 1], *gutters[index:], 1)
    body = [row for row in right[1:] if len(row) > 1]
    has_names = bool(body) and all(not is_figure(row[0].text) and is_figure(row[-1].text) for row in body)
    has_values = all(is_figure(row[-1].text) for row in left[2:] if row)
    is_uneven = any(
        len(one) > 1 and not other for pair in zip(left, right, strict=True) for one, other in (pair, pair[::-1])
    )
    return has_names and has_values and ratio > (1.3 if is_uneven else 3)
