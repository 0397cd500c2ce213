"""A table that runs over pages is one table, whether or not its header is repeated."""

import re
from dataclasses import replace

from pipelines.parsers.normalise import join
from pipelines.parsers.pdf_and_ocr.layout.grid import Entry, Grid, header_rows, is_value
from pipelines.parsers.pdf_and_ocr.layout.spans import Item, Line

_LOWEST_PART = 0.7  # of the page's height: a table that ends above it had room for more rows
_CONTINUED = re.compile(r"\bcont(?:inued|'d|’d|\.)|续|續", re.I)
_LONGEST_CAPTION = 100
_TALLEST_CELL = 1000  # rows


def with_tables_joined(pages: list[list[Item]], heights: list[float]) -> list[list[Item]]:
    """A table knows where its further pages start, so what follows it on them is added to its first page."""
    result = [list(items) for items in pages[:1]]
    for items, height in zip(pages[1:], heights, strict=False):
        _adopt_header(result[-1], items)
        table = _last_table(result[-1])
        if table and (rest := _continue(table, items, height)) is not None:
            result[-1] += rest
        else:
            result.append(list(items))
    return result


def _adopt_header(items: list[Item], following: list[Item]) -> None:
    """A row of bold labels that ends a page is no table yet, but the header of the one that opens the next."""
    header, part = (_as_grid(side[0]) if side else None for side in (items[-1:], following))
    if not header or not part or header is items[-1] or len(header.bands) != len(part.bands):
        return
    if all(cell.bold for cell in header.rows[0]) and not any(cell.bold for cell in part.rows[0]):
        items[-1] = replace(header, bands=part.bands)


def _last_table(items: list[Item]) -> Grid | None:
    """Only notes may follow it."""
    for item in reversed(items):
        if isinstance(item, Grid):
            return item
        if isinstance(item, Line) and not _says_continued(item) and not item.span.text.startswith("[^"):
            break
    return None


def _says_continued(item: Item) -> bool:
    return isinstance(item, Line) and len(item.span.text) < _LONGEST_CAPTION and bool(_CONTINUED.search(item.span.text))


def _continue(table: Grid, items: list[Item], height: float) -> list[Item] | None:
    """Adds the page's first table to `table` if it belongs there, and returns the rest of the page."""
    index = next(
        (at for at, item in enumerate(items) if isinstance(item, Grid | Line) and not _says_continued(item)), -1
    )
    part = _as_grid(items[index]) if index >= 0 else None
    if not part or (rows := _in_columns_of(table, part)) is None:
        return None
    count = header_rows(table.rows) if len(table.rows) > 1 else 1
    is_announced = any(map(_says_continued, items[:index]))
    if count and _texts(rows[:count]) == _texts(table.rows[:count]):
        rows = rows[count:]
    elif not is_announced and (table.bottom < _LOWEST_PART * height or _is_header(rows, table.rows[count:])):
        return None
    if rows and len(table.rows) > count:
        rows = _mend_break(table, rows)
    table.page_starts.append(len(table.rows))
    table.rows += rows
    table.bottom = part.bottom
    return items[:index] + items[index + 1 :]


def _as_grid(item: Item) -> Grid | None:
    if isinstance(item, Line) and len(item.cells) > 1:
        row = [Entry(span.text, column, bold=span.bold) for column, span in enumerate(item.cells)]
        return Grid([row], [(span.left, span.right) for span in item.cells], item.span.bottom)
    return item if isinstance(item, Grid) else None


def _in_columns_of(table: Grid, part: Grid) -> list[list[Entry]] | None:
    """The part's rows, if each of its columns lies under one of the table's. Facing pages may shift them all."""
    is_alike = len(table.bands) == len(part.bands) and table.is_ruled == part.is_ruled
    for shift in (0, table.bands[0][0] - part.bands[0][0]) if is_alike else (0,):
        columns = [_column(table, left + shift, right + shift, part.is_ruled) for left, right in part.bands]
        if -1 not in columns and len(set(columns)) == len(columns):
            return [[replace(cell, column=columns[cell.column]) for cell in row] for row in part.rows]
    return None


def _column(table: Grid, left: float, right: float, is_ruled: bool) -> int:
    if is_ruled and table.is_ruled:
        found = [at for at, band in enumerate(table.bands) if abs(band[0] - left) < 6 and abs(band[1] - right) < 6]
    else:
        found = [at for at, band in enumerate(table.bands) if left < band[1] and band[0] < right]
    return found[0] if len(found) == 1 else -1


def _texts(rows: list[list[Entry]]) -> list[tuple[int, str]]:
    return [(cell.column, "".join(cell.text.split())) for row in rows for cell in row]


def _is_header(rows: list[list[Entry]], body: list[list[Entry]]) -> bool:
    """Whether the first row is unlike those of the table so far: bold, or words where these have numbers."""
    cells = [cell for row in body[-20:] for cell in row]
    if len(rows) < 2 or len(rows[0]) < 2 or not cells or any(is_value(cell.text) for cell in rows[0]):
        return False
    if all(cell.bold for cell in rows[0]) and not all(cell.bold for cell in cells):
        return True
    numeric = {cell.column for cell in cells} - {cell.column for cell in cells if not is_value(cell.text)}
    return any(cell.column in numeric and any(map(str.isalnum, cell.text)) for cell in rows[0])


def _mend_break(table: Grid, rows: list[list[Entry]]) -> list[list[Entry]]:
    """The page may end within a row, or within the rows of a merged label."""
    first = rows[0]
    latest = enumerate(reversed(table.rows[-_TALLEST_CELL:]), 1)
    reaching = {cell.column: cell for distance, row in latest for cell in row if cell.rows == distance}
    has_own_values = any(is_value(cell.text) or cell.rows > 1 for cell in first)
    is_rest = any(cell.text[0].islower() for cell in first) or len(first) == 1
    if first and first[0].column and is_rest and not has_own_values and all(c.column in reaching for c in first):
        for cell in first:
            reaching[cell.column].text = join([reaching[cell.column].text, cell.text])
        rows = rows[1:]
    for column, cell in sorted(reaching.items()):
        blank = next((at for at, row in enumerate(rows) if row and row[0].column <= column), len(rows))
        if table.is_ruled and cell.rows > 1:
            cell.rows += blank
    return rows
