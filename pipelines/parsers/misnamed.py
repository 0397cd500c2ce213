"""Many programs export HTML, RTF or CSV under a .doc or .xls name, because Office opens it all the same."""

import re

from catalog.settings.sources import ReadLimits
from pipelines.parsers import formats
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.structure.blocks import Document

_SIGNS = {
    "rtf": rb"\A\s*\{\\rtf",
    "pdf": rb"\A%PDF-",
    "mht": rb"(?im)^MIME-Version:",
    "html": rb"(?i)<(!doctype html|html|table|body)\b",
}


def read_misnamed(data: bytes, limits: ReadLimits, otherwise: str | None = None) -> Document:
    start = data[:4000].replace(b"\0", b"")
    suffix = next((suffix for suffix, sign in _SIGNS.items() if re.search(sign, start)), None)
    if not suffix and re.match(rb"[^\x00-\x08<\n]*[\t,;][^\x00-\x08]*\n", start):
        suffix = otherwise
    if not suffix:
        raise UnreadableError("damaged, or not the type that its name says; open it and save it again")
    return formats.read(f"file.{suffix}", data, limits)
