"""Which lines in a table's column are one cell that wraps."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pipelines.parsers.normalise import gap, width
from pipelines.parsers.pdf_and_ocr.layout.grid import Band
from pipelines.parsers.pdf_and_ocr.layout.spans import Row, Span, is_figure, rows_of

_WIDEST_PITCH = 1.7  # of the lines in a cell, times the text's size
_SHORTEST_WRAPPED_LINE = 10


@dataclass(slots=True, eq=False)
class Piece:
    """A line of a cell, and later the whole cell."""

    lines: list[Span]
    columns: range
    ceiling: float  # the nearest drawn lines above and below it; infinite where there is none
    floor: float
    sources: Row

    @property
    def text(self) -> str:
        """Of its first line."""
        return self.lines[0].text

    @property
    def top(self) -> float:
        return self.lines[0].top

    @property
    def bottom(self) -> float:
        return self.lines[-1].bottom

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


_Pair = tuple[Piece, Piece]


def stacks_of(pieces: list[Piece]) -> list[list[Piece]]:
    """Those in the same columns with no drawn line between them, from top to bottom."""
    stacks: defaultdict[tuple[range, float], list[Piece]] = defaultdict(list)
    for piece in sorted(pieces, key=lambda piece: piece.top):
        stacks[piece.columns, piece.ceiling].append(piece)
    return list(stacks.values())


def holds_several_rows(pieces: list[Piece]) -> bool:
    """Whether what stands between two drawn lines has figures under figures, or labels under a label for them all."""
    stacks = stacks_of(pieces)
    places = {piece.columns for piece in pieces}
    if any(set(one) < set(other) for other in places if len(other) > 1 for one in places):
        return True
    figures = [stack for stack in stacks if len(stack) > 1 and all(_are_figures(*pair) for pair in pairwise(stack))]
    if len(figures) != 1:
        return bool(figures)
    first = min(stacks, key=lambda stack: (len(stack) == 1, stack[0].columns.start))
    is_list = len(first) == len(figures[0]) and not any(piece.text[0].islower() for piece in first)
    return first is not figures[0] and is_list


def wrapped_pairs(pieces: list[Piece], bands: list[Band]) -> list[_Pair]:
    """Where no drawn line tells: by the space between rows if there is any, and else by how the text runs on."""
    stacks = stacks_of(pieces)
    pairs = [pair for stack in stacks for pair in pairwise(stack)]
    tightest = min(max(min((_pitch(*pair) for pair in pairs), default=0), 1) + 0.25, _WIDEST_PITCH)
    close = [pair for pair in pairs if _pitch(*pair) < tightest and pair[0].lines[0].bold == pair[1].lines[0].bold]
    is_padded, columns = _is_padded(pairs, close), len({piece.columns for piece in pieces})
    in_mid_phrase = {pair for stack in stacks for pair in _in_mid_phrase(stack)}
    above, wrapped = {id(pair[1].lines[0]): pair for pair in close}, []
    for before, row in pairwise(rows_of(piece.lines[0] for piece in pieces)):
        line = [above[id(span)] for span in row if id(span) in above]
        if line and _has_value_between(line, before):
            wrapped += line
            continue
        is_open = [pair in in_mid_phrase for pair in line]
        has_own_label = not is_padded and row[0].left < bands[0][1] and id(row[0]) not in above
        if not line or (has_own_label and not all(is_open)) or _is_new_row(line, is_open, len(row), columns, is_padded):
            continue
        if is_padded or all(sure or _is_full(*pair, bands) for pair, sure in zip(line, is_open, strict=True)):
            wrapped += line
    return wrapped


def is_one_label(stack: list[Piece], pieces: list[Piece]) -> bool:
    """A few close lines in the first column, which keep their own spacing and not that of the rows beside them."""
    if stack[0].columns.start or not 1 < len(stack) <= 4 or any(_pitch(*pair) > 1.45 for pair in pairwise(stack)):
        return False
    return not all(any(abs(one.middle - line.middle) < 1 for one in pieces if one.columns.start) for line in stack)


def _is_padded(pairs: list[_Pair], close: list[_Pair]) -> bool:
    """Whether rows stand further apart than lines do. Then the first column wraps seldom, and figures never."""
    first = min((upper.columns.start for upper, _ in pairs), default=0)
    apart = sum(upper.columns.start == first for upper, _ in pairs)
    near = sum(upper.columns.start == first for upper, _ in close)
    return near * 2 <= apart and not any(_are_figures(*pair) for pair in close) and _has_gaps(pairs, close)


def _has_gaps(pairs: list[_Pair], close: list[_Pair]) -> bool:
    """In every column, and not only where one has empty cells."""
    wrapping = {upper.columns for upper, _ in close}
    return sum(upper.columns in wrapping for upper, _ in pairs) > len(close) + len(wrapping) - 1


def _has_value_between(line: list[_Pair], before: Row) -> bool:
    """A short cell stands in the middle of its row, and so between two lines of a cell to its left."""
    upper, lower = line[0]
    is_between = upper.middle + 1 < before[-1].middle and before[-1].left > lower.lines[0].right
    return is_between and not any(_are_figures(*pair) for pair in line)


def _is_new_row(line: list[_Pair], is_open: list[bool], cells: int, columns: int, is_padded: bool) -> bool:
    """`line` pairs those cells of a line that have text right above them with that text."""
    upper, lower = line[0]
    if any(_are_figures(*pair) for pair in line):
        return True
    if lower.columns.start or is_open[0]:
        return False
    if is_padded:
        return len(line) == columns and bool(gap(upper.text, lower.text)) and not any(is_open)
    return cells > len(line) or cells * 2 > columns


def _in_mid_phrase(stack: list[Piece]) -> Iterator[_Pair]:
    """A small first letter says so, except in a column where nearly all lines have one."""
    is_telling = len(stack) < 3 or sum(piece.text[0].islower() for piece in stack) * 4 < len(stack) * 3
    for upper, lower in pairwise(stack):
        is_open = upper.text[-1] in ",，、/&" or (upper.text[-1] == "-" and len(upper.text) > 1)
        if is_open or (is_telling and lower.text[0].islower() and (not upper.text[0].islower() or " " in upper.text)):
            yield upper, lower


def _is_full(upper: Piece, lower: Piece, bands: list[Band]) -> bool:
    """Whether the lower line's first word would not have fitted on the upper one."""
    above, line = upper.lines[0], lower.lines[0]
    word = line.text.split()[0] if gap(above.text, line.text) else line.text[:2]
    needed = (line.right - line.left) * (len(word) + 1) / len(line.text) + line.size
    room = bands[upper.columns[-1]][1] - bands[upper.columns[0]][0] - (above.right - above.left)
    return needed > room and width(above.text) >= _SHORTEST_WRAPPED_LINE and not is_figure(above.text)


def _are_figures(upper: Piece, lower: Piece) -> bool:
    above, text = upper.text, lower.text
    return is_figure(above) and is_figure(text) and not (len(above) > 1 and above[-1] in "-–/,~")


def _pitch(upper: Piece, lower: Piece) -> float:
    size = max(upper.lines[0].size, lower.lines[0].size)
    return (lower.middle - upper.middle) / size
