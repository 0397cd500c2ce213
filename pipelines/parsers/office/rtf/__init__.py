"""Rich Text Format. No library for it keeps formatting, numbers, notes or merged cells."""

from catalog.settings.sources import ReadLimits
from pipelines.parsers.misnamed import read_misnamed
from pipelines.parsers.office.rtf.reader import Reader
from pipelines.parsers.office.rtf.syntax import parse
from pipelines.parsers.structure.blocks import Document


def read(data: bytes, limits: ReadLimits) -> Document:
    if b"{\\rtf" not in data[:100]:
        return read_misnamed(data, limits)
    root = parse(data[data.index(b"{\\rtf") :])
    return Document(Reader(root).blocks(root), "rtf")
