"""Where the records of a CSV file, workbook or JSON file stand in its text, and the exact values of their cells."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from ragtrail.common.text.markdown import Span

#: The formats that have grids, and so fill tables without a model.
FORMATS = frozenset({"csv", "json", "spreadsheet"})

#: A cell's start and end, and the number or ISO date that the file stores for it, or "" where it holds text.
Place = tuple[int, int, str]


class Entry(NamedTuple):
    start: int
    end: int
    cells: Sequence[Place]


class Grid(NamedTuple):
    """A table with its rows, or one JSON object."""

    heading: Span | None
    labels: Sequence[Span]
    entries: Sequence[Entry]


class Change(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def text(self) -> str: ...
    def shift(self, offset: int) -> int: ...


def shifted(grids: Sequence[Grid], change: Change) -> Sequence[Grid]:
    """The grids of a changed text. A cell that was changed loses its exact value, which would give it away."""
    old, new, shift = change.source, change.text, change.shift
    if old == new:
        return grids

    def span(start: int, end: int) -> Span:
        return shift(start), shift(end)

    def place(start: int, end: int, value: str) -> Place:
        first, last = span(start, end)
        return first, last, value if value and old[start:end] == new[first:last] else ""

    return [
        Grid(
            heading and span(*heading),
            [span(*label) for label in labels],
            [Entry(*span(start, end), [place(*cell) for cell in cells]) for start, end, cells in entries],
        )
        for heading, labels, entries in grids
    ]


def without_values(grids: Sequence[Grid], unwanted: set[str]) -> Sequence[Grid]:
    def cleared(entry: Entry) -> Entry:
        return entry._replace(cells=[(a, b, "" if value in unwanted else value) for a, b, value in entry.cells])

    return [grid._replace(entries=list(map(cleared, grid.entries))) for grid in grids] if unwanted else grids


def values(grids: Sequence[Grid]) -> Iterator[tuple[Span, Place]]:
    """Each cell that has an exact value, with its label."""
    for _, labels, entries in grids:
        for entry in entries:
            yield from (pair for pair in zip(labels, entry.cells, strict=False) if pair[1][2])


def dumps(grids: Sequence[Grid]) -> str:
    return json.dumps(grids, separators=(",", ":"))


def loads(text: str) -> list[Grid]:
    return [Grid(heading, labels, list(map(Entry._make, entries))) for heading, labels, entries in json.loads(text)]
