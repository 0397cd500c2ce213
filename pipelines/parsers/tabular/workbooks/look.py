"""What a sheet shows besides its values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pipelines.parsers.structure import marks
from pipelines.parsers.structure.blocks import Block

#: A row and a column, each from 0.
Position = tuple[int, int]


class Font(NamedTuple):
    is_bold: bool = False
    is_struck: bool = False
    shift: int = 0  # as Excel numbers them: 1 for superscript, 2 for subscript

    @property
    def is_marked(self) -> bool:
        return self.is_struck or bool(self.shift)

    def marked(self, text: str) -> str:
        if self.is_struck:
            return marks.struck(text)
        return marks.superscript(text) if self.shift == 1 else marks.subscript(text) if self.shift else text


class Style(NamedTuple):
    number_format: str = ""
    font: Font = Font()


#: Pieces of a cell's text. One without a font of its own has the cell's.
Runs = Sequence[tuple[str, Font | None]]
PLAIN = Style()


@dataclass(slots=True)
class Look:
    cells: Iterable[tuple[Position, Style, Runs | None]] = ()  # those that are not plain
    notes: dict[Position, str] = field(default_factory=dict)
    merged: list[tuple[Position, Position]] = field(default_factory=list)  # where calamine does not give them
    drawings: Iterable[Block] = ()  # text boxes, charts and pictures


#: Gives the look of the sheet with that name.
Looks = Callable[[str], Look]


def cut(text: str, starts: Iterable[tuple[int, Font]]) -> Runs:
    """The binary formats give each run's start, in UTF-16 units."""
    units, edges = text.encode("utf-16-le", "surrogatepass"), [(0, None), *starts, (2 * len(text), None)]
    return [(units[2 * a : 2 * b].decode("utf-16-le", "replace"), font) for (a, font), (b, _) in pairwise(edges)]


def written(runs: Runs, font: Font) -> str:
    return "".join((own or font).marked(text) for text, own in runs)


def note(runs: Runs, author: str) -> str:
    """Without the name that Excel puts on its first line."""
    text = written(runs, Font())
    return text.removeprefix(f"{author}:").strip() if author else text.strip()
