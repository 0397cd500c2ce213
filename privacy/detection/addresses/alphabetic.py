"""Addresses in alphabetic scripts: a street with its house number, and the flat, town and postcode around it.

A word such as `Road`, `rue` or `-straße` shows that a name is a street's. Any other name beside a number needs two
signs of an address: it is no English word, an address is announced, or a flat, a postcode or a country follows.
"""

import re
from collections.abc import Iterator

from privacy.detection.addresses import other_forms, parts
from privacy.detection.addresses.parts import GAP, HOUSE, NAME, UNIT, WORD, YEAR, has_kind, is_foreign
from privacy.detection.addresses.rest import rest
from privacy.detection.dictionary import CALENDAR, is_english, words

_START = r"(?<![\w.$€£#/'-])(?<![0-9][,:])"
_AFTER = rf",? (?:{parts.NUMBER_SIGN}?{HOUSE}(?: [A-Z] [0-9]{{1,3}}\b|\.(?=,| [0-9]))?|(?i:s/n)\b)"  # sin número
_STREET = re.compile(
    rf"{_START}(?=[0-9]|{parts.CAPITAL}|{parts.KIND_BEFORE})(?:(?P<before>{HOUSE}),? )?"
    rf"(?P<leading>{parts.KIND_BEFORE} ?(?:{parts.DAY})?)?(?P<name>{NAME})"
    rf"(?P<trailing>(?<=[Ss]tr)\.|\.(?={_AFTER})| (?:{parts.KIND_AFTER}|{parts.ENDING}|{parts.PLAIN_KIND}))?"
    rf"(?P<after>(?(before)(?!,? [0-9]{{4}})){_AFTER})?(?(before)|(?(after)|(?!)))"
)
_WITH_DIGIT = re.compile(r"^[^\n0-9]*+[0-9].*", re.MULTILINE)
_FLAT = re.compile(f" {UNIT}")
_VAGUE_KIND = re.compile(rf"(.*\w) {parts.VAGUE_KIND}")
_NOT_A_STREET = re.compile(r"(?:1[5-9]|20)\d\d, |.*(?:Google|Shared|Hard|Disk|Supreme|High) (?:Drive|Court)")
_YEARS = re.compile(rf"{YEAR.pattern} [^0-9]+{YEAR.pattern} ")
_OTHER_NUMBER = re.compile(r", [0-9]{1,2},| (?:19|20)\d\d\b| [0-9]+ (?!is|was|has|as)[a-z]+s\b")
_ALSO_ENGLISH = words("via place route plaza camino ronda al al. av bd os pl r r. str ul")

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
    rf"{parts.PLAIN_KIND}"
)
_UNCAPITALISED = re.compile(r".(?:[^A-Z\n]|I\b|(?<=[.?!] )[A-Z]){8,1000}+$(?:\n[^A-Z\n]{1,60}+$){0,6}", re.MULTILINE)
_MENTIONS_ONE = re.compile(rf"\b(?:address|lives? at|{parts.PLAIN_KIND}|{parts.UNIT})|{parts.ENDING} [0-9]")

_PREFIX = re.compile(
    rf"(?<!\w)(?:(?:{UNIT}|(?:{WORD} ){{1,3}}(?:House|Building|Tower|Court|Cottage|Farm)){GAP}){{1,3}}$"
)
# A flat's or building's number may stand before the house number with no word for it, as in Canada.
_BARE_FLAT = re.compile(rf"{_START}(?<![0-9)] )[0-9]{{1,5}} $")
_DATED = re.compile(rf"\b(?:in|since|until|from|by|of|{'|'.join(sorted(CALENDAR))}) $", re.IGNORECASE)


def find(text: str) -> Iterator[tuple[int, int]]:
    streets = [*_streets(text), *other_forms.boxes(text)]
    yield from streets
    yield from other_forms.corners(text, streets)
    yield from (match.span("name") for match in _HOME_STREET.finditer(text) if has_kind(match["name"]))


def _streets(text: str) -> Iterator[tuple[int, int]]:
    yield from _numbered(text)
    for line in filter(None, (_UNCAPITALISED.match(text, each.start()) for each in _WITH_DIGIT.finditer(text))):
        if _MENTIONS_ONE.search(line[0]) and len(recased := _recased(line[0])) == len(line[0]):
            yield from ((line.start() + start, line.start() + end) for start, end in _numbered(recased))


