"""Cutting a table or record that no passage could hold with its labels. Each part repeats the column of keys."""

from collections.abc import Sequence

from pipelines.parsers.normalise import width
from pipelines.parsers.structure.tables import Cell, Row, texts_of

# Widths are in Latin characters.
_FEW_COLUMNS, _MOST_COLUMNS, _WIDEST_HEADER, _WIDEST_ROW = 8, 40, 600, 2000
_COLUMNS_IN_A_PART, _HEADER_OF_A_PART, _WIDTH_OF_A_PART = 15, 400, 700
_WIDEST_KEY, _BORDER = 120, 3


def parts(labels: Sequence[str], rows: Sequence[Row]) -> list[list[int]]:
    """The numbers of the columns in each part."""
    whole = list(range(len(labels)))
    if not (rows and _is_wide(labels, rows)):
        return [whole]
    columns = list(zip(*map(texts_of, rows), strict=True))
    heads, cells = [width(label) + _BORDER for label in labels], list(map(_room_for, columns))
    key = next(([at] for at in whole if _is_key(labels[at], columns[at])), [])
    runs: list[list[int]] = [[]]
    for column in (each for each in whole if each not in key):
        if runs[-1] and not _fits([*runs[-1], column], heads, cells):
            runs.append([])
        runs[-1].append(column)
    return [[*key, *run] for run in runs]


def parts_of_record(fields: Sequence[tuple[str, Cell | str]]) -> list[list[int]]:
    return parts([name for name, _ in fields], [[value for _, value in fields]])


def _is_wide(labels: Sequence[str], rows: Sequence[Row]) -> bool:
    return len(labels) > _FEW_COLUMNS and (
        len(labels) > _MOST_COLUMNS
        or width(" | ".join(labels)) > _WIDEST_HEADER
        or any(width("".join(texts_of(row))) > _WIDEST_ROW for row in rows)
    )


def _is_key(label: str, column: Sequence[str]) -> bool:
    return any(column) and sum(map(len, [label, *column])) <= _WIDEST_KEY * len(column)


def _room_for(column: Sequence[str]) -> int:
    """A power of two, so that few edits move a cut."""
    return _BORDER + (1 << max(map(width, column)).bit_length())


def _fits(run: Sequence[int], heads: Sequence[int], cells: Sequence[int]) -> bool:
    header = sum(heads[column] for column in run)
    whole = header + sum(cells[column] for column in run)
    return len(run) <= _COLUMNS_IN_A_PART and header <= _HEADER_OF_A_PART and whole <= _WIDTH_OF_A_PART
