"""A raised number is a footnote's mark where the page has a note that starts with it."""

import re
from collections.abc import Iterable
from dataclasses import replace

from pipelines.parsers.pdf_and_ocr.layout.spans import Item, Line
from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import Block, PageBreak, Paragraph

NOTE = re.compile(r"(\[\^\w+\]): ")
_LABEL = re.compile(r"\d{1,3}|[a-z]")


def with_footnotes(items: list[Item]) -> list[Item]:
    lines = {index: item for index, item in enumerate(items) if isinstance(item, Line)}
    raised = [(index, label) for index, line in lines.items() for label in marks.superscripts(line.span.text)]
    texts = {index: lines[index].span.text for index, _ in raised}
    for label in {label for _, label in raised if _LABEL.fullmatch(label)}:
        mark, places = marks.superscript(label), [index for index, other in raised if other == label]
        # With two marks, one may be an exponent, and nothing tells which.
        if len(places) == 2 and places[0] != places[1] and texts[places[1]].startswith(mark):
            texts[places[0]] = texts[places[0]].replace(mark, marks.footnote(label))
            texts[places[1]] = f"{marks.footnote(label)}: {texts[places[1]].removeprefix(mark).lstrip()}"
    changed = {index: replace(lines[index], span=replace(lines[index].span, text=texts[index])) for index in texts}
    return [changed.get(index, item) for index, item in enumerate(items)]


def beside_their_marks(document: Iterable[Block]) -> list[Block]:
    """Each note moves up to the paragraph with its mark, so that they land in one passage."""
    result: list[Block] = []
    for block in document:
        note = NOTE.match(block.text) if isinstance(block, Paragraph) and marks.NEW_PAGE not in block.text else None
        result.insert(_place(result, note[1]) if note else len(result), block)
    return result


def _place(document: list[Block], mark: str) -> int:
    place = len(document)
    for index in range(len(document) - 1, -1, -1):
        text = blocks.words(document[index])
        if mark in text:
            return place
        if isinstance(document[index], PageBreak) or marks.NEW_PAGE in text:
            break
        place = place if NOTE.match(text) else index
    return len(document)
