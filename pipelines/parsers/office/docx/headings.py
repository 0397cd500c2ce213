"""Which paragraphs are headings. Word's outline level says so in every language; the name of a style does not."""

import re
from collections import Counter
from typing import Any

from pipelines.parsers.office.docx.markup import W, is_on, text_of, value
from pipelines.parsers.office.docx.styles import Styles
from pipelines.parsers.structure import marks, patterns


def heading_levels(body: Any, styles: Styles) -> dict[Any, int]:
    paragraphs = [paragraph for paragraph in body.iterfind(f"{W}p") if 0 < len(_words(paragraph)) <= 200]
    levels = [_outline_level(paragraph, styles) for paragraph in paragraphs]
    has_title = -1 in levels
    if all(level in {None, -1} for level in levels):  # many people make headings with the bold button
        levels = [level or (0 if _is_bold_line(line) else None) for level, line in zip(levels, paragraphs, strict=True)]
        if Counter(levels)[0] > len(body) * 0.6:
            levels = [level or None for level in levels]
    return {line: level + 1 + has_title for line, level in zip(paragraphs, levels, strict=True) if level is not None}


def is_contents_entry(paragraph: Any, styles: Styles) -> bool:
    """It would match every search for a heading, and answer none."""
    style = next(styles.chain(value(paragraph, "pPr", "pStyle")), None)
    return bool(re.fullmatch(r"(?i)toc \d", value(style, "name"))) and _words(paragraph)[-1:] in "0123456789ivx"


def is_bold(element: Any) -> bool:
    return all(is_on(run.find(f"{W}rPr/{W}b")) for run in element.iter(f"{W}r") if _words(run))


def _outline_level(paragraph: Any, styles: Styles) -> int | None:
    """From 0, as Word counts; -1 for the document's title."""
    for holder in styles.holders(paragraph):
        name = value(holder, "name").lower()
        if name == "title":
            return -1
        if level := value(holder, "pPr", "outlineLvl"):
            return int(level) if int(level) < 9 else None
        if match := re.fullmatch(r"heading ?([1-9])", name):
            return int(match[1]) - 1
    return None


def _is_bold_line(paragraph: Any) -> bool:
    text = _words(paragraph)
    return len(text) <= 80 and text[-1] not in ".。,，;；" and not patterns.FIELD.match(text) and is_bold(paragraph)


def _words(element: Any) -> str:
    return marks.resolved(text_of(element)).strip()
