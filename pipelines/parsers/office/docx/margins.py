"""The text of the page headers and footers that Word shows."""

from collections.abc import Iterator

from pipelines.parsers.embedded.package import Part, reference
from pipelines.parsers.office.docx import runs
from pipelines.parsers.office.docx.markup import W, is_on
from pipelines.parsers.office.docx.styles import Styles


def lines(main: Part, styles: Styles, kind: str) -> Iterator[str]:
    """`kind` is "header" or "footer"."""
    for part in filter(None, map(main.related, dict.fromkeys(_shown(main, kind)))):
        runs.simplify(part.xml, part, styles)
        for paragraph in part.xml.iter(f"{W}p"):
            own = (text for text in paragraph.iter(f"{W}t") if next(text.iterancestors(f"{W}p")) is paragraph)
            yield "".join(text.text or "" for text in own)
        yield from (watermark.get("string", "") for watermark in part.xml.iter("{*}textpath"))


def _shown(main: Part, kind: str) -> Iterator[str | None]:
    """Those for a first page and for even pages stay in the file after they are switched off."""
    has_even = is_on(main.first("settings").xml.find(f"{W}evenAndOddHeaders"))
    for section in main.xml.iter(f"{W}sectPr"):
        is_shown = {"first": is_on(section.find(f"{W}titlePg")), "even": has_even}
        for each in section.iterfind(f"{W}{kind}Reference"):
            if is_shown.get(each.get(f"{W}type"), True):
                yield reference(each)
