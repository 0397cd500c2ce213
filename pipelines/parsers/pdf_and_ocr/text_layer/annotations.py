"""What readers added to a page: ticks in a form, strike-outs and comments."""

import ctypes
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from pipelines.parsers.pdf_and_ocr.text_layer.frame import Bounds

_NOT_CONTENT = {pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP}
_TEXT_MARKUP = {pdfium.FPDF_ANNOT_HIGHLIGHT, pdfium.FPDF_ANNOT_UNDERLINE, pdfium.FPDF_ANNOT_SQUIGGLY}
_WRITTEN = {pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_WATERMARK}
_DRAWN = {pdfium.FPDF_ANNOT_STAMP, pdfium.FPDF_ANNOT_LINE, pdfium.FPDF_ANNOT_INK}
_BOXES = {pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON}


class Comment(NamedTuple):
    text: str
    about: list[Bounds]


@dataclass(slots=True)
class Annotations:
    boxes: list[tuple[Bounds, bool]] = field(default_factory=list)  # with whether each is ticked
    struck: list[Bounds] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    attachments: int = 0
    is_flattened: bool = False  # the page must then be loaded again


def take_annotations(page: Any) -> Annotations:
    """Those that show their own text or lines, such as filled fields, are made part of the page instead."""
    found = Annotations()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind not in _NOT_CONTENT and not pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
            is_widget = kind == pdfium.FPDF_ANNOT_WIDGET
            if _take_field(found, annotation, page.formenv) if is_widget else _take_markup(found, annotation, kind):
                pdfium.FPDFAnnot_SetFlags(annotation, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
            else:
                found.is_flattened = True
        pdfium.FPDFPage_CloseAnnot(annotation)
    if found.is_flattened:
        pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
    return found


def _take_field(found: Annotations, widget: Any, form: Any) -> bool:
    if not form or pdfium.FPDFAnnot_GetFormFieldType(form, widget) not in _BOXES:
        return False
    found.boxes.append((_rectangle(widget), bool(pdfium.FPDFAnnot_IsChecked(form, widget))))
    return True


def _take_markup(found: Annotations, annotation: Any, kind: int) -> bool:
    if kind in _WRITTEN and pdfium.FPDFAnnot_HasKey(annotation, b"AP"):
        return False
    if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
        found.struck += _marked(annotation)
    found.attachments += kind == pdfium.FPDF_ANNOT_FILEATTACHMENT
    if text := _contents(annotation).strip():
        found.comments.append(Comment(text, _marked(annotation) if kind in _TEXT_MARKUP else []))
    return kind not in _DRAWN


def _contents(annotation: Any) -> str:
    size = pdfium.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0)
    buffer = ctypes.create_string_buffer(size)
    pdfium.FPDFAnnot_GetStringValue(annotation, b"Contents", ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _marked(annotation: Any) -> list[Bounds]:
    """One rectangle for each line of text."""
    quad, lines = pdfium.FS_QUADPOINTSF(), []
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        lines.append((min(xs), min(ys), max(xs), max(ys)))
    return lines or [_rectangle(annotation)]


def _rectangle(annotation: Any) -> Bounds:
    rect = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, rect)
    return rect.left, rect.bottom, rect.right, rect.top
