"""Street addresses. A town, a country or a street's name alone is no address."""

import re
from collections.abc import Iterator

from privacy.detection.addresses import chinese
from privacy.detection.finding import Finding
from privacy.detection.layout import Layout
from privacy.detection.view import HAN

_LABEL = re.compile(
    r"(?:(?:home|street|postal|mailing|billing|shipping|delivery|invoice|residential|registered|current|permanent) )?"
    r"address(?: line)? ?\d?|street|residence|adres(?:se)?|anschrift|dirección|indirizzo|morada"
    r"|.{0,4}(?:[住地]址|住所)"
)
_POSTAL = re.compile(
    rf"(?=.*[0-9])(?:(?=.*[^\W\d]{{3}})[\w.,'#/-]+(?: [\w.,'#/()-]+)+|(?=.*[路街道巷弄村区号室栋])[{HAN}\w#() -]+)"
)
_MAY_HOLD_ONE = re.compile(r"[0-9]|\b(?:liv|resid)(?:e[sd]?|ing) [aoi]|(?:corner|junction|intersection) of")
_NO_ADDRESS = re.compile(r"\d\.\d|\b[a-z]+ [a-z]+ [a-z]+ [a-z]+")
_VALUE_END = re.compile(rf"[;。]|\. (?=[A-Z][a-z]+ [a-z])|,? ?(?:电话|手机|邮编|联系|联络)|(?<=[{HAN}]),")


def addresses(layout: Layout) -> list[Finding]:
    spans = (*_alphabetic(layout.text), *chinese.find(layout.text), *_in_fields(layout))
    return [Finding(start, end, "LOCATION") for start, end in spans]


def _alphabetic(text: str) -> Iterator[tuple[int, int]]:
    """Its patterns take a while to compile, and most questions have no need of them."""
    if _MAY_HOLD_ONE.search(text):
        from privacy.detection.addresses import alphabetic

        yield from alphabetic.find(text)


def _in_fields(layout: Layout) -> Iterator[tuple[int, int]]:
    for start, end, label in layout.fields:
        if _LABEL.fullmatch(label) and end - start < 160:
            value = _VALUE_END.split(layout.text[start:end])[0].rstrip(" .")
            if _POSTAL.fullmatch(value.strip()) and not _NO_ADDRESS.search(value):
                yield start + len(value) - len(value.lstrip()), start + len(value)
