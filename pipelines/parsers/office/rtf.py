"""Rich Text Format, through striprtf."""

import re
from collections.abc import Iterator
from itertools import groupby

from striprtf.striprtf import rtf_to_text

from catalog.settings.sources import ReadLimits
from pipelines.parsers.decoding import decode
from pipelines.parsers.markup.text import text_blocks
from pipelines.parsers.misnamed import read_misnamed
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document
from pipelines.parsers.structure.tables import Table

# striprtf ends cells with "|" and rows with a line break, which text also holds. These noncharacters it never does.
_CELL, _ROW, _IN_TABLE, _HEADING = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_MARKS = {"cell": _CELL, "nestcell": " ", "row": f"{_ROW}\\par ", "intbl": _IN_TABLE}
_CONTROL = re.compile(r"\\\\|\\(cell|nestcell|row|intbl|outlinelevel([0-5]))(?![a-z]) ?")
_PICTURE = re.compile(rb"(?<![0-9a-zA-Z])(?:[0-9a-fA-F]{64,}+\s+){3,}")  # most of a file, and slow to skip


def read(data: bytes, limits: ReadLimits) -> Document:
    if b"{\\rtf" not in data[:100]:
        return read_misnamed(data, limits)
    data = data[data.index(b"{\\rtf") :].rstrip(b"\0")
    source = data.decode("latin-1") if b"\\bin" in data else decode(_PICTURE.sub(b" ", data))
    text = rtf_to_text(_CONTROL.sub(_mark, source), errors="replace")  # type: ignore[no-untyped-call]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF writes emoji as two halves
    return Document(list(_blocks(text)), "rtf")


def _mark(match: re.Match[str]) -> str:
    return f"{_HEADING}{match[2]}" if match[2] else _MARKS.get(match[1], match[0])


def _blocks(text: str) -> Iterator[Block]:
    for in_table, group in groupby(text.split("\n"), key=lambda line: bool(re.search("[\ufdd0-\ufdd2]", line))):
        if not in_table:
            yield from (block for line in group for block in _paragraph(line))
            continue
        rows = re.sub(f"{_IN_TABLE}|{_HEADING}.", "", "\n".join(group)).split(_ROW)
        yield Table([row.split(_CELL) for row in rows])


def _paragraph(line: str) -> Iterator[Block]:
    level = re.search(f"{_HEADING}(.)", line)
    text = re.sub(f"{_HEADING}.", "", line)
    yield from [blocks.heading(int(level[1]) + 1, text)] if level else text_blocks(text)
