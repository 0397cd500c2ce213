"""Writing rows to a file. Text stays text: a spreadsheet takes none of it for a formula."""

import base64
import csv
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from ragtrail.common.errors import TooLargeError, UsageError

Rows = Iterable[Mapping[str, Any]]
Format = Literal["xlsx", "csv", "jsonl"]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767


def write(rows: Rows, path: Path, columns: Sequence[str] = ()) -> int:
    """Choose the format by suffix, and return the number of rows. By default the first row's keys are the columns."""
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise UsageError(f"Cannot tell the format of {path.name}; end its name with {', '.join(_WRITERS)}.")
    if not path.parent.is_dir() or path.is_dir():
        raise UsageError(f"Cannot write {path}; name a file in a folder that exists.")
    count = 0

    def counted() -> Iterator[Mapping[str, Any]]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:  # a failure leaves the old file
        draft = Path(folder) / path.name
        writer(counted(), columns, draft)
        draft.replace(path)
    return count


def encoded(rows: Rows, format: Format, columns: Sequence[str] = ()) -> str:
    """The file's bytes in Base64, for a reply in JSON."""
    with tempfile.TemporaryDirectory() as folder:
        write(rows, path := Path(folder) / f"rows.{format}", columns)
        return base64.b64encode(path.read_bytes()).decode()


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _grid(rows: Rows, columns: Sequence[str]) -> Iterator[list[Any]]:
    if columns:
        yield list(columns)
    for row in rows:
        if not columns:
            yield (columns := list(row))
        yield [_json(cell) if isinstance(cell, Mapping | list | tuple) else cell for cell in map(row.get, columns)]


def _lines(rows: Rows, _: Sequence[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{_json(dict(row))}\n" for row in rows)


def _csv(rows: Rows, columns: Sequence[str], path: Path) -> None:
    # Without the byte order mark, Excel reads the file in the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells]
            for cells in _grid(rows, columns)
        )


def _workbook(rows: Rows, columns: Sequence[str], path: Path) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "tmpdir": str(path.parent), "remove_timezone": True, "nan_inf_to_errors": True}
    with Workbook(str(path), options | {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, cells in enumerate(_grid(rows, columns)):
            if number == _SHEET_ROWS or any(isinstance(cell, str) and len(cell) > _CELL_CHARACTERS for cell in cells):
                raise TooLargeError(f"Row {number:,} does not fit into a worksheet; export to .csv or .jsonl instead.")
            for column, cell in enumerate(cells):
                if isinstance(cell, int | float | Decimal | date) and not isinstance(cell, datetime):
                    sheet.write(number, column, cell)
                elif cell is not None:
                    sheet.write_string(number, column, str(cell))


_WRITERS: dict[str, Callable[[Rows, Sequence[str], Path], None]] = {".jsonl": _lines, ".csv": _csv, ".xlsx": _workbook}
