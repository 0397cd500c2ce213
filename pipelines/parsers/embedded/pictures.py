"""Text in the pictures of a document, by OCR, within a share of the time that the document may take."""

import base64
import binascii
import hashlib
import io
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import unquote

from catalog.settings.sources import ReadLimits
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Heading, Skipped
from ragtrail.common.errors import install_hint

if TYPE_CHECKING:
    from PIL.Image import Image

_SHARE_OF_TIME = 0.5
_LARGEST_ICON = 128  # pixels
_LOWEST_LINE = 14
_FEWEST_LETTERS = 3  # OCR sees a stray letter or two in many a photograph
_MOST_RECENT = 256
_FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "DIB", "WEBP", "GIF"]
_METAFILE = re.compile(rb"\xd7\xcd\xc6\x9a|[\x01\x02]\x00\x09\x00|\x01\x00\x00\x00.{36} EMF|VCLMTF|\x1f\x8b", re.S)

_NO_OCR = Skipped(f"a picture was not read, which needs the ocr extra: {install_hint('ocr')}")
_NO_TIME = Skipped("a picture was not read for lack of time; raise the source's limits.parse_time")
_VECTOR = Skipped("a drawing in EMF or WMF was not read; save the file as a PDF to have it read")
_BAD = Skipped("a picture is damaged, too large or of an unusual type, and was not read")


@dataclass(slots=True)
class _Budget:
    deadline: float
    seen: set[bytes] = field(default_factory=set)


_budget: ContextVar[_Budget] = ContextVar("budget")
# The same logo comes with every mail and deck. A parsing process has one thread, and ends with its sync.
_recent: dict[bytes, list[Block]] = {}


@cache
def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


@contextmanager
def budget(limits: ReadLimits) -> Iterator[None]:
    """Surrounds the reading of one file. The files inside it share its budget."""
    fresh = _Budget(time.monotonic() + limits.parse_time.total_seconds() * _SHARE_OF_TIME)
    token = _budget.set(_budget.get(fresh))
    try:
        yield
    finally:
        _budget.reset(token)


def read(data: bytes) -> list[Block]:
    """A picture file's text, or why it was skipped. Nothing for an icon, or a picture that the document had before."""
    if not _is_new(data):
        return []
    if _METAFILE.match(data):
        return [_VECTOR]
    if b"<svg" in data[:1000]:
        return _svg(data)
    digest = hashlib.sha256(data).digest()
    found = _recent.pop(digest) if digest in _recent else _raster(data)
    if _NO_TIME not in found:
        _recent[digest] = found
    if len(_recent) > _MOST_RECENT:
        del _recent[next(iter(_recent))]
    return list(found)


def read_decoded(identity: bytes, size: tuple[int, int], image: Callable[[], "Image"]) -> list[Block]:
    """As `read`, for a picture that is no file. `image` is called only if it is to be read."""
    return _recognised(size, image) if _is_new(identity) else []


def read_url(url: str) -> list[Block]:
    """Only a `data:` URL holds its picture. Any other is never fetched: it names a file of its own."""
    head, _, body = url.strip().partition(",")
    if not head.lower().startswith("data:image/"):
        return []
    try:
        return read(base64.b64decode(unquote(body) + "==") if "base64" in head else unquote(body).encode())
    except (binascii.Error, ValueError):
        return [_BAD]


def _raster(data: bytes) -> list[Block]:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        return _recognised(image.size, lambda: image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return [_BAD]


def _is_new(identity: bytes) -> bool:
    seen, digest = _budget.get().seen, hashlib.sha256(identity).digest()
    is_new = digest not in seen
    seen.add(digest)
    return is_new and bool(identity)


def _recognised(size: tuple[int, int], image: Callable[[], "Image"]) -> list[Block]:
    if max(size) <= _LARGEST_ICON or min(size) < _LOWEST_LINE:
        return []
    if not has_ocr():
        return [_NO_OCR]
    if time.monotonic() > _budget.get().deadline:
        return [_NO_TIME]
    from pipelines.parsers.pdf_and_ocr.image import picture_blocks

    # Large print in a picture heads nothing in the document around it.
    found = [blocks.paragraph(each.text) if isinstance(each, Heading) else each for each in picture_blocks(image())]
    letters = sum(character.isalnum() for block in found for character in blocks.words(block))
    return list(blocks.nested(found, 0)) if letters >= _FEWEST_LETTERS else []


def _svg(data: bytes) -> list[Block]:
    from lxml import etree

    from pipelines.parsers.archive import parse_xml

    try:
        root = parse_xml(data)
    except etree.XMLSyntaxError:
        return [_BAD]
    texts = [blocks.lines(" ".join(text.itertext()) for text in root.iter("{*}text"))]
    return [*texts, *(block for url in root.xpath("//*[local-name()='image']/@*") for block in read_url(url))]
