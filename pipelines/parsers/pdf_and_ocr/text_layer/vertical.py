"""Chinese and Japanese that run down the page, in columns from right to left."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pipelines.parsers.normalise import UNSPACED
from pipelines.parsers.pdf_and_ocr.text_layer.frame import Bounds, frame_of
from pipelines.parsers.pdf_and_ocr.text_layer.words import Word

_UNSPACED = re.compile(f"[{UNSPACED}]")
_PUNCTUATION = str.maketrans(
    "︐︑︒︓︔︕︖︙︱︵︶︹︺︻︼︽︾︿﹀﹁﹂﹃﹄", "，、。：；！？…—（）〔〕【】《》〈〉「」『』"
)
_FEWEST_CHARACTERS = 7  # fewer, on a page of level lines, are a label that wraps in a narrow cell


def with_columns_turned(words: list[Word], page: Bounds) -> list[Word]:
    """A column of upright characters becomes a line that runs downwards, and is then read like any turned text."""
    if not any(_UNSPACED.match(word.text) for word in words):
        return words
    blocks = list(_blocks(words, page))
    counts = [_stacked(block) for block in blocks]
    is_vertical = sum(counts) * 2 > len(words)
    return [
        _turned(word, page)
        if count >= 2 and (is_vertical or _is_long(block)) and word.angle == block[0][0].angle
        else word
        for block, count in zip(blocks, counts, strict=True)
        for column in block
        for word in column
    ]


def _is_long(block: list[list[Word]]) -> bool:
    return max(_stacked([column]) for column in block) >= _FEWEST_CHARACTERS


def _stacked(block: list[list[Word]]) -> int:
    return sum(bool(_UNSPACED.match(word.text)) for column in block if len(column) > 1 for word in column)


def _blocks(words: list[Word], page: Bounds) -> Iterator[list[list[Word]]]:
    block = [[words[0]]]
    for word in words[1:]:
        column = block[-1]
        if _continues(column, word, page):
            column.append(word)
        elif len(block[0]) > 1 and _starts_next_column(column, word):
            block.append([word])
        else:
            yield block
            block = [[word]]
    yield block


def _continues(column: list[Word], word: Word, page: Bounds) -> bool:
    angle = column[0].angle
    if word.angle == column[-1].angle == angle and word.baseline - column[-1].baseline < 0.3 * word.size:
        return False
    if not all(_can_stand(one, angle) for one in (column[0], word)):
        return False
    above, below = (_turned(one, page) if one.angle == angle else one for one in (column[-1], word))
    size = max(above.size, below.size)
    return abs(above.middle - below.middle) < 0.5 * size and -0.7 * size < below.left - above.right < 0.7 * size


def _can_stand(word: Word, angle: int) -> bool:
    """Within a column, short numbers stand upright and Latin words lie on their side."""
    return word.right - word.left < 1.4 * word.size if word.angle == angle else word.angle == (angle - 90) % 360


def _starts_next_column(column: list[Word], word: Word) -> bool:
    """On either side: PDFium puts columns that start level with each other in order from the left."""
    first = column[0]
    is_beside = 0.7 * word.size < abs(first.left - word.left) < 4 * first.size
    return word.angle == first.angle and is_beside and word.baseline < column[-1].baseline + 0.5 * word.size


def _turned(word: Word, page: Bounds) -> Word:
    angle, half = (word.angle - 90) % 360, word.size / 2
    centre = frame_of(page, word.angle).on_page((word.left + word.right) / 2, word.middle)
    along, down = frame_of(page, angle).place(*centre)
    text, baseline = word.text.translate(_PUNCTUATION), down + 0.3 * word.size
    return replace(word, text=text, left=along - half, right=along + half, baseline=baseline, angle=angle)
