"""Street addresses. A town or a country alone is no address."""

import re
from collections.abc import Iterator

from privacy.detection.finding import Finding
from privacy.detection.layout import Layout
from privacy.detection.view import HAN

_WORD = r"(?:[A-ZÀ-ÖØ-Þ][^\W\d_]{0,24}+(?:['-][^\W\d_]{1,24}+)?|[0-9]{1,3}(?:st|nd|rd|th))"
_STREET = (
    r"(?:Street|Avenue|Road|Boulevard|Lane|Drive|Court|Place|Square|Terrace|Parkway|Highway|Crescent|Close|Way|Circle"
    r"|Plaza|Gardens|Trail|Alley|STREET|AVENUE|ROAD|(?:St|Ave|Rd|Blvd"
    r"|Ln|Dr|Ct|Pl|Pkwy|Hwy)(?:\.(?=,| [A-Z][a-z]*\.? #?[0-9]))?)"
)
_UNIT = r"(?:,?[\s>]{1,5}(?:(?i:apt|apartment|suite|ste|unit|floor|flat|room)\.? ?#?|#)[0-9]{1,5}[A-Z]?\b)"
_POSTCODE = r"(?:[0-9]{5}(?:-[0-9]{4})?|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2}|[A-Z][0-9][A-Z] [0-9][A-Z][0-9])"
_TOWN = (
    rf"(?:(?:[,\s>]{{1,6}}+(?:d[aeiou]l? )?{_WORD}\b){{1,6}}[,\s]{{1,3}}{_POSTCODE}(?![0-9-])"
    rf"|,? [0-9]{{4,5}} {_WORD}|, {_WORD}(?: {_WORD})?(?=[,.\n]|$))"
)
_WESTERN = re.compile(
    rf"(?<![\w.,$-])(?:[0-9]{{1,6}}[A-Za-z]?,? (?:[NSEW]\.? )?(?:{_WORD}[ \n]){{1,4}}{_STREET}(?!\w)(?: [NS][EW]\b)?"
    rf"|[0-9]{{1,4}},? (?:[Rr]ue|[Aa]venue|[Bb]oulevard) (?:d[eu]s? |la |l'|d'){{0,2}}{_WORD}(?: {_WORD}){{0,2}}"
    rf"|(?:Via|Calle|Rua|Rue|Avenida|Piazza|ul\.|C/) (?:d[aeo]l? )?(?:{_WORD},? ){{1,3}}[0-9]{{1,4}}\b"
    r"|[A-ZÄÖÜ][a-zäöüß-]{2,24}(?:(?:s| S)tra(?:ße|sse)|str\.|weg"
    r"|platz|gasse|straat|laan|gatan|vägen|vej|katu) [0-9]{1,4}[a-z]?\b"
    rf"|P\.? ?O\.? Box [0-9]{{1,6}}){_UNIT}?{_TOWN}?"
)
_NOT_A_STREET = re.compile(
    r"(?:1[5-9]|20)\d\d, |(?:19|20)\d\d .*(?:Drive|Court|Place|Close|Way|Circle)$"
    r"|.*(?:Google|Shared|Hard|Disk|Supreme) "
)
_INTRODUCED = re.compile(
    r"(?i:\b(?:address(?: is:?|:)|(?:lives?|living|resides?|residing) at))[* ]{0,3}\n? {0,4}"
    rf"(?=((?:[0-9]{{1,6}}[A-Za-z]?,? (?:(?:d[aeiou]l?|la) )?{_WORD}|{_WORD}(?: {_WORD})? [0-9]{{1,5}}\b)"
    rf"(?:(?:,? |,?\n {{1,4}})(?:(?:d[aeiou]l?|la) )?(?:{_WORD}|[0-9]{{1,6}}[A-Za-z]?)\b(?![:@])){{0,12}}))"
)
_LABEL = re.compile(
    r"(?:(?:home|street|postal|mailing|billing|shipping|delivery"
    r"|residential) )?address(?: line)? ?\d?|street|.{0,4}[住地]址"
)
_POSTAL = re.compile(
    rf"(?=.*[0-9])(?:(?=.*[^\W\d]{{3}})[\w.,'#/-]+(?: [\w.,'#/()-]+)+|(?=.*[路街道巷弄村区号室栋])[{HAN}\w#() -]+)"
)

_NUMBER = r"[0-9A-Za-z一二三四五六七八九十-]{1,6}"
_HOUSE = re.compile(
    rf"(?:路|街|大道|巷|弄|胡同|村|小区|花园|大厦|公寓|苑)[{HAN}]?"
    rf"(?: ?{_NUMBER} ?(?:号楼|号院|号|弄|栋|幢|座|单元|室|楼|层)(?!线))"
    rf"(?:[{HAN}]{{0,8}}?(?:大厦|中心|广场|小区|花园|公寓))?(?: ?{_NUMBER} ?(?:号楼"
    rf"|号|栋|幢|座|单元|室|楼|层)){{0,5}}(?:[0-9]{{3,4}}(?![0-9]))?"
)
_VALUE_END = re.compile(rf"[;。]|\. (?=[A-Z][a-z]+ [a-z])|,? ?(?:电话|手机|邮编|联系)|(?<=[{HAN}]),")
_HAN_RUN = re.compile(rf"[{HAN}]{{1,30}}$")
_LEAD_IN = re.compile(
    r".*(?:[住地]址[是为]?|位于|住在|家住|现住|居住于|寄[到往至]|送[到往至]|搬[到至]|前往|[在到于至是为的])"
)


def addresses(layout: Layout) -> Iterator[Finding]:
    text = layout.text
    for match in _WESTERN.finditer(text):
        if not _NOT_A_STREET.match(match[0]):
            yield Finding(*match.span(), "LOCATION")
    for match in _INTRODUCED.finditer(text):
        yield Finding(*match.span(1), "LOCATION")
    yield from _chinese(text)
    for start, end, label in layout.fields:
        if _LABEL.fullmatch(label) and end - start < 160:
            value = _VALUE_END.split(text[start:end])[0].rstrip(" .")
            if _POSTAL.fullmatch(value.strip()) and not re.search(r"\d\.\d|\b[a-z]+ [a-z]+ [a-z]+ [a-z]+", value):
                yield Finding(start + len(value) - len(value.lstrip()), start + len(value), "LOCATION")


def _chinese(text: str) -> Iterator[Finding]:
    """From a house number, back over the names of the street, district and city."""
    for match in _HOUSE.finditer(text):
        if names := _HAN_RUN.search(text[max(0, match.start() - 30) : match.start()]):
            lead_in = _LEAD_IN.match(names[0])
            if (length := len(names[0]) - (lead_in.end() if lead_in else 0)) >= 2:
                yield Finding(match.start() - length, match.end(), "LOCATION")
