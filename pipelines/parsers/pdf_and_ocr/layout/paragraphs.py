"""Lines in reading order become paragraphs and headings, across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from pipelines.parsers.normalise import UNSPACED, gap, width
from pipelines.parsers.pdf_and_ocr.layout.footnotes import NOTE
from pipelines.parsers.pdf_and_ocr.layout.grid import Grid, as_block
from pipelines.parsers.pdf_and_ocr.layout.spans import CHECKBOXES, Item, Line, Span, usual_size
from pipelines.parsers.pdf_and_ocr.layout.tables.labels import with_labels_spread
from pipelines.parsers.structure import blocks, marks, patterns
from pipelines.parsers.structure.blocks import Block

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_FIRST_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|[^\\s{UNSPACED}]+")
_NOTE_MARKS = re.compile(r"(?:\[\^\w+\])+$")
_CHINESE_SECTION = re.compile(r"第[\d一二三四五六七八九十百]+[章节]|[一二三四五六七八九十]+、")


@dataclass(slots=True)
class _Paragraph:
    lines: list[Line]
    joints: list[str] = field(default_factory=list)  # before each further line: " ", "\n", or new pages


_Item = _Paragraph | Grid | list[Block] | blocks.PageBreak


def page_blocks(pages: list[list[Item]]) -> Iterator[Block]:
    lines = [item for page in pages for item in page if isinstance(item, Line)]
    body = usual_size(line.span for line in lines)
    words = {word for line in lines for word in _WORD.findall(re.sub(r"\S+-$", "", line.span.text.lower()))}
    items = _grouped(pages, body, _usual_pitch(lines))
    body_is_bold = sum(line.span.bold for line in lines) * 2 > len(lines)
    headings = {id(one) for one in items if isinstance(one, _Paragraph) and _is_heading(one, body, body_is_bold)}
    sizes = {round(one.lines[0].span.size) for one in items if isinstance(one, _Paragraph) and id(one) in headings}
    has_boxes = any("□" in line.span.text for line in lines)
    for item in items:
        if isinstance(item, blocks.PageBreak):
            yield item
        elif isinstance(item, list):
            yield from item
        elif isinstance(item, Grid):
            yield as_block(with_labels_spread(item))
        elif id(item) in headings:
            larger = sum(size > round(item.lines[0].span.size) for size in sizes)
            yield blocks.heading(larger + 1, _text(item, words))
        else:
            yield _paragraph(_text(item, words), has_boxes)


def _usual_pitch(lines: list[Line]) -> float:
    """The distance from one line of a paragraph to the next, in multiples of the text's size."""
    pairs = [(above, line) for above, line in pairwise(lines) if 0.8 < _pitch(above, line) < 3]
    wrapped = [pair for pair in pairs if _is_full(*pair) and not _ends_sentence(pair[0].span)]
    counts = Counter(round(_pitch(*pair), 1) for pair in wrapped or pairs)
    return counts.most_common(1)[0][0] if counts else 1.2


def _grouped(pages: list[list[Item]], body: float, pitch: float) -> list[_Item]:
    items: list[_Item] = []
    for page in pages:
        items.append(blocks.PAGE)
        for item in page:
            if isinstance(item, Line):
                _add(items, item, body, pitch)
            else:
                items.append(item)
    return items


def _add(items: list[_Item], line: Line, body: float, pitch: float) -> None:
    last = items[-1]
    if isinstance(last, _Paragraph) and _pitch(last.lines[-1], line) > 0 and last.lines[-1].left == line.left:
        if joint := " " if _is_long_title(last.lines[-1], line, body) else _joint(last, line, pitch):
            last.lines.append(line)
            last.joints.append(joint)
            return
    elif _resume(items, line, body):
        return
    items.append(_Paragraph([line]))


def _resume(items: list[_Item], line: Line, body: float) -> bool:
    """Continue a sentence from the previous column or page. Footnotes in between move before its paragraph."""
    for index in range(len(items) - 1, max(len(items) - 12, -1), -1):
        item = items[index]
        if isinstance(item, Grid):
            return False
        if isinstance(item, blocks.PageBreak | list) or item.lines[0].span.size < min(body, line.span.size) * 0.92:
            continue
        between = items[index + 1 :]
        if not _runs_on(item.lines[-1], line) or (between[-1:] != [blocks.PAGE] and blocks.PAGE in between):
            return False
        item.lines.append(line)
        item.joints.append(marks.NEW_PAGE * between.count(blocks.PAGE) or " ")
        items[index:] = [*(note for note in between if note != blocks.PAGE), item]
        return True
    return False


def _is_long_title(above: Line, line: Line, body: float) -> bool:
    is_large = line.span.size > body * 1.25 and _is_same_style(above.span, line.span) and not line.span.scanned
    return is_large and _pitch(above, line) < 1.5 and width(above.span.text) > 25 and not _is_marked(line.span)


def _runs_on(above: Line, line: Line) -> bool:
    if not _is_same_style(above.span, line.span) or _ends_sentence(above.span) or _is_marked(line.span):
        return False
    is_field = patterns.FIELD.match(line.span.text) and patterns.FIELD.match(above.span.text)
    return not is_field and ((line.span.text[0].islower() and width(above.span.text) > 20) or _is_full(above, line))


