"""Word's tables, with their merged cells and header rows."""

from collections.abc import Callable, Iterator
from typing import Any

from pipelines.parsers.office.docx.headings import is_bold
from pipelines.parsers.office.docx.markup import W, is_on, number, value
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.cells import Content, table_blocks


def read(table: Any, blocks_in: Callable[[Any], list[Block]]) -> list[Block]:
    return table_blocks([list(_row(row, blocks_in)) for row in table.iterfind(f"{W}tr")])


def _row(row: Any, blocks_in: Callable[[Any], list[Block]]) -> Iterator[Content]:
    if skipped := number(row, "trPr", "gridBefore"):
        yield Content(columns=skipped)
    cells: list[Content] = []
    for cell in row.iterfind(f"{W}tc"):
        columns = number(cell, "tcPr", "gridSpan", default=1)
        if cells and _continues(cell, "hMerge"):
            cells[-1].columns += columns
            cells[-1].blocks += blocks_in(cell)
            continue
        is_header, is_emphasised = is_on(row.find(f"{W}trPr/{W}tblHeader")), _is_shaded(cell) or is_bold(cell)
        cells.append(Content(blocks_in(cell), 1, columns, is_header, is_emphasised, _continues(cell, "vMerge")))
    yield from cells


def _continues(cell: Any, merge: str) -> bool:
    return cell.find(f"{W}tcPr/{W}{merge}") is not None and value(cell, "tcPr", merge) != "restart"


def _is_shaded(cell: Any) -> bool:
    shading = cell.find(f"{W}tcPr/{W}shd")
    return shading is not None and shading.get(f"{W}fill", "auto").lower() not in {"auto", "ffffff"}
