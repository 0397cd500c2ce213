"""The paragraphs of a shape or cell on a slide, with their bullets and numbers."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pipelines.parsers.embedded.drawing_text import paragraph_text
from pipelines.parsers.embedded.package import Part
from pipelines.parsers.structure import blocks, symbols
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.numerals import numeral

# The name of a numbering scheme begins with its numerals and ends with its punctuation.
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "ea1": "chineseCounting",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def text_blocks(shape: Any, part: Part, inherited: Sequence[Any] = (), *, is_list: bool = False) -> Iterator[Block]:
    styles = [*shape.iterfind("{*}txBody/{*}lstStyle"), *inherited]
    counts: dict[int, tuple[object, int]] = {}  # by depth: the scheme, and how many items it has had
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        own = paragraph.findall("{*}pPr")
        depth = int(own[0].get("lvl", 0)) if own else 0
        holders = [*own, *(level for style in styles for level in style.iterfind(f"{{*}}lvl{depth + 1}pPr"))]
        strikes = [strike for holder in holders for strike in holder.iterfind("{*}defRPr[@strike]")]
        text = paragraph_text(paragraph, part, is_struck=bool(strikes) and strikes[0].get("strike") != "noStrike")
        if not text.strip():
            continue
        bullets = (each for holder in holders for each in holder if re.search("}bu(None|Char|Blip|AutoNum)$", each.tag))
        marker = _marker(next(bullets, None), depth, counts) or ("-" if is_list else "")
        yield blocks.item(text, depth, marker) if marker else blocks.lines(text.splitlines())


def _marker(bullet: Any, depth: int, counts: dict[int, tuple[object, int]]) -> str:
    before = counts.get(depth, (None, 0))
    for deeper in [each for each in counts if each >= depth]:
        del counts[deeper]
    if bullet is None or bullet.tag.endswith("None"):
        return ""
    if not bullet.tag.endswith("AutoNum"):
        font = bullet.getparent().find("{*}buFont")
        return symbols.bullet(bullet.get("char", ""), "" if font is None else font.get("typeface", ""))
    name, start = scheme = bullet.get("type", ""), int(bullet.get("startAt", 1))
    counts[depth] = (scheme, before[1] + 1 if before[0] == scheme else 0)
    style = next((style for prefix, style in _NUMERALS.items() if name.startswith(prefix)), "decimal")
    form = next((form for suffix, form in _PUNCTUATION.items() if name.endswith(suffix)), "{}")
    return form.format(numeral(start + counts[depth][1], style))
