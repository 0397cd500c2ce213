"""Which rows of a table on a sheet are its header."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from pipelines.parsers.structure.tables import Cell, Row, text_of
from pipelines.parsers.tabular.rows import figures, filled, numeric_columns, starts
from ragtrail.common.text import units

_MOST_ROWS = 5


def header(table: Sequence[Row]) -> tuple[int, list[Row]]:
    """Where it starts, and its rows. A label over several columns spans them, whether or not its cells were merged."""
    top = _main_row(table)
    rows = list(table[top : top + 1])
    while len(rows) < _MOST_ROWS and (below := table[top + len(rows) : top + len(rows) + 2]) and len(below) > 1:
        spanning = _spanning(rows[-1], below[0])
        if not _is_divided_by(spanning, rows[-1], *below):
            break
        rows[-1:] = [spanning, below[0]]
    while len(rows) < _MOST_ROWS and top and _groups(above := _spanning(table[top - 1], rows[0]), table[top - 1], rows):
        top, rows = top - 1, [above, *rows]
    if _gives_units(*table[top + len(rows) : top + len(rows) + 2]):
        rows.append(table[top + len(rows)])
    return top, rows


def _gives_units(row: Row = (), following: Row = ()) -> bool:
    words = (text_of(row[column]).strip("()（）[]") for column in starts(row))
    is_over_numbers = bool(starts(row)) and set(starts(row)) <= set(numeric_columns(following))
    return is_over_numbers and all(word == "-" or units.is_unit(word) for word in words)


def _main_row(table: Sequence[Row]) -> int:
    counts = Counter(count for row in table[:200] if (count := filled(row)) > 1)
    if not counts:
        return 0
    usual = max(counts, key=lambda count: (counts[count], count))
    used = [index for index, row in enumerate(table[:200]) if row]
    headers = (one for one, below in pairwise(used) if _is_header(table[one], table[below], below > one + 1, usual))
    return next(headers, next(index for index in used if filled(table[index]) == usual))


def _is_header(row: Row, following: Row, stands_apart: bool, usual: int) -> bool:
    count = filled(row)
    if count >= usual:
        return not (count == 2 and text_of(row[0]).endswith((":", "：")))
    if count == usual - 1 and not row[0] and numeric_columns(following):  # no label over the rows' names
        return True
    is_outdone = filled(following) > count and not figures(following)
    is_sparse = count * 2 <= usual and (stands_apart or filled(following) < usual)
    return count > 1 and not is_outdone and not is_sparse


def _spanning(row: Row, below: Row) -> Row:
    """Where nothing is merged, as in CSV, a label reaches to the next other one, over the labels below it."""
    if _spans(row) or not row:
        return row
    spanning: list[Cell | str] = [*row, *[""] * (len(below) - len(row))]
    firsts = [next(run) for _, run in groupby(starts(row), key=lambda column: text_of(row[column]))]
    for first, following in pairwise([*firsts, len(spanning)]):
        end = next((at for at in range(first, following) if at >= len(below) or not text_of(below[at])), following)
        if end - first > 1:
            cell = row[first]
            spanning[first] = (Cell(cell) if isinstance(cell, str) else cell)._replace(columns=end - first)
    return spanning


def _spans(row: Row) -> list[range]:
    return [range(at, at + cell.columns) for at, cell in enumerate(row) if isinstance(cell, Cell) and cell.columns > 1]


def _divided(row: Row, below: Row) -> list[range]:
    named = set(starts(below))
    return [span for span in _spans(row) if len(named.intersection(span)) > 1]


def _is_divided_by(spanning: Row, row: Row, below: Row, following: Row) -> bool:
    """Whether the row below a header names the parts of its groups, and is not the first row of values."""
    if not (groups := _divided(spanning, below)):
        return False
    within = {column for span in groups for column in span}
    is_blank_elsewhere = within.issuperset(starts(below)) and not within.issuperset(starts(row))
    if is_blank_elsewhere and _spans(row):
        return True
    labels_figures = not figures(below) and not within.isdisjoint(numeric_columns(following))
    return (labels_figures and (is_blank_elsewhere or len(groups) > 1)) or _repeats(groups, below)


def _groups(spanning: Row, row: Row, header: Sequence[Row]) -> bool:
    """Whether the row above a header groups its columns, and is not a title or a line such as "Printed: today"."""
    groups, texts = _divided(spanning, header[0]), [text_of(cell) for cell in row if text_of(cell)]
    if not groups or any(": " in f"{text} " or "：" in text for text in texts):
        return False
    if len(texts) == 1:
        return bool(_spans(row)) and groups[0].start > starts(header[-1])[0]
    lacks_labels = any(column >= len(header[0]) or not text_of(header[0][column]) for column in starts(row))
    return bool(_spans(row)) or lacks_labels or len(groups) > 1


def _repeats(groups: list[range], row: Row) -> bool:
    """The same words under two groups, which only those tell apart."""
    under = [{text_of(cell) for cell in row[span.start : span.stop]} - {""} for span in groups]
    return not figures(row) and any(len(one & other) > 1 for one, other in pairwise(under))
