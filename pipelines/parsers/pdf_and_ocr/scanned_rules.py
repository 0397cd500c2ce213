"""The lines of tables in a scan."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pipelines.parsers.pdf_and_ocr.layout import Page, Rule, Span, joined_rules
from pipelines.parsers.pdf_and_ocr.layout.rules import between
from pipelines.parsers.pdf_and_ocr.layout.spans import usual_size

_REACH = 4  # pixels to either side of a line, where it must be lighter
_CONTRAST = 40  # of 255
_SHORTEST_LEVEL = 2.5  # times the text's size, so that no stroke of a letter counts
_SHORTEST_UPRIGHT = 1.3


def with_rules(page: Page, image: Image.Image, slope: float, scale: float) -> Page:
    """`slope` and `scale` are those with which the page's spans were placed."""
    if len(page.spans) < 4:
        return page
    straight = image.convert("L").transform(
        image.size, Image.Transform.AFFINE, (1, -slope, 0, slope, 1, 0), Image.Resampling.NEAREST, fillcolor=255
    )
    pixels, size = np.asarray(straight, np.int16), usual_size(page.spans) * scale
    levels = joined_rules(list(_lines(pixels, _SHORTEST_LEVEL * size, scale)))
    uprights = joined_rules(list(_lines(pixels.T, _SHORTEST_UPRIGHT * size, scale))) if levels else []
    uprights = [rule for rule in uprights if _joins_levels(rule, levels)]
    spans = [part for span in page.spans for part in _cut(span, uprights)]
    return replace(page, spans=spans, uprights=uprights, levels=levels)


def _lines(pixels: NDArray[np.int16], shortest: float, scale: float) -> Iterator[Rule]:
    """Long runs along the rows. A line may wander by a pixel."""
    ink = pixels[_REACH:-_REACH] + _CONTRAST < np.minimum(pixels[: -2 * _REACH], pixels[2 * _REACH :])
    ink = ink[:-1] | ink[1:]
    rows, columns = np.nonzero(np.diff(ink, axis=1, prepend=False, append=False))
    rows, starts, ends = rows[::2] + _REACH + 1, columns[::2], columns[1::2]
    runs = np.stack([rows, starts - 2, ends + 2], axis=1)[ends - starts > shortest] / scale
    return (Rule(*run) for run in runs.tolist())


def _joins_levels(upright: Rule, levels: list[Rule]) -> bool:
    near = between(levels, upright.start - 3, upright.end + 3)
    return sum(level.start - 3 < upright.position < level.end + 3 for level in near) > 1


def _cut(span: Span, uprights: list[Rule]) -> Iterator[Span]:
    """OCR may take close cells for one line. Where a rule meets a space in it, they are parted."""
    for rule in between(uprights, span.left + span.size / 2, span.right - span.size / 2):
        place = len(span.text) * (rule.position - span.left) / (span.right - span.left)
        spaces = [at for at, letter in enumerate(span.text) if letter == " " and abs(at - place) < 2 + place / 10]
        if spaces and rule.start <= span.middle <= rule.end:
            at = min(spaces, key=lambda at: abs(at - place))
            yield replace(span, text=span.text[:at], right=rule.position - 1)
            span = replace(span, text=span.text[at + 1 :], left=min(rule.position + 1, span.right - 1))
    yield span
