"""What follows the street. Countries put the flat, town, region, postcode and country in every order."""

import re
from functools import cache
from typing import NamedTuple

from privacy.detection.addresses.parts import GAP, NAME, PLAIN_POSTCODE, POSTCODE, UNIT, YEAR, is_foreign

_MOST_PARTS = 9
_PART = re.compile(
    rf"\.?(?P<gap>{GAP})(?:(?P<unit>{UNIT})|(?P<plain>{PLAIN_POSTCODE})|(?P<code>{POSTCODE})"
    rf"|(?P<place>(?>{NAME})(?: (?:&|and|of) (?>{NAME})(?=[,.\n]|$))?"
    rf"(?: [0-9]{{1,2}}(?=[,.;?\n]|$))?|\([^\W\d][\w .]{{0,30}}\))(?![:@])"
    r"|(?P<region>(?<=, )[^\W_]{1,3}(?=[,\n]| [0-9]{4})))"
)
_ENDS_CLAUSE = re.compile(r"[,.;?!)\n]| \||$")
_COMPASS = re.compile(r"\.? [NS][EW]\b")


class Rest(NamedTuple):
    end: int
    signs: int  # of an address: a flat, a postcode, a country


def rest(text: str, start: int) -> Rest:
    """It runs to the last part that is surely an address's: a capitalised word may begin the next sentence or line."""
    end = position = compass.end() if (compass := _COMPASS.match(text, start)) else start
    seen: dict[str, str] = {}
    places, last = "", ""
    for _ in range(_MOST_PARTS):
        if not (part := _PART.match(text, position)) or _begins_sentence(part):
            break
        if (kind := _kind(part)) in seen and not part["plain"]:
            break
        if kind == "region":  # a code for a state or province, in whatever form
            is_sure = position == end and part["region"].isupper()
        elif kind == "place":
            if "country" in seen and "code" in seen and part["place"][0] != "(":
                break
            places += f" {part['place']}"
            is_sure = position == end and _is_town(part, last)
        elif is_sure := not YEAR.fullmatch(part["code"] or "") or _is_beside_town(part, last):
            seen["flat" if kind == "unit" else kind] = part[0]
        end, position, last = part.end() if is_sure else end, part.end(), kind
    return Rest(end, _signs(seen, places))


def _kind(part: re.Match[str]) -> str:
    if part["place"]:
        return "country" if _is_country(part["place"]) else "place"
    return "unit" if part["unit"] else "region" if part["region"] else "code"


def _begins_sentence(part: re.Match[str]) -> bool:
    """A full stop may only be that of an abbreviation such as `Rd.`, or of a house number."""
    numbered = part.string[part.start() - 1].isdigit() and (part["code"] or "\n" in part["gap"])
    return part[0][0] == "." and not ("," in part["gap"] or part["unit"] or numbered)


def _is_town(part: re.Match[str], last: str) -> bool:
    if last == "code" and part["gap"] == " ":
        return True
    if last in {"code", "unit"} and part["gap"] in {" ", ", "} and is_foreign(part["place"]):
        return True
    is_joined = part["gap"].strip(" ") == "," or (part["gap"] == " " and last == "unit")
    return bool(is_joined and _ENDS_CLAUSE.match(part.string, part.end())) or part["place"][0] == "("


def _is_beside_town(part: re.Match[str], last: str) -> bool:
    """Whether a number like 2000 stands as a postcode does, beside a town or after the country."""
    following = _PART.match(part.string, part.end())
    leads = following and following["gap"] == " " and is_foreign(following["place"] or "")
    return (
        bool(leads)
        or last == "country"
        or (last == "place" and part["gap"] == " " and part.string[part.start() - 1].isupper())
    )


def _signs(seen: dict[str, str], places: str) -> int:
    plain = re.search(PLAIN_POSTCODE, f"{seen.get('code', '')} A")
    postal = 2 if plain else "code" in seen and ("country" in seen or is_foreign(places))
    return postal + ("flat" in seen) + ("country" in seen)


def _is_country(place: str) -> bool:
    """A town may stand before it with no comma."""
    words = place.casefold().replace(" and ", " & ").split()
    names = (" ".join(words[first:]) for first in range(len(words)))
    return any(name in _countries() or name.partition(" of ")[0] in _countries() for name in names)


@cache
def _countries() -> frozenset[str]:
    from babel import Locale

    named = (name for code, name in Locale("en").territories.items() if code.isalpha())
    return frozenset({"uk", "usa", *map(str.casefold, named)})
