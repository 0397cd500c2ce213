"""What a page draws besides text: lines, small shapes and pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from pipelines.parsers.pdf_and_ocr.layout import Rule
from pipelines.parsers.pdf_and_ocr.text_layer.frame import Bounds, Box, Frame, Point, box_around

_THICKEST_LINE = 3.2  # points
_LARGEST_MARK = 26
_MOST_SEGMENTS = 40_000  # more make a map or a plan, not a table
_DEEPEST_FORM = 10
_WHITE = 250


class Mark(NamedTuple):
    """A small shape, which may be a box to tick or its tick."""

    box: Box
    is_hollow: bool
    is_stroke: bool  # one or two strokes of a pen


class Picture(NamedTuple):
    bounds: Bounds
    image: Any  # valid while its page is open


@dataclass(slots=True)
class Drawings:
    uprights: list[Rule] = field(default_factory=list)
    levels: list[Rule] = field(default_factory=list)
    shades: list[Box] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    shapes: int = 0


def drawings_of(page: Any, frame: Frame) -> Drawings:
    found, segments = Drawings(), 0
    for one, kind, matrix in objects(page):
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            found.pictures.append(Picture(_bounds(one, matrix), one))
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            found.shapes += 1
            if segments < _MOST_SEGMENTS:
                segments += _add_shape(found, one, matrix, frame)
    return found


def objects(parent: Any, outer: PdfMatrix | None = None, depth: int = 0) -> Iterator[tuple[Any, int, PdfMatrix | None]]:
    """Each object with its kind, and the matrix of the forms that it is nested in."""
    count = (pdfium.FPDFFormObj_CountObjects if depth else pdfium.FPDFPage_CountObjects)(parent)
    for index in range(count):
        one = (pdfium.FPDFFormObj_GetObject if depth else pdfium.FPDFPage_GetObject)(parent, index)
        kind = pdfium.FPDFPageObj_GetType(one)
        if kind != pdfium.FPDF_PAGEOBJ_FORM:
            yield one, kind, outer
        elif depth < _DEEPEST_FORM:
            yield from objects(one, _matrix(one, outer), depth + 1)


def _add_shape(found: Drawings, shape: Any, outer: PdfMatrix | None, frame: Frame) -> int:
    """Returns the number of segments that it looked at."""
    box = frame.box(_bounds(shape, outer))
    if min(box.width, box.height) <= _THICKEST_LINE:
        _add_line(found, box)
        return 1
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(shape, fill, stroke)
    count: int = pdfium.FPDFPath_CountSegments(shape)
    is_hollow = not fill.value or _is_white(shape)
    if max(box.width, box.height) <= _LARGEST_MARK:
        found.marks.append(Mark(box, is_hollow, not fill.value and count <= 4))
    if count in {4, 5} and not is_hollow:
        found.shades.append(box)
    if (count <= 5 and not stroke.value) or count > _MOST_SEGMENTS:
        return 1
    for points in _outlines(shape, _matrix(shape, outer), frame):
        for part in pairwise(points) if stroke.value else [points]:
            _add_line(found, box_around(list(part)))
    return count


def _add_line(found: Drawings, box: Box) -> None:
    if box.height <= _THICKEST_LINE and box.width > box.height:
        found.levels.append(Rule((box.top + box.bottom) / 2, box.left, box.right))
    elif box.width <= _THICKEST_LINE and box.height > box.width:
        found.uprights.append(Rule((box.left + box.right) / 2, box.top, box.bottom))


def _outlines(shape: Any, matrix: PdfMatrix, frame: Frame) -> list[list[Point]]:
    """The runs of straight segments in a path, which may draw a whole grid."""
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(pdfium.FPDFPath_CountSegments(shape)):
        segment = pdfium.FPDFPath_GetPathSegment(shape, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(frame.place(*matrix.on_point(x.value, y.value)))
    return [points for points in outlines if len(points) > 1]


def _is_white(shape: Any) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    pdfium.FPDFPageObj_GetFillColor(shape, red, green, blue, alpha)
    return min(red.value, green.value, blue.value) > _WHITE


def _bounds(one: Any, outer: PdfMatrix | None) -> Bounds:
    left, bottom, right, top = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(), ctypes.c_float()
    pdfium.FPDFPageObj_GetBounds(one, left, bottom, right, top)
    bounds = left.value, bottom.value, right.value, top.value
    return outer.on_rect(*bounds) if outer else bounds


def _matrix(one: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(one, raw)
    return PdfMatrix.from_raw(raw).multiply(outer) if outer else PdfMatrix.from_raw(raw)
