"""Running headers, footers, page numbers and watermarks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pipelines.parsers.pdf_and_ocr.layout.spans import Page, Row, Span, merged, rows_of, space_between, usual_size

_MARGIN = 0.13  # of the page's height
_MOST_ROWS = 3
_PAGE_NUMBER = re.compile(
    r"[-–—·(\[ ]*(page |p\. ?|第 ?)?(?P<number>\d{1,4}|[ivx]{1,6})"
    r"( ?页)?([ ,，/]*(/|of|共) ?\d+( ?页)?)?[-–—·)\] ]*",
    re.I,
)

_Key = tuple[str, int, bool]


def without_running_text(pages: list[Page]) -> list[Page]:
    body_size = usual_size(span for page in pages for span in page.spans)
    candidates = [list(_margin_rows(page)) + [[span] for span in page.askew] for page in pages]
    seen: defaultdict[_Key, set[int]] = defaultdict(set)
    for number, rows in enumerate(candidates):
        for row in rows:
            for key in _keys(row, number, pages[number], body_size):
                seen[key].add(number)
    kept = []
    for number, (page, rows) in enumerate(zip(pages, candidates, strict=True)):
        running: set[Span] = set()
        for row in rows:
            repeats = [seen[key] for key in _keys(row, number, page, body_size)]
            is_title = _is_title(row, page, body_size) and all(number == min(one) for one in repeats)  # repeated later
            is_repeated = not is_title and any(_recurs(numbers, number, len(pages)) for numbers in repeats)
            if is_repeated or _is_page_number(row, len(pages)) or _carries_page_number(row, number, body_size):
                running.update(row)
        spans, askew = ([span for span in group if span not in running] for group in (page.spans, page.askew))
        kept.append(replace(page, spans=spans, askew=askew))
    return kept if any(page.spans for page in kept) else pages


def _margin_rows(page: Page) -> Iterator[Row]:
    """The rows near the top or bottom edge that white space sets apart from the body."""
    rows = rows_of(page.spans)
    for count in range(min(_MOST_ROWS, len(rows) - 1), 0, -1):
        if rows[count - 1][0].middle < page.height * _MARGIN and _are_apart(rows, count):
            yield from rows[:count]
            break
    for count in range(min(_MOST_ROWS, len(rows)), 0, -1):
        is_low = rows[-count][0].middle > page.height * (1 - _MARGIN)
        if is_low and (count == len(rows) or _are_apart(rows, len(rows) - count)):
            yield from rows[-count:]
            break


def _are_apart(rows: list[Row], index: int) -> bool:
    upper, lower = rows[index - 1], rows[index]
    if abs(upper[0].size - lower[0].size) > 0.9:
        return space_between(upper, lower) > 0.2
    aligned = sum(any(one.left < other.right and other.left < one.right for one in upper) for other in lower)
    is_one_table = len(upper) > 1 and aligned > 1
    return space_between(upper, lower) > (2 if is_one_table else 0.7)


def _keys(row: Row, number: int, page: Page, body_size: float) -> Iterator[_Key]:
    """What the row would share with its repeats: its text, or its text but for a number that counts pages."""
    line = merged(row)
    text = "".join(line.text.lower().split())
    place = (0 if line.scanned else round(line.size), line.middle < page.height / 2)
    yield (text, *place)
    if _is_prominent(line, body_size):  # "Chapter 2" may well open page 2
        return
    for edge in (row[0].text, row[-1].text) if len(row) > 1 else ():  # beside a title that changes with the chapter
        if edge.isdecimal() and len(edge) < 5:
            yield (f"<{int(edge) - number}>", *place)
    for match in re.finditer(r"\d{1,5}", text):
        before, after = text[: match.start()], text[match.end() :]
        if not before or not after or before.endswith(("page", "p.", "第", "-", "|")) or after.startswith(("/", "of")):
            yield (f"{before}<{int(match[0]) - number}>{after}", *place)


def _is_title(row: Row, page: Page, body_size: float) -> bool:
    is_prominent = any(span.inset for span in row) or _is_prominent(merged(row), body_size)
    return row[0].middle < page.height / 2 and row[0] not in page.askew and is_prominent


def _is_prominent(line: Span, body_size: float) -> bool:
    return line.size > body_size * (1.4 if line.scanned else 1.1) or (line.bold and line.size >= body_size)


def _recurs(numbers: set[int], number: int, count: int) -> bool:
    """On most pages, or on several near this one, as a chapter's header is."""
    nearby = sum(other in numbers for other in range(number - 4, number + 5))
    return nearby >= 3 or (len(numbers) >= 2 and len(numbers) * 2 >= count - 1)


def _carries_page_number(row: Row, index: int, body_size: float) -> bool:
    is_numbered = len(row) > 1 and str(index + 1) in {row[0].text, row[-1].text}
    return is_numbered and max(span.size for span in row) < body_size and not any(span.bold for span in row)


def _is_page_number(row: Row, count: int) -> bool:
    match = _PAGE_NUMBER.fullmatch(merged(row).text)
    return bool(match and (not match[0].isdecimal() or int(match[0]) <= count + 1))
