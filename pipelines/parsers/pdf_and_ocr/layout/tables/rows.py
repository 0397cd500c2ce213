"""Lines of text in known columns become the rows of a table, with the cells that span several."""

import math
from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from itertools import pairwise

from pipelines.parsers.normalise import join
from pipelines.parsers.pdf_and_ocr.layout.grid import Band, Entry, Grid, header_rows
from pipelines.parsers.pdf_and_ocr.layout.rules import TOLERANCE, edges
from pipelines.parsers.pdf_and_ocr.layout.spans import is_figure
from pipelines.parsers.pdf_and_ocr.layout.tables.pieces import (
    Piece,
    holds_several_rows,
    is_one_label,
    stacks_of,
    wrapped_pairs,
)

_Row = list[Piece]


def grid_of(pieces: list[Piece], bands: list[Band], is_ruled: bool) -> Grid:
    """In a table with drawn columns, the pieces are completed in place."""
    levels = edges([side for piece in pieces for side in (piece.ceiling, piece.floor) if math.isfinite(side)])
    tall = [stack for stack in stacks_of(pieces) if _is_merged(stack, levels)]
    labels = [stack for stack in tall if is_ruled or is_one_label(stack, pieces)]
    merged = set(map(_joined, labels))
    strips: defaultdict[int, list[Piece]] = defaultdict(list)
    for piece in pieces:
        if piece.lines and piece not in merged:
            strips[bisect(levels, piece.middle)].append(piece)
    rows = _rows([strips[number] for number in sorted(strips)], bands, is_ruled) or [list(merged)]
    cells = [piece for piece in pieces if piece.lines]
    places = _places(cells, rows, merged)
    grid = _grid(places, len(rows), bands, is_ruled)
    if not is_ruled:
        for cell, group in _centred_labels(places, rows, header_rows(grid.rows)).items():
            at = places[cell].start
            for entry in grid.rows[at][:1]:
                entry.centred_on = range(group.start - at, group.stop - at)
    return grid


def _is_merged(stack: list[Piece], levels: list[float]) -> bool:
    """Whether lines between rows stop at this cell."""
    is_tall = bisect(levels, stack[0].floor - TOLERANCE) > bisect(levels, stack[0].ceiling + TOLERANCE)
    return is_tall and (len(stack) == 1 or not all(is_figure(piece.text) for piece in stack))


def _joined(stack: list[Piece]) -> Piece:
    """The first piece takes the lines of the others."""
    for piece in stack[1:]:
        stack[0].lines += piece.lines
        piece.lines = []
    return stack[0]


def _rows(strips: list[list[Piece]], bands: list[Band], is_ruled: bool) -> list[_Row]:
    """A strip is what stands between two drawn lines. It is one row where such lines part all rows."""
    counts = [max(map(len, stacks_of(strip))) for strip in strips]
    rows: list[_Row] = []
    for number, strip in enumerate(strips):
        is_header = number == 0 and len(strips) > 1 and counts[0] <= (4 if is_ruled else 3)
        is_body = len(strips) < 3 or (not is_ruled and counts[number] * 2 > sum(counts))
        if (is_header or not is_body or counts[number] == 1) and not holds_several_rows(strip):
            rows.append([_joined(stack) for stack in stacks_of(strip)])
        else:
            rows += _divided(strip, bands, is_ruled)
    return rows


def _divided(strip: list[Piece], bands: list[Band], is_ruled: bool) -> list[_Row]:
    is_certain = is_ruled and holds_several_rows(strip)
    for upper, lower in sorted(wrapped_pairs(strip, bands), key=lambda pair: -pair[1].top):
        _joined([upper, lower])
    cells = [piece for piece in strip if piece.lines]
    stacks = stacks_of(cells)
    if is_ruled and not is_certain and sum(len(stack) > 1 for stack in stacks) < 2:  # the paragraphs of one cell
        return [[_joined(stack) for stack in stacks]]
    return _level_with_each_other(cells)


def _level_with_each_other(cells: list[Piece]) -> list[_Row]:
    rows: list[_Row] = []
    for cell in sorted(cells, key=lambda cell: cell.bottom):
        if rows and cell.lines[0].middle < rows[-1][0].bottom - 0.1 * cell.lines[0].size:
            rows[-1].append(cell)
        else:
            rows.append([cell])
    gaps = [lower.top - upper.bottom for stack in stacks_of(cells) for upper, lower in pairwise(stack)]
    padding = max(min(gaps, default=0), 0)
    inner = range(1, len(rows) - 1)
    return [row for at, row in enumerate(rows) if at not in inner or not _straddles(rows[at - 1 : at + 2], padding)]


