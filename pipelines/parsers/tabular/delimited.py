"""CSV and its relatives. Cells stay as they were typed."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.decoding import decode
from pipelines.parsers.structure.blocks import Document
from pipelines.parsers.structure.tables import Row
from pipelines.parsers.tabular.grid import grid_blocks

_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')


def read(data: bytes, limits: ReadLimits) -> Document:
    return Document(list(grid_blocks([row for _, row in numbered_rows(data)])), "csv")


def numbered_rows(data: bytes) -> list[tuple[int, Row]]:
    """Each with the line on which it ends."""
    csv.field_size_limit(2**31 - 1)
    text = decode(data)
    hint = _EXCEL_HINT.match(text)
    separator = hint[1] if hint else _separator(text[:100_000])
    return _rows("\n" + text[hint.end() :] if hint else text, separator)


def _separator(sample: str) -> str:
    """The one that gives most rows the same number of cells. csv.Sniffer is misled by titles and decimal commas."""

    def agreement(separator: str) -> tuple[float, int]:
        rows = islice(csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True), 500)
        widths = [len(row) for row in rows if "".join(row).strip()]
        counts = Counter(width for width in widths if width > 1)
        width, count = max(counts.items(), key=lambda pair: pair[::-1], default=(0, 0))
        # In a single column, a few cells may hold the character while the header does not.
        if not count or (widths[0] == 1 and counts.total() * 3 < len(widths)):
            return 0, 0
        return (count + counts.total()) / len(widths), width

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best)[0] else "\x1f"


def _rows(text: str, separator: str) -> list[tuple[int, Row]]:
    # The csv module takes all that follows an unclosed quote for one cell, so the sentinel goes missing.
    reader = csv.reader(io.StringIO(f"{text}\n\0"), delimiter=separator, skipinitialspace=True)
    *rows, (_, last) = ((reader.line_num, row) for row in reader)
    if last != ["\0"]:
        line = text.count("\n") + 2 - last[-1].count("\n")
        raise UnreadableError(f"a quote that opens on line {line} is never closed; close it or double it")
    cleaned = _unwrapped if '="' in text else str.strip
    return [(line, list(map(cleaned, row))) for line, row in rows]


def _unwrapped(cell: str) -> str:
    return (match[1] if (match := _EXCEL_TEXT.fullmatch(cell)) else cell).strip()
