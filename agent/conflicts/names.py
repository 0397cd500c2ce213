"""The places, products, codes and people that a statement is about. Rules for different ones do not conflict."""

import re
from functools import cache
from typing import NamedTuple

from inference.lac import JIEBA
from ragtrail.common.text.characters import HAN, PLACEHOLDER, has_han
from ragtrail.common.text.scripts import simplified
from retrieval.terms import stem
from retrieval.validity import undated

_WORD = re.compile(r"[A-Za-z](?:[A-Za-z0-9]|[-_.](?=[A-Za-z0-9]))*")
_CODE = re.compile(r"[a-z][A-Z]|[A-Z]{2}|\d|_")
_TITLE_CODE = re.compile(r"\b(?:[A-Za-z]+-?\d\w*|\d{3,}|[A-Za-z]*[a-z][A-Z]\w*)", re.ASCII)
_OPENS = re.compile(r"""(?:^|[:.!?"“(\n>-])[\s_*]*$""")
_HAN_RUN = re.compile(f"[{HAN}]{{2,}}")
_LONGEST_PLACE = 6  # characters


class Names(NamedTuple):
    said: frozenset[str]  # in the statement itself
    titled: frozenset[str]  # in its headings
    places: frozenset[str]  # in either, or in its file's name
    is_for_a_place: bool  # its first half, which says whom it is for, names one


def of(text: str, file: str, headings: str) -> Names:
    """A heading may capitalise any word, so only its codes count."""
    bare, bare_headings = PLACEHOLDER.sub(" ", text), PLACEHOLDER.sub(" ", undated(headings))
    said = {stem(match[0].casefold()) for match in _WORD.finditer(bare) if _is_name(match)}
    titled = {stem(word.casefold()) for word in _TITLE_CODE.findall(bare_headings)}
    people, titled_people = ({match[0] for match in PLACEHOLDER.finditer(each)} for each in (text, headings))
    places = _places(f"{_as_title(file)}\n{bare_headings}\n{bare}")
    opening = bare[: len(bare) // 2 + _LONGEST_PLACE]
    return Names(frozenset(said | people), frozenset(titled | titled_people), places, bool(places and _places(opening)))


def _as_title(file: str) -> str:
    """Files are named in lower case: us-stipend, canada-benefits."""
    return re.sub(r"^(?:Us|Uk)\b|\b(?:Usa|Uk)\b", lambda match: match[0].upper(), file.title())


def _is_name(word: re.Match[str]) -> bool:
    """Within Chinese, any word in Latin letters is a name."""
    is_capitalised = word[0][0].isupper() and not _OPENS.search(word.string, 0, word.start())
    return len(word[0]) > 1 and bool(is_capitalised or _CODE.search(word[0]) or has_han(word.string))


def _places(text: str) -> frozenset[str]:
    pattern, codes = _english_places()
    found = {codes[match[0].casefold()] for match in pattern.finditer(text)}
    for run in _HAN_RUN.findall(simplified(text)):
        parts = (run[start : start + size] for start in range(len(run)) for size in range(2, _LONGEST_PLACE + 1))
        found.update(_chinese_places().intersection(parts))
    return frozenset(found)


@cache
def _english_places() -> tuple[re.Pattern[str], dict[str, str]]:
    """Countries and the cities of time zones, from the Unicode locale data. A city stands for itself."""
    from babel import Locale
    from babel.core import get_global

    countries = {name: code for code, name in Locale("en").territories.items() if code.isalpha()}
    cities = {zone.rpartition("/")[2].replace("_", " ") for zone in get_global("zone_territories")}
    codes = {name: name for name in cities} | countries | {"US": "US", "USA": "US", "U.S.": "US", "UK": "GB"}
    names = "|".join(map(re.escape, sorted(codes, key=len, reverse=True)))
    return re.compile(rf"(?<![A-Za-z])(?:{names})(?![A-Za-z])"), {name.casefold(): code for name, code in codes.items()}


@cache
def _chinese_places() -> frozenset[str]:
    """Countries, and the words of jieba's dictionary that name a province or a city."""
    from babel import Locale

    entries = (JIEBA / "dict.txt").read_text(encoding="utf-8")
    places = dict(re.findall(r"^(\S+) (\d+) ns$", entries, re.MULTILINE))
    regions = {name[:-1] for name in places if name[-1] in "省市" and int(places.get(name[:-1], 0)) >= 100}
    countries = {name for code, name in Locale("zh").territories.items() if code.isalpha()}
    short = {name.removeprefix("中国").removesuffix("特别行政区") for name in countries}
    return frozenset(name for name in regions | short if len(name) > 1)
