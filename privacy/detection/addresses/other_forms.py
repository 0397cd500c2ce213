"""Addresses that are not one street with a number: post boxes, the forces' post, and street corners."""

import re
from collections.abc import Iterator, Sequence

from privacy.detection.addresses.parts import GAP, NAME, has_kind
from privacy.detection.addresses.rest import rest

_BOX = re.compile(
    r"(?=[ABCGLPabcglp])\b(?i:(?:G?P\.? ?O\.? |Post ?|Post Office )Box|Postfach|Postbus|Postboks|Boîte postale"
    r"|Apartado|Casella postale|Caixa postal|(?:Private|Locked) Bag|BFPO) [0-9]{1,6}\b"
)
# The US forces have a post office in place of a town, and a unit or a ship in place of a street.
_FORCES_OFFICE = re.compile(r"[ADFadf](?<!\w.)(?i:PO,? A[AEP]),? {1,2}[0-9]{5}(?:-[0-9]{4})?\b")
_FORCES_UNIT = re.compile(
    rf"\b(?:(?:PSC|CMR|Unit) [0-9]{{1,6}}(?:,? Box [0-9]{{1,5}})?|US[A-Z]{{1,3}}(?: [\w'.()-]{{1,24}}){{1,4}}){GAP}$",
    re.IGNORECASE,
)
_CORNER = re.compile(
    r"\b(?:[Tt]he )?(?:corner|junction|intersection) of (?P<first>(?:[^\s,;]{1,40} ){0,7}?[^\s,;]{1,40}) (?:and|&) "
)


def boxes(text: str) -> Iterator[tuple[int, int]]:
    yield from ((box.start(), rest(text, box.end()).end) for box in _BOX.finditer(text))
    for office in _FORCES_OFFICE.finditer(text):
        unit = _FORCES_UNIT.search(text, max(0, office.start() - 60), office.start())
        yield (unit or office).start(), office.end()


def corners(text: str, streets: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Two names, of which one is a street's. The words that lead to them go too, so that a pseudonym fits in."""
    if not any(words in text for words in ("corner of", "junction of", "intersection of")):
        return
    ends = dict(streets)
    for corner in _CORNER.finditer(text):
        first, second = corner["first"], re.compile(NAME).match(text, corner.end())
        if corner.end() in ends:
            yield corner.start(), ends[corner.end()]
        elif second and (corner.start("first") in ends or _are_streets(first, second[0])):
            yield corner.start(), rest(text, second.end()).end


def _are_streets(first: str, second: str) -> bool:
    return not first.split()[-1].islower() and (has_kind(first) or has_kind(second))
