"""PDF files: the text layer where there is one, and OCR for the pages that lack it."""

import re
import time
from dataclasses import replace
from itertools import groupby

import pypdfium2
from pypdfium2 import raw as pdfium

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import UnreadableError, check_pages, missing_extra, needs_password
from pipelines.parsers.formats import has_ocr
from pipelines.parsers.pdf_and_ocr.layout import CHECKBOXES, Page, laid_out
from pipelines.parsers.pdf_and_ocr.ocr import LONGEST_SIDE, recognise
from pipelines.parsers.pdf_and_ocr.pdf_pictures import with_pictures
from pipelines.parsers.pdf_and_ocr.text_layer import TextLayer, text_layer
from pipelines.parsers.pdf_and_ocr.text_layer.annotations import take_annotations
from pipelines.parsers.structure.blocks import Document, Skipped

# OCR stops at this share of the time limit, so that a long scan yields its first pages instead of nothing.
_OCR_TIME_SHARE = 0.8
_LONGEST_STAMP = 200  # characters that a scanner or a signing tool may add to a scan
_ATTACHMENT = Skipped("a file attached to the PDF was not read; save it beside the PDF")
_DYNAMIC_FORM = Skipped("the fields of an XFA form were not read; print the form to a new PDF")
_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")


def read(data: bytes, limits: ReadLimits) -> Document:
    deadline = time.monotonic() + limits.parse_time.total_seconds() * _OCR_TIME_SHARE
    with _open(data) as document:
        check_pages(len(document), limits)
        layers = [_text_layer(document, index) for index in range(len(document))]
        pages = [page for page, _ in layers]
        unread = []
        for index in (index for index, (_, needs_ocr) in enumerate(layers) if needs_ocr):
            if has_ocr() and time.monotonic() < deadline:
                pages[index] = _with_ocr(document[index], pages[index])
            else:
                unread.append(index + 1)
        skipped = [_ATTACHMENT] * document.count_attachments()
        skipped += [_DYNAMIC_FORM] * (document.get_formtype() == pdfium.FORMTYPE_XFA_FULL)
    warning = _warning(unread)
    result = Document([*laid_out(pages), *([Skipped(warning)] if warning else []), *skipped], "pdf")
    if not result.has_text:
        raise UnreadableError(warning or "holds no text, even for OCR; exclude it", retry=bool(unread))
    return result


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in {pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY}:
            raise needs_password() from None
        raise
    document.init_forms()
    return document


def _text_layer(document: pypdfium2.PdfDocument, index: int) -> tuple[Page, bool]:
    """The page's text, and whether it needs OCR."""
    page = document[index]
    annotations = take_annotations(page)
    if annotations.is_flattened:
        page.close()
        page = document[index]
    layer = text_layer(page, annotations)
    needs_ocr = _is_garbled(layer.page) or _is_scan(page, layer)
    text = layer.page if needs_ocr else with_pictures(page, layer)
    page.close()
    return replace(text, notes=text.notes + [_ATTACHMENT] * annotations.attachments), needs_ocr


def _is_scan(page: pypdfium2.PdfPage, layer: TextLayer) -> bool:
    if not (length := _length(layer.page)):  # letters may also be drawn as outlines
        return bool(layer.pictures) or layer.shapes > 10
    area = sum((right - left) * (top - bottom) for (left, bottom, right, top), _ in layer.pictures)
    return bool(length < _LONGEST_STAMP and area > 0.3 * page.get_width() * page.get_height())


def _is_garbled(page: Page) -> bool:
    """Fonts without a table of their characters draw well and copy as rubbish."""
    return sum(len(_UNMAPPED.findall(span.text)) for span in page.spans) > 0.3 * _length(page)


def _with_ocr(page: pypdfium2.PdfPage, text: Page) -> Page:
    scale = min(LONGEST_SIDE / max(page.get_size()), 4)
    seen = recognise(page.render(scale=scale).to_pil(), scale)
    boxes = [] if page.get_rotation() else [span for span in text.spans if span.text in CHECKBOXES]
    seen = replace(seen, spans=seen.spans + boxes, notes=text.notes)
    page.close()
    # Where OCR finds little more than the text layer has, the layer is the more exact.
    return seen if _is_garbled(text) or _length(seen) > _length(text) * 1.2 else text


def _length(page: Page) -> int:
    return sum(len(span.text) for span in page.spans)


def _warning(numbers: list[int]) -> str | None:
    if not numbers:
        return None
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    fix = "ran out of time; raise the source's limits.parse_time" if has_ocr() else missing_extra("ocr")
    return f"{'pages' if len(numbers) > 1 else 'page'} {listed} left unread: OCR {fix}"
