"""Text in pictures, in English and Chinese, through RapidOCR and the models in its wheel."""

import math
from functools import cache
from statistics import median
from typing import Any

from pipelines.parsers.normalise import one_line
from pipelines.parsers.pdf_and_ocr.layout import Page, Span
from pipelines.parsers.pdf_and_ocr.scanned_rules import with_rules

LONGEST_SIDE = 1800  # pixels: about 150 to the inch on A4

_Box = list[list[float]]  # corners, clockwise from the top left


def recognise(image: Any, scale: float = 1) -> Page:
    """`scale` is the pixels in one unit of the result."""
    image = image.convert("RGB")
    found = _lines(image)
    # Tall boxes mean a page on its side or vertical Chinese, and low scores a page that is upside down.
    is_sideways = sum(_length(box) < _height(box) / 1.5 for box, _, _ in found) * 2 > len(found)
    for turn in (90, 180) if is_sideways else (180,):
        if turn == 180 and (not found or median(score for _, _, score in found) > 0.9):
            break
        turned = image.rotate(turn, expand=True)
        if _confidence(other := _lines(turned)) > _confidence(found) or turn == 90:
            image, found = turned, other
    slopes = [(box[1][1] - box[0][1]) / _length(box) for box, _, _ in found if _length(box) > 5 * _height(box)]
    slope = median(slopes or [0])
    spans = [_span(box, text, slope, scale) for box, text, score in found if text and score >= 0.6]
    return with_rules(Page(image.height / scale, spans), image, slope, scale)


@cache
def _engine(for_pages: bool) -> Any:
    from rapidocr import RapidOCR

    settings = {
        "Global.use_cls": False,  # it turns single lines over by mistake, so whole pages are turned instead
        "Global.text_score": 0.0,
        "Global.log_level": "critical",
        "Global.max_side_len": 8000,
        "Rec.rec_batch_num": 1,  # no padding
    }
    # Finding a page's lines needs fewer pixels than reading them.
    smaller = {"Det.limit_type": "max", "Det.limit_side_len": 1280}
    return RapidOCR(params=settings | smaller if for_pages else settings)


def _lines(image: Any) -> list[tuple[_Box, str, float]]:
    result = _engine(min(image.size) > 1000 and max(image.size) < 2 * min(image.size))(image)
    if not getattr(result, "txts", None):
        return []
    return list(zip(result.boxes.tolist(), map(one_line, result.txts), result.scores, strict=True))


def _confidence(found: list[tuple[_Box, str, float]]) -> float:
    return sum(len(text) * score**4 for _, text, score in found)


def _span(box: _Box, text: str, slope: float, scale: float) -> Span:
    """Straightened, for a page that lay askew in the scanner. Boxes are drawn a little larger than their text."""
    x, y = (sum(corner[axis] for corner in box) / 4 for axis in (0, 1))
    x, y = (x + slope * y) / scale, (y - slope * x) / scale
    size = max(_height(box) * 0.75, 1) / scale
    half = max(_length(box) / scale - size * 0.3, size / 2) / 2
    return Span(text, x - half, y - size / 2, x + half, y + size / 2, round(size, 1) or 0.1, scanned=True)


def _length(box: _Box) -> float:
    return math.dist(box[0], box[1])


def _height(box: _Box) -> float:
    return math.dist(box[0], box[3])
