"""Rich Text Format. No library for it keeps formatting, numbers, notes or merged cells."""

import re
import struct

from catalog.settings.sources import ReadLimits
from pipelines.parsers.decoding import decode
from pipelines.parsers.misnamed import read_misnamed
from pipelines.parsers.office.rtf.reader import Reader
from pipelines.parsers.office.rtf.syntax import parse
from pipelines.parsers.structure.blocks import Document


def read(data: bytes, limits: ReadLimits) -> Document:
    if b"{\\rtf" not in data[:100]:
        return read_misnamed(data, limits)
    root = parse(_escaped(data[data.index(b"{\\rtf") :].rstrip(b"\0")))
    return Document(Reader(root).blocks(root), "rtf")


def _escaped(data: bytes) -> bytes:
    """RTF should be ASCII, but programs and people put other text into it as it is, whatever code page it names."""
    if data.isascii() or b"\\bin" in data:
        return data
    return re.sub(r"[^\x00-\x7f]+", _unicode_words, decode(data)).encode()


def _unicode_words(text: re.Match[str]) -> str:
    units = struct.iter_unpack("<H", text[0].encode("utf-16-le"))
    return "{\\uc0" + "".join(f"\\u{unit}" for (unit,) in units) + "}"
