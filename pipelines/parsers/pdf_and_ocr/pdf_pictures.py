"""Text in the pictures of a PDF page that also has text of its own."""

import ctypes
import hashlib
from dataclasses import replace
from functools import partial
from typing import Any

import pypdfium2.raw as pdfium
from PIL import Image

from pipelines.parsers.embedded import pictures
from pipelines.parsers.pdf_and_ocr.layout import Page, Span
from pipelines.parsers.pdf_and_ocr.ocr import LONGEST_SIDE
from pipelines.parsers.pdf_and_ocr.text_layer import TextLayer
from pipelines.parsers.pdf_and_ocr.text_layer.drawings import Picture, objects
from pipelines.parsers.pdf_and_ocr.text_layer.frame import Bounds, Box
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Skipped

_SCALE = 3  # pixels to the point
_SEAM = 1  # points between the strips of one picture
_SHORTEST_HIDDEN_TEXT = 20


def with_pictures(page: Any, layer: TextLayer) -> Page:
    """Each picture's text stands where the picture does."""
    spans, notes = list(layer.page.spans), list(layer.page.notes)
    for bounds, images in _whole_pictures(layer.pictures, page.get_bbox()):
        box = layer.frame.box(bounds)
        over = "".join(span.text for span in layer.page.spans if box.holds(span.centre, span.middle))
        if len(over) >= _SHORTEST_HIDDEN_TEXT and _is_searchable_scan(page):
            continue
        size = round((bounds[2] - bounds[0]) * _SCALE), round((bounds[3] - bounds[1]) * _SCALE)
        found = pictures.read_decoded(_identity(images), size, partial(_rendered, page, bounds))
        notes += [block for block in found if isinstance(block, Skipped)]
        known = _squeezed(over)
        if new := [block for block in found if _squeezed(blocks.words(block)) not in known]:
            spans.append(_inset(new, box))
    return replace(layer.page, spans=spans, notes=notes)


def _whole_pictures(images: list[Picture], page: Bounds) -> list[tuple[Bounds, list[Any]]]:
    """Some writers cut a picture into strips or tiles. Only what lies on the page counts."""
    found: list[tuple[Bounds, list[Any]]] = []
    for bounds, image in images:
        found.append((bounds, [image]))
        while len(found) > 1 and _adjoins(found[-2][0], found[-1][0]):
            (one, parts), (other, more) = found[-2:]
            parts += more
            found[-2:] = [(_combined(one, other, min, max), parts)]
    return [(_combined(bounds, page, max, min), parts) for bounds, parts in found]


def _combined(one: Bounds, other: Bounds, low: Any, high: Any) -> Bounds:
    return low(one[0], other[0]), low(one[1], other[1]), high(one[2], other[2]), high(one[3], other[3])


def _adjoins(one: Bounds, other: Bounds) -> bool:
    for along, across in ((0, 1), (1, 0)):
        is_flush = all(abs(one[side] - other[side]) <= _SEAM for side in (along, along + 2))
        if is_flush and max(one[across], other[across]) - min(one[across + 2], other[across + 2]) <= _SEAM:
            return True
    return False


def _is_searchable_scan(page: Any) -> bool:
    """Its text is invisible, since it only repeats what the picture shows."""
    modes = [pdfium.FPDFTextObj_GetTextRenderMode(text) for text in _texts(page)]
    return modes.count(pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) * 2 > len(modes)


def _texts(page: Any) -> list[Any]:
    return [one for one, kind, _ in objects(page.raw) if kind == pdfium.FPDF_PAGEOBJ_TEXT]


def _identity(images: list[Any]) -> bytes:
    digest = hashlib.sha256()
    for image in images:
        data = ctypes.create_string_buffer(pdfium.FPDFImageObj_GetImageDataRaw(image, None, 0))
        pdfium.FPDFImageObj_GetImageDataRaw(image, data, len(data))
        digest.update(data)
    return digest.digest()


def _rendered(page: Any, bounds: Bounds) -> Image.Image:
    """As the page shows it, with its masks and cropping, but without the page's own text on top."""
    texts = _texts(page)
    for text in texts:
        pdfium.FPDFPageObj_SetIsActive(text, False)
    (left, bottom, right, top), whole, turn = bounds, page.get_bbox(), page.get_rotation()
    page.set_rotation(0)
    crop = left - whole[0], bottom - whole[1], whole[2] - right, whole[3] - top
    scale = min(_SCALE, LONGEST_SIDE / max(right - left, top - bottom))
    image: Image.Image = page.render(scale=scale, crop=crop, draw_annots=False, may_draw_forms=False).to_pil()
    page.set_rotation(turn)
    for text in texts:
        pdfium.FPDFPageObj_SetIsActive(text, True)
    return image.rotate(-turn, expand=True)


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _inset(content: list[Block], box: Box) -> Span:
    size = min(10, box.height)
    text = " ".join(" ".join(map(blocks.words, content)).split())
    return Span(text, box.left, box.top, box.right, box.top + size, size, inset=content)