def _recased(line: str) -> str:
    """Gives capitals to the words between a number and a kind of street, and to all that are not English."""
    line = _LOWER_CASE.sub(lambda match: match[0].title(), line)
    return re.sub(r"\b[^\W\d]{2,}", lambda word: word[0] if is_english(word[0]) else word[0].title(), line)


def _numbered(text: str) -> Iterator[tuple[int, int]]:
    position = 0
    for line in _WITH_DIGIT.finditer(text):
        while street := _STREET.search(text, max(position, line.start()), line.end()):
            if (end := _end(street)) and not _leads_to_another(street):
                yield _start(street), end
                position = end
            else:  # its last number may be the first of an address
                position = street.end("name")


def _end(street: re.Match[str]) -> int | None:
    """Where the address ends, if the street is part of one."""
    flat = street["before"] and _FLAT.search(street.string, street.start("name"), street.end() + 8)
    # The word for a flat has a capital, so it may have been taken for part of the street's name.
    following = rest(street.string, min(flat.start(), street.end()) if flat else street.end())
    is_address = _signs(street) + following.signs >= 2 and not _NOT_A_STREET.match(street[0])
    is_chronicle = _YEARS.match(street.string, street.start(), following.end) and not has_kind(street["name"])
    return max(following.end, street.end()) if is_address and not is_chronicle else None


def _leads_to_another(street: re.Match[str]) -> bool:
    """In `Ana Ruiz, 12 Elm Road` the number belongs to the words after it."""
    if street["before"] or has_kind(street[0][: street.start("after") - street.start()]):
        return False
    other = _STREET.match(street.string, street.end() - len(street["after"].lstrip(", ")))
    if not (other and other["before"]) or (other.string[other.end("before")] == "," and not other["leading"]):
        return False
    return bool(_end(other))


def _signs(street: re.Match[str]) -> int:
    name = street["name"] + (street["trailing"] or "")
    lead = street.string[max(0, street.start() - 48) : street.start()]
    foreign, placed = is_foreign(street["name"]), bool(_PLACED.search(lead) or _ANNOUNCED.search(lead))
    if street["before"] and (plain := parts.WITH_PLAIN_KIND.match(name)):
        beyond = name[plain.end() :]  # a town, or the rest of a title such as `5 Year Road Map`
        return 1 + (len(beyond) < 4 or is_foreign(beyond) or placed)
    if street["before"] and (vague := _VAGUE_KIND.match(name)):
        return 1 + (not YEAR.fullmatch(street["before"]) and (is_foreign(vague[1]) or placed))
    if street["after"] and parts.WITH_FOREIGN_KIND.search(name):
        return 1 + (foreign and not YEAR.search(street["after"]))
    if kind := street["leading"]:
        named = foreign and (kind[0].isupper() or bool(street["before"] and name[0].islower()))
        return 1 + (named or kind.lower().split()[0] not in _ALSO_ENGLISH)
    return _signs_without_kind(street, lead)


def _signs_without_kind(street: re.Match[str], lead: str) -> int:
    if _ANNOUNCED.search(lead):
        return 2
    if street["before"]:
        foreign = is_foreign(street["name"])
    else:  # the number may be an age, a year or a count, and the name that of a numbered thing: `Heathrow Terminal 5`
        other = _OTHER_NUMBER.match(street.string, street.start("after"))
        foreign = not other and is_foreign(street["name"].split()[-1])
    placed = _DESTINATION.search(lead) or (not street["name"].isascii() and _PLACED.search(lead))
    return foreign + bool((street["before"] and _PREFIX.search(lead)) or (foreign and placed))


def _start(street: re.Match[str]) -> int:
    if street["after"] and YEAR.fullmatch(street["before"] or ""):
        return street.start("leading" if street["leading"] else "name")
    prefix = _PREFIX.search(street.string, max(0, street.start() - 80), street.start())
    if prefix:
        return prefix.start()
    flat = _BARE_FLAT.search(street.string, max(0, street.start() - 8), street.start())
    return flat.start() if flat and not _is_date(street.string, *flat.span()) else street.start()


def _is_date(text: str, start: int, end: int) -> bool:
    """As in `since 2019 12 Elm Road has stood empty`."""
    return bool(YEAR.fullmatch(text, start, end - 1) and _DATED.search(text, max(0, start - 12), start))