def _joint(paragraph: _Paragraph, line: Line, pitch: float) -> str:
    """How the line joins the paragraph above it: with a space, as a line of its own, or not at all."""
    above, span = paragraph.lines[-1], line.span
    if not _is_same_style(above.span, span) or _pitch(above, line) > max(pitch, 1.2) * (1.45 if span.scanned else 1.22):
        is_mid_sentence = span.text[0].islower() or not gap(above.span.text, span.text) or above.span.text[-1] == ","
        return " " if is_mid_sentence and _pitch(above, line) < 2.7 and _runs_on(above, line) else ""
    if _is_marked(span):
        return " " if patterns.repeats_number(above.span.text, span.text) else ""
    if _ends_sentence(above.span):
        is_indented = span.left > above.span.left + 0.6 * span.size and not _is_marked(above.span)
        is_field = patterns.FIELD.match(span.text) and patterns.FIELD.match(above.span.text)
        return "\n" if is_field else " " if _is_full(above, line) and not is_indented else ""
    off_centre = abs(above.span.left + above.span.right - span.left - span.right)
    is_centred = off_centre < span.size < abs(span.left - above.span.left)
    return " " if _runs_on(above, line) or (is_centred and span.bold) else "" if _is_marked(above.span) else "\n"


def _is_full(above: Line, line: Line) -> bool:
    """Whether the line's first word would not have fitted on the one above."""
    word = _FIRST_WORD.match(line.span.text)
    needed = (width(word[0] if word else "") + 2) * line.span.size * 0.55
    is_long = above.span.right - above.span.left > 9 * above.span.size
    return is_long and above.span.right + needed > above.right - 0.06 * (above.right - above.left)


def _pitch(above: Line, line: Line) -> float:
    return (line.span.middle - above.span.middle) / line.span.size


def _is_same_style(one: Span, other: Span) -> bool:
    if one.bold != other.bold and not (other.text[0].islower() or one.text.endswith("-")):
        return False
    if other.scanned and width(other.text) <= 10:  # too short to tell its size by
        return True
    return abs(one.size - other.size) <= one.size * (0.3 if one.scanned or other.scanned else 0.08)


def _ends_sentence(span: Span) -> bool:
    text = _NOTE_MARKS.sub("", marks.on_the_line(span.text)) or span.text
    return bool(patterns.SENTENCE_END.search(text[-5:])) or text[-1] in ":："


def _is_marked(span: Span) -> bool:
    starts = (patterns.BULLET, patterns.NUMBER, _CHINESE_SECTION, NOTE)
    return span.text[0] in CHECKBOXES or any(start.match(span.text) for start in starts)


def _is_heading(paragraph: _Paragraph, body: float, body_is_bold: bool) -> bool:
    first, last = paragraph.lines[0].span, paragraph.lines[-1].span
    text = " ".join(line.span.text for line in paragraph.lines)
    if len(paragraph.lines) > 3 or width(text) > 160 or sum(map(str.isalpha, text)) < 2 or patterns.BULLET.match(text):
        return False
    if last.text[-1] in ".。,，;；" or any(marks.NEW_PAGE in joint for joint in paragraph.joints):
        return False
    if first.size > body * (1.35 if first.scanned else 1.14):
        return True
    stands_out = (first.bold and not body_is_bold) or _CHINESE_SECTION.match(text)
    return bool(stands_out and first.size > body * 0.95 and width(text) <= 80 and not patterns.FIELD.match(text))


def _text(paragraph: _Paragraph, words: set[str]) -> str:
    parts = [paragraph.lines[0].span.text]
    for joint, line in zip(paragraph.joints, paragraph.lines[1:], strict=True):
        text = line.span.text
        space = "\n" if joint == "\n" else gap(parts[-1], text)
        if not space and _is_hyphenation(parts[-1], text, words):
            parts[-1] = parts[-1][:-1]
        parts += [space, joint.strip(), text]
    return "".join(parts)


def _is_hyphenation(before: str, after: str, words: set[str]) -> bool:
    """Whether the hyphen that ends a line was put there to wrap it. The rest of the document is the dictionary."""
    head, tail = re.search(r"(?:^|[\s(“\"])([^\W\d_]+)-$", before), re.match(r"[^\W\d_]+(?![\w@]|\.\w)", after)
    if not head or not tail:
        return False
    first, second = head[1].lower(), tail[0].lower()
    if first + second in words:
        return True
    is_compound = f"{first}-{second}" in words or (len(first) > 3 and first in words and len(second) > 3)
    return after[0].islower() and not is_compound


def _paragraph(text: str, has_boxes: bool) -> Block:
    """A tick is no bullet, nor is a filled box where others are empty."""
    if bullet := patterns.BULLET.match(text):
        is_tick = text[0] in "□✓✔" or (text[0] == "■" and has_boxes)
        return blocks.item(text if is_tick else text[bullet.end() :])
    is_item = patterns.NUMBER.match(text) or text[0] in CHECKBOXES
    return blocks.item(text) if is_item else blocks.lines(text.split("\n"))
