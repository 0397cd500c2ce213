"""The pictures, charts, SmartArt and embedded files that Word, PowerPoint and Excel draw in the same way."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from catalog.settings.sources import ReadLimits
from pipelines.parsers import formats
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.embedded import charts, pictures
from pipelines.parsers.embedded.drawing_text import paragraph_text
from pipelines.parsers.embedded.package import Part, reference
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Skipped

OBJECT = Skipped("an object of another program, or a recording, was not read")


def read(element: Any, part: Part, limits: ReadLimits) -> Iterator[Block]:
    """All that is drawn within an element of a part."""
    embedded = [part.related(reference(each)) for each in element.iter("{*}OLEObject", "{*}oleObj")]
    if files := [file for file in embedded if file and not file.name.endswith(".bin")]:
        yield from embedded_file(files[0].name, files[0].data, limits)  # its picture would only repeat a part of it
        return
    if embedded or next(element.iter("{*}videoFile", "{*}audioFile"), None) is not None:
        yield OBJECT
    for each in element.iter("{*}blip", "{*}imagedata", "{*}chart", "{*}relIds"):
        target = part.related(reference(each, "embed") or reference(each, "dm") or reference(each))
        if target is None:
            continue
        if each.tag.endswith("chart"):
            yield from charts.read(target.xml)
        elif each.tag.endswith("relIds"):
            yield from _diagram(target.xml)
        else:
            yield from pictures.read(target.data)


def embedded_file(name: str, data: bytes, limits: ReadLimits) -> list[Block]:
    try:
        return list(blocks.nested(formats.read(name, data, limits).blocks, 3, "an embedded file"))
    except UnreadableError as error:
        return [Skipped(f"an embedded file: {error}")]


def _diagram(model: Any) -> Iterator[Block]:
    """SmartArt, as the outline that was typed for it."""
    texts = {point.get("modelId"): _typed(point) for point in model.iter("{*}pt")}
    below = defaultdict[str, list[str]](list)
    for link in sorted(model.iter("{*}cxn"), key=lambda link: int(link.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId")].append(link.get("destId"))
    children = {child for each in below.values() for child in each}

    def outline(point: str, depth: int) -> Iterator[Block]:
        yield blocks.item(text := texts.pop(point, ""), depth)
        for child in below.pop(point, []):
            yield from outline(child, depth + bool(text.strip()))

    for point in sorted(texts, key=children.__contains__):
        yield from outline(point, 0)


def _typed(point: Any) -> str:
    return " ".join(paragraph_text(paragraph) for paragraph in point.iter("{*}p"))
