"""Scans and photographs of text."""

import io
import math

from PIL import Image, ImageOps, ImageSequence

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import UnreadableError, check_pages
from pipelines.parsers.pdf_and_ocr.layout import Page, laid_out
from pipelines.parsers.pdf_and_ocr.ocr import LONGEST_SIDE, recognise
from pipelines.parsers.structure.blocks import Block, Document

_SIDE_OF_A_PAGE = 700  # points, in which the layout measures, if A4 were square


def read(data: bytes, limits: ReadLimits) -> Document:
    try:
        image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF"])
    except Image.DecompressionBombError:
        raise UnreadableError("has too many pixels; save it at a lower resolution") from None
    count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1  # other formats' frames are not pages
    check_pages(count, limits)
    frames = ImageSequence.Iterator(image)
    document = Document(list(laid_out([_page(frames[index]) for index in range(count)])), "image")
    if not document.has_text:
        raise UnreadableError("holds no text, even for OCR; exclude it")
    return document


def picture_blocks(image: Image.Image) -> list[Block]:
    return list(laid_out([_page(image)]))


def _page(frame: Image.Image) -> Page:
    if frame.mode.startswith("I;16"):
        frame = frame.point(lambda level: level / 256)
    upright = ImageOps.exif_transpose(frame).convert("RGBA")
    # By area and not by side, which would make a long screenshot illegible.
    shrink = min(1, LONGEST_SIDE / math.sqrt(upright.width * upright.height))
    upright.thumbnail((math.ceil(upright.width * shrink), math.ceil(upright.height * shrink)))
    scale = max(1, math.sqrt(upright.width * upright.height) / _SIDE_OF_A_PAGE)
    return recognise(Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright), scale)
