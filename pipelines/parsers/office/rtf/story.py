"""Gathers RTF's flat run of paragraphs, cells and rows into blocks."""

from dataclasses import dataclass, field

from pipelines.parsers.markup.text import text_blocks
from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.cells import Content, table_blocks

_NEAR = 60  # twips; edges of cells that differ by less are one edge


@dataclass(slots=True)
class Layout:
    """What a row says about its cells."""

    left: int = 0
    is_header: bool = False
    cells: list[tuple[int, set[str]]] = field(default_factory=list)  # right edges, and the words before them
    words: set[str] = field(default_factory=set)


@dataclass(slots=True)
class _Table:
    rows: list[tuple[Layout, list[Content]]] = field(default_factory=list)
    row: list[Content] = field(default_factory=list)
    cell: Content = field(default_factory=lambda: Content(is_emphasised=True))


class Story:
    """The main text, or that of a note or box."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.following: list[Block] = []  # notes and pictures, which come after their paragraph
        self.marker, self.is_bold = "", True
        self._blocks: list[Block] = []
        self._tables: list[_Table] = []  # the outermost first

    def end_paragraph(self, nesting: int, heading: int | None, depth: int) -> None:
        text = "".join(self.text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # emoji come in halves
        found: list[Block]
        if heading is not None and marks.resolved(text).strip():
            found = [blocks.heading(heading + 1, f"{self.marker.removeprefix('-')} {text}")]
        elif self.marker:
            found = [blocks.item(text, depth, self.marker)]
        else:
            found = [block for line in text.split("\n") for block in text_blocks(line)]
        self._at(nesting).extend([*found, *self.following])
        if self._tables:
            self._tables[-1].cell.is_emphasised &= self.is_bold
        self.text, self.following, self.marker, self.is_bold = [], [], "", True

    def end_cell(self) -> None:
        table = self._tables[-1]
        table.row.append(table.cell)
        table.cell = Content(is_emphasised=True)

    def end_row(self, nesting: int, layout: Layout) -> None:
        self._at(nesting)
        table = self._tables[-1]
        table.rows.append((layout, table.row))
        table.row = []

    def finish(self) -> list[Block]:
        self.end_paragraph(0, None, 0)
        return self._blocks

    def _at(self, nesting: int) -> list[Block]:
        """Where blocks go at this depth of tables. Deeper tables are complete."""
        while len(self._tables) > nesting:
            table = self._tables.pop()
            unfinished = [block for cell in (*table.row, table.cell) for block in cell.blocks]
            self._at(len(self._tables)).extend([*_blocks(table), *unfinished])
        self._tables += [_Table() for _ in range(nesting - len(self._tables))]
        return self._tables[-1].cell.blocks if self._tables else self._blocks


def _blocks(table: _Table) -> list[Block]:
    """RTF has no grid: a cell spans as many columns as other rows have edges within it."""
    columns: dict[int, int] = {}
    count = last = -(10**9)
    for edge in sorted({edge for layout, _ in table.rows for edge in (layout.left, *(x for x, _ in layout.cells))}):
        count, last = (max(count + 1, 0), edge) if edge - last > _NEAR else (count, last)
        columns[edge] = count
    return table_blocks([_row(layout, cells, columns) for layout, cells in table.rows])


def _row(layout: Layout, cells: list[Content], columns: dict[int, int]) -> list[Content]:
    column = columns[layout.left]
    row = [Content(columns=column)] if column else []
    for cell, (edge, words) in zip(cells, layout.cells, strict=False):
        cell.columns, column = max(columns[edge] - column, 1), columns[edge]
        cell.is_header, cell.continues = layout.is_header, "clvmrg" in words
        if row and "clmrg" in words:
            row[-1].columns += cell.columns
            row[-1].blocks += cell.blocks
        else:
            row.append(cell)
    return row + cells[len(layout.cells) :]
