"""The columns of a table that has only white space between them, and the columns that each label stands over."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import groupby

from pipelines.parsers.pdf_and_ocr.layout.grid import Band, Grid, is_value
from pipelines.parsers.pdf_and_ocr.layout.rules import Rule, between, either_side
from pipelines.parsers.pdf_and_ocr.layout.spans import Row, Span, merged, overlapped
from pipelines.parsers.pdf_and_ocr.layout.tables.pieces import Piece
from pipelines.parsers.pdf_and_ocr.layout.tables.rows import grid_of

MOST_UPPER_LINES = 3  # of a header, above the line that names each column


def aligned_grid(rows: list[Row], levels: list[Rule]) -> Grid:
    bands, upper = column_bands(rows), _upper_lines(rows)
    size = rows[0][0].size
    levels = between(levels, rows[0][0].top - 1.5 * size, rows[-1][0].bottom + 1.5 * size)
    borders = [level for level in levels if not _underlines(level, rows)]
    pieces = []
    rows = [divided(row, bands) for row in rows]
    for number, row in enumerate(rows):
        if number < upper:
            places = _groups(row, rows[upper], bands, levels, is_topmost=number == 0 and upper > 1)
        else:
            places = [columns_of(span, bands) if number == upper else _column_of_value(span, bands) for span in row]
        for columns, run in groupby(zip(places, row, strict=True), lambda pair: pair[0]):
            line = merged([span for _, span in run])
            pieces.append(Piece([line], columns, *either_side(borders, line.middle, line.centre), []))
    return grid_of(pieces, bands, is_ruled=False)


def _underlines(level: Rule, rows: list[Row]) -> bool:
    """As under a link."""
    near = (span for row in rows if abs(row[0].bottom - level.position) < row[0].size / 2 for span in row)
    return any(span.left - 1 < level.start and level.end < span.right + 1 for span in near)


def divided(row: Row, bands: list[Band]) -> Row:
    """Cells in narrow columns can stand as close as words."""
    result: Row = []
    for span in row:
        columns = [tuple(overlapped(part, bands)) for part in span.parts]
        is_cells = len(columns) > 1 and len(set(columns)) == len(columns) and all(len(one) == 1 for one in columns)
        result += span.parts if is_cells else [span]
    return result


def widened(bands: list[Band], row: Row) -> list[Band]:
    """With room for the row's spans, but for those that run over several columns."""
    bands = list(bands)
    for span in row:
        columns = overlapped(span, bands)
        if not columns:
            bands = sorted([*bands, (span.left, span.right)])
        elif len(columns) == 1:
            left, right = bands[columns[0]]
            bands[columns[0]] = (min(left, span.left), max(right, span.right))
    return bands


def column_bands(rows: list[Row]) -> list[Band]:
    rows = rows[_upper_lines(rows) :]
    fullest_first = sorted(rows, key=lambda row: (-len(row), sum(span.right - span.left for span in row)))
    bands = _with_strays_joined(reduce(widened, fullest_first, []), rows)
    return reduce(widened, fullest_first, bands)


def _upper_lines(rows: list[Row]) -> int:
    """How many lines stand above the fullest one of the header."""
    best = 0
    for index, row in enumerate(rows[: min(MOST_UPPER_LINES + 1, len(rows) - 1)]):
        if any(is_value(span.text) for span in row):
            break
        if len(row) > len(rows[best]) and (len(rows[0]) * 2 <= len(row) + 2 or rows[0][0].left > row[0].right):
            best = index
    return best


def _with_strays_joined(bands: list[Band], rows: list[Row]) -> list[Band]:
    """A centred label need not overlap the short values under it. But no row has two cells in one column."""
    users: list[set[int]] = [set() for _ in bands]
    for number, row in enumerate(rows):
        for columns in (overlapped(span, bands) for span in divided(row, bands)):
            if len(columns) == 1:
                users[columns[0]].add(number)
    bands = list(bands)
    while strays := [at for at in range(len(bands) - 1) if users[at].isdisjoint(users[at + 1])]:
        at = min(strays, key=lambda at: bands[at + 1][0] - bands[at][1])
        bands[at : at + 2], users[at : at + 2] = [(bands[at][0], bands[at + 1][1])], [users[at] | users[at + 1]]
    return bands


def columns_of(span: Span, bands: list[Band]) -> range:
    columns = overlapped(span, bands) or [min(range(len(bands)), key=lambda at: abs(sum(bands[at]) / 2 - span.centre))]
    return range(columns[0], columns[-1] + 1)


def _column_of_value(span: Span, bands: list[Band]) -> range:
    """A value that is too long for its column is no value of the next."""
    columns = columns_of(span, bands)
    if span.left < bands[columns[0]][0] + span.size:
        return columns[:1]
    return columns[-1:] if span.right > bands[columns[-1]][1] - span.size else columns


def _groups(line: Row, labels: Row, bands: list[Band], levels: list[Rule], is_topmost: bool) -> list[range]:
    """The columns under each label of an upper line: as a rule under it shows, or as the labels below repeat."""
    counts = Counter(span.text for span in labels)
    repeated = [columns_of(span, bands).start for span in labels if counts[span.text] > 1]
    places = [columns_of(span, bands) for span in line]
    heads = [at for at, place in enumerate(places) if repeated and repeated[0] < place.stop <= repeated[-1] + 1]
    if heads and len(heads) in {max(counts.values()), int(is_topmost)} and not len(repeated) % len(heads):
        step = len(repeated) // len(heads)
        for number, at in enumerate(heads):
            places[at] = range(repeated[number * step], repeated[number * step + step - 1] + 1)
        return places
    for at, span in enumerate(line):
        room = range(places[at - 1].stop if at else 0, places[at + 1].start if at + 1 < len(line) else len(bands))
        places[at] = next(_spanned(span, line, room, bands, levels), places[at])
    return places


def _spanned(span: Span, line: Row, room: range, bands: list[Band], levels: list[Rule]) -> Iterator[range]:
    for level in between(levels, span.middle, span.bottom + span.size):
        if [one for one in line if level.start < one.centre < level.end] == [span]:
            under = [at for at in room if level.start < sum(bands[at]) / 2 < level.end]
            if under and len(under) < len(bands):
                yield range(under[0], under[-1] + 1)
    columns = overlapped(span, bands)
    if (
        len(columns) == 1
        and bands[columns[0]][0] - span.size < span.left < span.right < bands[columns[0]][1] + span.size
    ):
        return  # the first line of a label that wraps
    ranges = [range(first, last + 1) for first in room for last in room if first < last and first]
    errors = {one: abs((bands[one[0]][0] + bands[one[-1]][1]) / 2 - span.centre) for one in ranges}
    yield from sorted((one for one in ranges if errors[one] < 1.5 * span.size), key=len, reverse=True)
