"""Addresses in alphabetic scripts: a street with its house number, and the flat, town and postcode around it.

A word such as `Road`, `rue` or `-straße` shows that a name is a street's. Any other name beside a number needs two
signs of an address: it is no English word, an address is announced, or a flat, a postcode or a country follows.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from privacy.detection.addresses import parts
from privacy.detection.addresses.parts import GAP, HOUSE, NAME, POSTCODE, UNIT, WORD
from privacy.detection.dictionary import CALENDAR, PRODUCTS, is_english, words

_START = r"(?<![\w.$€£#/'-])(?<![0-9][,:])"
_AFTER = rf",? {parts.NUMBER_SIGN}?{HOUSE}(?: [A-Z] [0-9]{{1,3}}\b|\.(?=,| [0-9]))?"
_STREET = re.compile(
    rf"{_START}(?=[0-9]|{parts.CAPITAL}|{parts.KIND_BEFORE})(?:(?P<before>{HOUSE}),? )?"
    rf"(?P<leading>{parts.KIND_BEFORE} ?(?:{parts.DAY})?)?(?P<name>{NAME})"
    rf"(?P<trailing>(?<=[Ss]tr)\.|\.(?={_AFTER})| (?:{parts.KIND_AFTER}|{parts.ENDING}|{parts.PLAIN_KIND}))?"
    rf"(?P<after>(?(before)(?!,? [0-9]{{4}})){_AFTER})?(?(before)|(?(after)|(?!)))"
)
_BOX = re.compile(r"\b(?i:P\.? ?O\.? Box|Postfach|Postbus|Boîte postale|Apartado|Casella postale) [0-9]{1,6}\b")
_PLAIN_KIND = re.compile(rf"\w.* {parts.PLAIN_KIND}")
_VAGUE_KIND = re.compile(rf"(.*\w) {parts.VAGUE_KIND}")
_FOREIGN_KIND = re.compile(rf"(?:...{parts.ENDING}| {parts.KIND_AFTER})$")
_NOT_A_STREET = re.compile(r"(?:1[5-9]|20)\d\d, |.*(?:Google|Shared|Hard|Disk|Supreme|High) (?:Drive|Court)")
_ALSO_ENGLISH = words("via place route plaza camino ronda al al. av bd os pl r r. str ul")
_YEAR = re.compile(r"(?:19|20)\d\d")

_ANNOUNCED = re.compile(
    r"\b(?:address(?:ed)?(?: \w+){0,3}(?: is| was| as| to|:)|(?:liv|resid|locat|situat)(?:e[sd]?|ing) (?:at|on))"
    r"[:*\s>]{1,8}$",
    re.IGNORECASE,
)
_PLACED = re.compile(r"\b(?:at|to|on|of|from|outside|near):?\s{1,4}$", re.IGNORECASE)
_DESTINATION = re.compile(
    r"(?:\bat|\b(?:sen[dt]|ship|deliver|post|mail|return|mov|driv)\w*(?: \w+){0,3} to|\baddress\b[^.\n]{0,30})"
    r":?\s{1,4}$",
    re.IGNORECASE,
)
_HOME_STREET = re.compile(rf"\b(?:liv|resid)(?:e[sd]?|ing) (?:at|on|in) (?P<name>(?:{parts.KIND_BEFORE} )?{NAME})")
_LOWER_CASE = re.compile(
    rf"(?<=at |to |is |.: )[0-9]{{1,5}}[a-z]? (?:(?!(?:the|an?|of|on|in|from|per|and|or) )[a-z]{{2,20}} ){{1,3}}"
    rf"{parts.PLAIN_KIND}(?:, [a-z]{{2,20}}(?: [a-z]{{2,20}})?(?: [a-z]{{0,2}}[0-9][a-z0-9 ]{{0,6}})?(?=[.,;?!\n]|$))?"
)

_UNITS = re.compile(rf"(?: [NS][EW]\b)?(?:\.?{GAP}(?P<unit>{UNIT})){{0,3}}")
_PLACE = rf"(?:{NAME}|\({NAME}\))(?![:@])"
_TO_POSTCODE = re.compile(
    rf"\.?(?P<places>(?:{GAP}(?>{_PLACE}|{UNIT})){{0,5}}?){GAP}(?P<code>{POSTCODE})"
    rf"(?: (?P<town>{NAME})(?![:@])(?: [0-9]{{1,2}}(?=[,.;\n]|$)| \({NAME}\))?)?"
)
_TOWN = re.compile(rf"(?:\.?, (?>{_PLACE})(?: [0-9]{{1,2}})?(?=[,.;?!)\n]| \||$)){{1,3}}")
_NEXT_PLACE = re.compile(rf"{GAP}({NAME})")
_PREFIX = re.compile(
    rf"(?<!\w)(?:(?:{UNIT}|(?:{WORD} ){{1,3}}(?:House|Building|Tower|Court|Cottage|Farm)){GAP}){{1,3}}$"
)


class _Rest(NamedTuple):
    """What follows the street."""

    end: int
    signs: int


def find(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    while street := _STREET.search(text, position):
        if (end := _end(street)) and not _leads_to_another(street):
            yield _start(street), end
            position = end
        else:  # its last number may be the first of an address
            position = street.end("name")
    yield from ((box.start(), _rest(text, box.end()).end) for box in _BOX.finditer(text))
    yield from (match.span() for match in _LOWER_CASE.finditer(text))
    yield from (match.span("name") for match in _HOME_STREET.finditer(text) if _has_kind(match["name"]))


def _end(street: re.Match[str]) -> int | None:
    """Where the address ends, if the street is part of one."""
    rest = _rest(street.string, street.end())
    return rest.end if _signs(street) + rest.signs >= 2 and not _NOT_A_STREET.match(street[0]) else None


def _leads_to_another(street: re.Match[str]) -> bool:
    """In `Ana Ruiz, 12 Elm Road` the number belongs to the words after it."""
    if street["before"] or _has_kind(street[0][: street.start("after") - street.start()]):
        return False
    other = _STREET.match(street.string, street.end() - len(street["after"].lstrip(", ")))
    if not (other and other["before"]) or (other.string[other.end("before")] == "," and not other["leading"]):
        return False
    return bool(_end(other))


def _signs(street: re.Match[str]) -> int:
    name = street["name"] + (street["trailing"] or "")
    lead = street.string[max(0, street.start() - 48) : street.start()]
    foreign = _is_foreign(street["name"])
    if street["before"] and _PLAIN_KIND.match(name):
        return 2
    if street["before"] and (vague := _VAGUE_KIND.match(name)):
        dated = _YEAR.fullmatch(street["before"])
        return 1 + bool(_ANNOUNCED.search(lead) or (not dated and (_is_foreign(vague[1]) or _PLACED.search(lead))))
    if street["after"] and _FOREIGN_KIND.search(name):
        return 1 + (foreign and not _YEAR.search(street["after"]))
    if kind := street["leading"]:
        named = foreign and (kind[0].isupper() or bool(street["before"] and name[0].islower()))
        return 1 + (named or kind.lower().split()[0] not in _ALSO_ENGLISH)
    placed = _DESTINATION.search(lead) or (not name.isascii() and _PLACED.search(lead))
    in_building = street["before"] and _PREFIX.search(lead)
    return foreign + 2 * bool(_ANNOUNCED.search(lead)) + bool(in_building or (foreign and placed))


def _has_kind(name: str) -> bool:
    return bool(_PLAIN_KIND.match(name) or _FOREIGN_KIND.search(name) or re.match(f"{parts.KIND_BEFORE} ", name))


def _is_foreign(name: str) -> bool:
    """Whether a word of it is a proper noun or of another language. Abbreviations, products and months are not."""
    full = (word for word in re.findall(r"[^\W\d_]{3,}", name) if len(word) > 5 or word.istitle())
    return any(not is_english(word) and word.lower() not in PRODUCTS | CALENDAR for word in full)


def _start(street: re.Match[str]) -> int:
    if street["after"] and _YEAR.fullmatch(street["before"] or ""):
        return street.start("leading" if street["leading"] else "name")
    prefix = _PREFIX.search(street.string, max(0, street.start() - 80), street.start())
    return prefix.start() if prefix else street.start()


def _rest(text: str, start: int) -> _Rest:
    units = _UNITS.match(text, start)
    assert units
    end, signs = units.end(), int(bool(units["unit"]))
    if (postal := _TO_POSTCODE.match(text, end)) and (postal["town"] or postal["places"] or _is_plain(postal["code"])):
        in_town = _is_foreign(f"{postal['places']} {postal['town'] or ''}") and not _YEAR.fullmatch(postal["code"])
        end, signs = postal.end(), signs + (2 if _is_plain(postal["code"]) else in_town)
    elif abroad := _to_country(text, end):
        end, signs = abroad, signs + 1
    elif town := _TOWN.match(text, end):
        end = town.end()
    return _Rest(_to_country(text, end) or end, signs) if signs else _Rest(end, 0)


def _to_country(text: str, start: int) -> int | None:
    """The end of a country's name that follows after at most a town and a region."""
    for _ in range(3):
        if not (place := _NEXT_PLACE.match(text, start)):
            break
        start = place.end()
        if place[1].casefold() in _countries():
            return start
    return None


def _is_plain(postcode: str) -> bool:
    return bool(re.match(parts.PLAIN_POSTCODE, f"{postcode} A"))


@cache
def _countries() -> frozenset[str]:
    from babel import Locale

    named = (name for code, name in Locale("en").territories.items() if code.isalpha())
    return frozenset({"uk", "usa", *map(str.casefold, named)})
