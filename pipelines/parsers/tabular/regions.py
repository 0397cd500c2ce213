"""Telling apart the tables that share a sheet, side by side or one below the other."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile, zip_longest

from pipelines.parsers.normalise import width
from pipelines.parsers.structure.tables import Cell, Row, text_of
from pipelines.parsers.tabular.rows import figures, filled, is_bold, is_figure, numeric_columns, starts

#: Two tables of more rows than this do not end in the same row by chance.
_LONGEST_TWINS = 30
_MOST_COMPARED = 30


def regions(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """In reading order. A blank row is an empty one."""
    rows = _trimmed(rows)
    parts = _side_by_side(rows)
    if len(parts) == 1:
        parts = _stacked(rows)
    if len(parts) > 1:
        yield from (region for part in parts for region in regions(part))
    elif rows:
        yield rows


def _trimmed(rows: Sequence[Row]) -> list[Row]:
    kept: list[Row] = [row for is_used, run in groupby(rows, key=any) for row in (run if is_used else [[]])]
    return kept[bool(kept and not kept[0]) : len(kept) - bool(kept and not kept[-1])]


def _side_by_side(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """An empty column may also be a mere gap within one table, so it divides only where both sides stand alone."""
    runs = _runs_of_columns(rows)
    edges = [0]
    for start, end in runs[1:]:
        if _are_separate(_columns(rows, edges[-1], start), _columns(rows, start, end)):
            edges.append(start)
    return [_columns(rows, *pair) for pair in pairwise([*edges, runs[-1][1]])] if len(edges) > 1 else [rows]


def _runs_of_columns(rows: Sequence[Row]) -> list[tuple[int, int]]:
    """A title may run across a gap."""
    tabular = [row for row in rows if filled(row) > 1]
    used = list(map(any, zip_longest(*tabular, fillvalue="")))
    for row in tabular if not all(used) else ():
        for column, cell in enumerate(row):
            if isinstance(cell, Cell) and cell.columns > 1:
                used[column : column + cell.columns] = [True] * cell.columns
    edges = [at for at, (before, this) in enumerate(pairwise([False, *used, False])) if before != this]
    runs = list(zip(edges[::2], edges[1::2], strict=True))
    return [*runs[:-1], (runs[-1][0], max(map(len, rows)))] if runs else []


def _columns(rows: Sequence[Row], start: int, end: int) -> list[Row]:
    return [row[start:end] for row in rows]


def _are_separate(left: Sequence[Row], right: Sequence[Row]) -> bool:
    ours, theirs = ([index for index, row in enumerate(side) if filled(row) > 1] for side in (left, right))
    if len(ours) < 2 or len(theirs) < 2 or figures(left[ours[0]]) or figures(right[theirs[0]]):
        return False
    headers = left[ours[0]], right[theirs[0]]
    if abs(ours[0] - theirs[0]) > 1 or _first(headers[0]) == _first(headers[1]):
        return True
    if ours[-1] == theirs[-1] and len(theirs) > _LONGEST_TWINS:
        return False
    body = [right[index] for index in theirs[1:]]
    has_row_names = not any(is_figure(row[0]) for row in body) and len({text_of(row[0]) for row in body}) == len(body)
    if not has_row_names:
        return ours[0] != theirs[0] and ours[-1] != theirs[-1]
    is_unbroken = theirs[-1] - theirs[0] < len(theirs)
    have_titles = all(any(map(any, side[:top])) for side, top in ((left, ours[0]), (right, theirs[0])))
    have_figures = any(map(numeric_columns, body)) and any(numeric_columns(left[index]) for index in ours[1:])
    return have_titles or have_figures or (is_unbroken and (ours[0], ours[-1]) != (theirs[0], theirs[-1]))


def _first(row: Row) -> str:
    return next(filter(None, map(text_of, row)), "")


def _stacked(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """A blank row ends a table only where a new header follows."""
    edges = [0]
    for index in (index for index, row in enumerate(rows) if not row):
        if _is_new_table(rows[max(index - _MOST_COMPARED, edges[-1]) : index], rows[index + 1 : index + 9]):
            edges.append(index)
    return [rows[start:end] for start, end in pairwise([*edges, len(rows)])]


def _is_new_table(above: Sequence[Row], below: Sequence[Row]) -> bool:
    ending = [row for row in above if filled(row) > 1]
    opening = [row for row in takewhile(bool, below) if filled(row) > 1]
    may_be_header = len(ending) > 1 and len(opening) > 1 and not figures(opening[0])
    if may_be_header and ((is_bold(opening[0]) and not is_bold(opening[-1])) or _has_other_columns(ending, opening)):
        return True
    return bool(ending) and _has_new_labels(ending[-1], below)


def _has_other_columns(above: Sequence[Row], below: Sequence[Row]) -> bool:
    """Each side fills its own columns throughout, and the lower one has a column that the upper header lacks."""
    old, new = ({frozenset(starts(row)) for row in side} for side in (above, below))
    return len(old) == len(new) == 1 and len(below) > 2 and len(above) < _MOST_COMPARED and not new.pop() <= old.pop()


def _has_new_labels(above: Row, below: Sequence[Row]) -> bool:
    """Between two rows with numbers stand perhaps titles, and then words over every column of numbers."""
    words = list(takewhile(lambda row: not figures(row), filter(None, below)))
    first = next(filter(figures, below), None)
    if not words or not first or not numeric_columns(above):
        return False
    *titles, header = words
    labels = [text_of(header[column]) if column < len(header) else "" for column in figures(first)]
    if not all(labels) or any(filled(title) >= filled(header) for title in titles):
        return False
    return filled(header) > 1 and (bool(titles) or len({label for label in labels if width(label) > 3}) > 1)
