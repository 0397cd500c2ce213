"""The text layer of a PDF page, with its positions and formatting, through PDFium."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from pipelines.parsers.normalise import join
from pipelines.parsers.pdf_and_ocr.layout import Page, Rule, Span, joined_rules
from pipelines.parsers.pdf_and_ocr.text_layer.annotations import Annotations, Comment
from pipelines.parsers.pdf_and_ocr.text_layer.drawings import Drawings, Picture, drawings_of
from pipelines.parsers.pdf_and_ocr.text_layer.formatting import WordIndex, drawn_boxes, strikes, with_struck
from pipelines.parsers.pdf_and_ocr.text_layer.frame import Bounds, Box, Frame, box_around, frame_of
from pipelines.parsers.pdf_and_ocr.text_layer.lines import cut_at_rules, in_place, spans_of
from pipelines.parsers.pdf_and_ocr.text_layer.shading import shade_edges
from pipelines.parsers.pdf_and_ocr.text_layer.vertical import with_columns_turned
from pipelines.parsers.pdf_and_ocr.text_layer.words import Characters, Word
from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import Block

_LONGEST_QUOTE = 200


class TextLayer(NamedTuple):
    page: Page
    frame: Frame
    pictures: list[Picture]
    shapes: int


def text_layer(page: Any, annotations: Annotations) -> TextLayer:
    text_page, bounds = page.get_textpage(), page.get_mediabox()
    characters = Characters(text_page.raw, bounds)
    words = with_columns_turned(list(characters.words()), bounds)
    angle = _usual_angle(words)
    frame = frame_of(bounds, angle)
    drawings = drawings_of(page.raw, frame)
    text = _upright([word for word in words if word.angle == angle], characters, drawings, annotations, bounds, angle)
    askew = list(_askew([word for word in words if word.angle != angle], bounds, frame))
    text_page.close()
    return TextLayer(replace(text, askew=askew), frame, drawings.pictures, drawings.shapes)


def _usual_angle(words: list[Word]) -> int:
    angles: Counter[int] = Counter()
    for word in words:
        angles[word.angle] += len(word.text)
    return max(angles, key=lambda angle: (angle % 90 == 0, angles[angle]), default=0)


def _upright(
    words: list[Word], characters: Characters, drawings: Drawings, added: Annotations, bounds: Bounds, angle: int
) -> Page:
    frame, index = frame_of(bounds, angle), WordIndex(words)
    struck = [*strikes(drawings.levels, index), *map(frame.box, added.struck)]
    words = list(with_struck(words, struck, index, characters))
    uprights = joined_rules(drawings.uprights)
    spans = list(spans_of(cut_at_rules(in_place(words), uprights, characters), uprights))
    levels = joined_rules([*drawings.levels, *shade_edges(drawings.shades, spans)])
    levels = [level for level in levels if not _is_strike(level, struck)]
    boxes = [*drawn_boxes(drawings.marks, index), *((frame.box(place), ticked) for place, ticked in added.boxes)]
    spans += [_checkbox(box, is_ticked, index) for box, is_ticked in dict(boxes).items()]
    comments = [_comment(comment, words, frame) for comment in added.comments]
    return Page(frame.box(bounds).height, spans, [], uprights, levels, comments)


def _is_strike(level: Rule, struck: list[Box]) -> bool:
    return any(abs(level.position - area.top) < 3 and area.left - 3 < level.start < area.right for area in struck)


def _checkbox(box: Box, is_ticked: bool, index: WordIndex) -> Span:
    """On the line of its nearest label, whatever its own size."""
    beside = index.within(box._replace(left=box.left - 4 * box.width, right=box.right + 4 * box.width))
    label = min(beside, key=lambda word: min(abs(word.left - box.right), abs(box.left - word.right)), default=None)
    size, middle = (label.size, label.middle) if label else (10, (box.top + box.bottom) / 2)
    return Span(marks.checkbox(is_ticked).strip(), box.left, middle - size / 2, box.right, middle + size / 2, size)


def _comment(comment: Comment, words: list[Word], frame: Frame) -> Block:
    areas = [frame.box(area) for area in comment.about]
    marked = (word for area in areas for word in words if area.holds((word.left + word.right) / 2, word.middle))
    quote = marks.resolved(join(span.text for span in spans_of(marked, [])))
    about = f" on “{quote}”" if 0 < len(quote) <= _LONGEST_QUOTE else ""
    return blocks.paragraph(f"Comment{about}: {comment.text}")


def _askew(words: list[Word], bounds: Bounds, upright: Frame) -> Iterator[Span]:
    """Text that runs another way, a paragraph at a time, each with the box that it takes up on the upright page."""
    for angle, group in groupby(words, lambda word: word.angle):
        frame = frame_of(bounds, angle)
        for lines in _paragraphs(sorted(spans_of(group, []), key=lambda span: span.middle)):
            corners = [corner for line in lines for corner in ((line.left, line.top), (line.right, line.bottom))]
            box = box_around([upright.place(*frame.on_page(*corner)) for corner in corners])
            yield Span(join(line.text for line in lines), *box, lines[0].size, lines[0].bold)


def _paragraphs(lines: list[Span]) -> list[list[Span]]:
    paragraphs = [[lines[0]]]
    for line in lines[1:]:
        above = paragraphs[-1][-1]
        is_long = above.right - above.left > 10 * above.size
        is_next = 0.7 < (line.middle - above.middle) / line.size < (2.2 if is_long else 1.3)
        if is_next and line.size == above.size and line.left < above.right and above.left < line.right:
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs
