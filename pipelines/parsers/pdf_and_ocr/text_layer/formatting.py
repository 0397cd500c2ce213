"""Struck text and ticked boxes, which a PDF file only draws."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from pipelines.parsers.pdf_and_ocr.layout import Rule, joined_rules
from pipelines.parsers.pdf_and_ocr.text_layer.drawings import Mark
from pipelines.parsers.pdf_and_ocr.text_layer.frame import Box
from pipelines.parsers.pdf_and_ocr.text_layer.words import Characters, Word
from pipelines.parsers.structure import marks

_LONGEST_OVERSHOOT = 1.5  # times the text's size
_SMALLEST_BOX = 6  # points
_MOST_MARKS = 1500


class WordIndex:
    """Finds words by their place."""

    def __init__(self, words: list[Word]) -> None:
        self._words = sorted(words, key=lambda word: word.middle)
        self._middles = [word.middle for word in self._words]

    def within(self, box: Box) -> list[Word]:
        near = self._words[bisect(self._middles, box.top) : bisect(self._middles, box.bottom)]
        return [word for word in near if word.left < box.right and box.left < word.right]


def strikes(levels: list[Rule], index: WordIndex) -> Iterator[Box]:
    """Lines through text that end where it ends. A chart's grid, or a divider behind a title, goes on."""
    for level in joined_rules(levels, tolerance=0.5):
        near = index.within(Box(level.start, level.position - 8, level.end, level.position + 8))
        crossed = [word for word in near if 0.17 < (word.baseline - level.position) / word.size < 0.55]
        if not crossed:
            continue
        slack = _LONGEST_OVERSHOOT * crossed[0].size
        left, right = min(word.left for word in crossed), max(word.right for word in crossed)
        if level.start > left - slack and level.end < right + slack:
            middles = [word.middle for word in crossed]
            yield Box(level.start, min(middles) - 0.1, level.end, max(middles) + 0.1)


def with_struck(words: list[Word], areas: list[Box], index: WordIndex, characters: Characters) -> Iterator[Word]:
    touched: defaultdict[int, list[Box]] = defaultdict(list)
    for area in areas:
        for word in index.within(area):
            touched[id(word)].append(area)
    for word in words:
        yield from _struck_parts(word, touched[id(word)], characters) if id(word) in touched else [word]


def _struck_parts(word: Word, areas: list[Box], characters: Characters) -> Iterator[Word]:
    """A correction often follows what it replaces without a space."""

    def is_struck(character: int) -> bool:
        centre = sum(characters.extent(character, word.angle)) / 2
        return any(area.left <= centre <= area.right for area in areas)

    runs = [(struck, next(run)) for struck, run in groupby(word.indexes, is_struck)]
    for (struck, _), part in zip(runs, characters.cut(word, [start for _, start in runs[1:]]), strict=True):
        if part.text:
            yield replace(part, text=marks.struck(part.text)) if struck else part


def drawn_boxes(shapes: list[Mark], index: WordIndex) -> Iterator[tuple[Box, bool]]:
    """Small squares and circles beside a label, as a printed form has them, with whether each is ticked."""
    if len(shapes) > _MOST_MARKS:
        return
    squares = [one for one in shapes if not one.is_stroke and _is_square(one.box)]
    hollow = {round(one.box.width) for one in squares if one.is_hollow and _is_labelled(one.box, index)}
    seen: list[Box] = []
    for box, _, _ in sorted(squares, key=lambda one: -one.box.width):
        if any(_is_inside(box, other) for other in seen) or not any(abs(box.width - size) < 2 for size in hollow):
            continue
        layers = [one for one in shapes if _is_inside(one.box, box)]
        is_ticked = any(one.is_stroke or one.box.width < 0.75 * box.width for one in layers)
        # Letters in a shape make it a badge or a cell; a plain blot is a bullet or the key of a chart.
        if not index.within(box) and (is_ticked or any(one.is_hollow for one in layers)):
            seen.append(box)
            yield box, is_ticked


def _is_square(box: Box) -> bool:
    return box.width >= _SMALLEST_BOX and abs(box.width - box.height) < 1


def _is_labelled(box: Box, index: WordIndex) -> bool:
    beside = index.within(box._replace(left=box.left - box.width, right=box.right + 1.5 * box.width))
    return not index.within(box) and any(0.6 < box.width / word.size < 1.8 for word in beside)


def _is_inside(box: Box, outer: Box) -> bool:
    return outer.holds((box.left + box.right) / 2, (box.top + box.bottom) / 2) and box.width < outer.width + 3