def _straddles(rows: list[_Row], padding: float) -> bool:
    """Whether the middle one is only labels, centred between two rows that leave no room for a third."""
    above, row, below = rows
    taken = {column for cell in above + below for column in cell.columns}
    room = min(cell.top for cell in below) - max(cell.bottom for cell in above)
    return room < 2 * padding + 0.7 * row[0].lines[0].size and not any(cell.columns[0] in taken for cell in row)


def _places(cells: list[Piece], rows: list[_Row], merged: set[Piece]) -> dict[Piece, range]:
    """The rows that each cell takes up."""
    own = {cell: number for number, row in enumerate(rows) for cell in row}
    middles = [min(row, key=lambda cell: cell.bottom).middle for row in rows]
    neighbours = Counter((column, cell.ceiling) for cell in cells for column in cell.columns)
    places: dict[Piece, range] = {}
    labelled: set[tuple[int, int]] = set()  # the row and column to the right of a label for several rows
    for cell in sorted(cells, key=lambda cell: cell.columns.start):
        boxed = range(bisect(middles, cell.ceiling), bisect(middles, cell.floor))
        at = own.get(cell, max(bisect_left(middles, cell.middle) - 1, 0))
        place = range(at, at + 1 if cell in own or cell in merged else at + 2)
        is_alone = all(neighbours[column, cell.ceiling] == 1 for column in cell.columns)
        if len(boxed) > 1 and is_alone and math.isfinite(cell.ceiling):
            is_label = not cell.columns.start or (at, cell.columns.start) in labelled or cell not in own
            if cell in merged or (is_label and _heads(cell, rows[boxed[0]], rows[boxed[-1]])):
                place = boxed
                labelled.update((number, cell.columns.stop) for number in boxed)
        places[cell] = boxed if cell in merged and boxed else place
    return places


def _heads(cell: Piece, first: _Row, last: _Row) -> bool:
    return cell in first or _is_centred(cell, first, last)


def _is_centred(cell: Piece, first: _Row, last: _Row) -> bool:
    tops, bottoms = [one.top for one in first if one is not cell], [one.bottom for one in last if one is not cell]
    middle = (min(tops, default=cell.top) + max(bottoms, default=cell.bottom)) / 2
    return abs(middle - cell.middle) < 0.5 * cell.lines[0].size


def _centred_labels(places: dict[Piece, range], rows: list[_Row], start: int) -> dict[Piece, range]:
    """Labels in the first column that each stand in the middle of their rows, if these make up the whole table."""
    labels = [cell for cell, place in places.items() if not cell.columns.start and place.start >= start]
    labels.sort(key=lambda cell: cell.top)
    if not labels:
        return {}
    found = {}
    for cell, limit in zip(labels, [*(places[cell].start for cell in labels[1:]), len(rows)], strict=True):
        ends = (end for end in range(places[cell].start, limit) if _is_centred(cell, rows[start], rows[end]))
        if (end := next(ends, None)) is None:
            return {}
        found[cell], start = range(start, end + 1), end + 1
    return found if start == len(rows) else {}


def _grid(places: dict[Piece, range], count: int, bands: list[Band], is_ruled: bool) -> Grid:
    rows: list[list[Entry]] = [[] for _ in range(count)]
    taken: dict[tuple[int, int], Entry] = {}
    for cell, place in sorted(places.items(), key=lambda item: (len(item[1]) * len(item[0].columns), item[0].top)):
        text, first = join(line.text for line in cell.lines), cell.columns.start
        free = [row for row in place if all((row, column) not in taken for column in cell.columns)]
        if not free:  # cells overlap where lines are missing or text overflows, and none may hide another
            other = next(taken[place[0], column] for column in cell.columns if (place[0], column) in taken)
            other.text = f"{other.text} {text}"
            continue
        height = next((offset for offset, row in enumerate(free) if row != free[0] + offset), len(free))
        entry = Entry(text, first, len(cell.columns), height, all(line.bold for line in cell.lines))
        taken.update({(row, column): entry for row in free[:height] for column in cell.columns})
        rows[free[0]].append(entry)
    bottom = max(cell.bottom for cell in places)
    return Grid([sorted(row, key=lambda entry: entry.column) for row in rows], bands, bottom, is_ruled)
