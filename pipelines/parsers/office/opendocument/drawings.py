"""The pictures and embedded objects of an OpenDocument file."""

import base64
import posixpath
from typing import Any
from zipfile import ZipFile

from pipelines.parsers.archive import parse_xml
from pipelines.parsers.embedded import charts, graphics, pictures
from pipelines.parsers.office.opendocument.styles import local
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.tables import Table


def drop_previews(body: Any) -> None:
    """A frame offers its content in several forms, the best first."""
    for frame in list(body.iter("{*}frame")):
        for picture in frame.findall("{*}image"):
            if picture.getprevious() is not None:
                frame.remove(picture)


def read(archive: ZipFile, element: Any) -> list[Block]:
    name = posixpath.normpath(element.get("href", ""))
    if element.get("kind") == "image":
        is_packed = name in archive.NameToInfo
        return pictures.read(archive.read(name) if is_packed else base64.b64decode("".join(element.itertext())))
    if f"{name}/content.xml" not in archive.NameToInfo:
        return [graphics.OBJECT]
    root = parse_xml(archive.read(f"{name}/content.xml"))
    if local(root) == "math":
        return [blocks.paragraph(root.findtext(".//{*}annotation") or " ".join(root.itertext()))]
    if root.find("{*}body/{*}chart") is None:
        return [graphics.OBJECT]
    rows = [[_text(cell) for cell in row] for row in root.iter("{*}table-row")]
    return [blocks.lines(map(_text, root.iter("{*}title", "{*}subtitle"))), Table(rows, 1) if rows else charts.NO_DATA]


def _text(element: Any) -> str:
    text = " ".join("".join(paragraph.itertext()) for paragraph in element.iter("{*}p"))
    return "" if text == "NaN" else text
