"""Numbers in the margin of a transcript, a pleading, a bill or a manuscript. They would make its prose a table."""

from dataclasses import replace
from itertools import pairwise

from pipelines.parsers.normalise import gap, width
from pipelines.parsers.pdf_and_ocr.layout.rules import between
from pipelines.parsers.pdf_and_ocr.layout.spans import Page, Row, Span, merged, rows_of
from pipelines.parsers.structure import patterns

_FEWEST = 5
_SHORTEST_WRAPPED_LINE = 30


def without_line_numbers(page: Page) -> Page:
    numbers = _margin_numbers(page)
    if not numbers:
        return page
    rows = rows_of(span for span in page.spans if span not in numbers)
    top, bottom = min(span.top for span in numbers), max(span.bottom for span in numbers)
    beside = [row for row in rows if top < row[0].middle < bottom]
    is_ruled = len(between(page.levels, top, bottom)) * 2 > len(numbers)
    if is_ruled or _has_label(page, numbers) or not _is_prose(beside, len(numbers)):
        return page
    # What is left of the tab stops, as after "Q." or a speaker's name, is no column either.
    return replace(page, spans=[span for row in rows for span in ([merged(row)] if _is_one_line(row) else row)])


def _margin_numbers(page: Page) -> set[Span]:
    """Those to the left of all other text, if they count up by one or by five."""
    candidates = sorted((one for one in page.spans if len(one.text) < 5 and one.text.isdecimal()), key=lambda s: s.left)
    if len(candidates) < _FEWEST:
        return set()
    column = [one for one in candidates if one.left < candidates[0].right + 0.5 * one.size]
    column.sort(key=lambda span: span.top)
    steps = [int(lower.text) - int(upper.text) for upper, lower in pairwise(column)]
    if len(column) < _FEWEST or max(steps.count(1), steps.count(5)) < max(len(steps) - 1, _FEWEST - 1):
        return set()
    numbers, right = set(column), max(one.right for one in column)
    others = (one for one in page.spans if one not in numbers and column[0].top < one.middle < column[-1].bottom)
    return set() if any(one.left < right for one in others) else numbers


def _has_label(page: Page, numbers: set[Span]) -> bool:
    """Such as "No.", which makes them a column of a table."""
    first = min(numbers, key=lambda span: span.top)
    above = (one for one in page.spans if 0 < first.top - one.top < 3 * first.size and one.left < first.right)
    return any(one.right < first.right + 3 * first.size for one in above)


def _is_prose(rows: list[Row], count: int) -> bool:
    """Sentences run on from line to line, or lines are numbered though they are empty."""
    if sum(not _is_one_line(row) for row in rows) * 3 > len(rows):
        return False
    wraps = sum(_wraps(above[-1].text, row[0].text) for above, row in pairwise(rows))
    return (wraps + max(count - len(rows), 0)) * 6 >= count


def _is_one_line(row: Row) -> bool:
    return len(row) <= 2


def _wraps(above: str, text: str) -> bool:
    is_open = width(above) >= _SHORTEST_WRAPPED_LINE and not patterns.SENTENCE_END.search(above[-5:])
    return is_open and (text[0].islower() or not gap(above, text))
