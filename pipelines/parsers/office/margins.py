"""Page headers and footers. They often say whose a document is and how long it holds, so they are kept, once."""

import re
from collections.abc import Iterable

from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block

_PAGE_COUNT = re.compile(r"\bpage\b ?\d*(?: ?(?:of|/) ?\d*)?(?! ?[a-z])|[第共] ?\d* ?页", re.IGNORECASE)
_BARE_COUNT = re.compile(r"\W*(?:\d{1,4}|[ivx]{1,5})?(?: ?(?:of|/) ?\d{0,4})?\W*")


def with_margins(content: list[Block], headers: Iterable[str], footers: Iterable[str]) -> list[Block]:
    """They follow the first block: they belong to the whole document, and the first is often its title."""
    start = next((index + 1 for index, block in enumerate(content) if block), 0)
    known = {blocks.words(block) for block in content[:start]}
    found = [_paragraph("Page header", headers, known), _paragraph("Page footer", footers, known)]
    return [*content[:start], *filter(None, found), *content[start:]]


def _paragraph(label: str, lines: Iterable[str], known: set[str]) -> Block:
    pieces = (_PAGE_COUNT.sub("", piece).strip(" |-–·,，") for line in lines for piece in re.split("[\t\n]", line))
    kept = [piece for piece in dict.fromkeys(pieces) if piece not in known and not _BARE_COUNT.fullmatch(piece)]
    return blocks.paragraph(f"{label}: {'; '.join(kept)}" if kept else "")
