"""The cells of a sheet or CSV file, as people lay them out: titles, blank rows, several tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from pipelines.parsers.normalise import width
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.tables import Table

Row = Sequence[str]

_NUMERIC = re.compile(r"[-+(]?[$€£¥]? ?\d[\d.,:/ -]*[%)]?")


def grid_blocks(rows: Sequence[Row]) -> Iterator[Block]:
    for table in _tables(rows):
        header, notes = _header_index(table), _notes_index(table)
        yield from (blocks.paragraph(" ".join(row)) for row in table[:header])
        yield Table(table[header:notes])
        yield from (blocks.paragraph(" ".join(row)) for row in table[notes:])


def _tables(rows: Sequence[Row]) -> list[list[Row]]:
    """Each run of blank rows stays, as one empty row. It ends a table only where a new header follows."""
    trimmed = ([cell.strip() for cell in row] for row in rows)
    kept: list[Row] = [row for filled, group in groupby(trimmed, key=any) for row in (group if filled else [[]])]
    starts = [0]
    for index, row in enumerate(kept):
        if not row and index and _is_new_table(kept[index - 1], kept[index + 1 : index + 9]):
            starts.append(index)
    return [kept[start:end] for start, end in pairwise([*starts, len(kept)])]


def _is_new_table(above: Row, below: Sequence[Row]) -> bool:
    """Between two rows with numbers stand perhaps titles, and then words over every column of numbers."""
    words = list(takewhile(lambda row: not _numeric_columns(row), filter(None, below)))
    first = next(filter(_numeric_columns, below), None)
    if not words or not first or not _numeric_columns(above):
        return False
    *titles, header = words
    labels = [header[column] if column < len(header) else "" for column in _numeric_columns(first)]
    if not all(labels) or any(_filled(title) >= _filled(header) for title in titles):
        return False
    return _filled(header) > 1 and (bool(titles) or len({label for label in labels if width(label) > 3}) > 1)


def _header_index(table: Sequence[Row]) -> int:
    counts = Counter(filled for row in table[:200] if (filled := _filled(row)) > 1)
    if not counts:
        return 0
    usual = max(counts, key=lambda filled: (counts[filled], filled))
    used = [index for index, row in enumerate(table[:200]) if row]
    headers = (one for one, below in pairwise(used) if _is_header(table[one], table[below], below > one + 1, usual))
    return next(headers, next(index for index in used if _filled(table[index]) == usual))


def _is_header(row: Row, following: Row, stands_apart: bool, usual: int) -> bool:
    filled = _filled(row)
    if filled >= usual:
        return not (filled == 2 and row[0].endswith((":", "：")))
    if filled == usual - 1 and not row[0] and _numeric_columns(following):  # no label over the rows' names
        return True
    is_outdone = _filled(following) > filled and not _numeric_columns(following)
    is_sparse = filled * 2 <= usual and (stands_apart or _filled(following) < usual)
    return filled > 1 and not is_outdone and not is_sparse


def _notes_index(table: Sequence[Row]) -> int:
    """Remarks under a table stand apart from it, each alone in its row."""
    end = next((index + 1 for index in reversed(range(len(table))) if _filled(table[index]) > 1), len(table))
    are_remarks = any(width(cell) > 30 for row in table[end:] for cell in row)
    return next((index for index in range(end, len(table)) if not table[index] and are_remarks), len(table))


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _numeric_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if _NUMERIC.fullmatch(cell)]
