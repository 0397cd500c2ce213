"""Every day that a text could mean, by the order of day, month and year."""

import re
import unicodedata
from datetime import date
from functools import cache
from typing import Literal

from ragtrail.common.errors import InvalidError
from ragtrail.common.text import chinese_numerals

ORDERS = ("dmy", "mdy", "ymd")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")

_LONGEST = 80
_LANGUAGES = ("en", "de", "fr", "es")
_TIME = re.compile(
    r"(?:t|,? (?:at )?|(?<=日))\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[-+]\d\d:?\d*)?$"
)
_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|the|de)\b")
_CHINESE = re.compile(r"(\w{2}|\w{4}) ?年 ?(\w{1,2}) ?月 ?(\w{1,3}?) ?[日号]?")
_FAULT = "is not a full date"


def readings(text: str) -> dict[str, str]:
    """The ISO date under each order that can give one. A date that is clear by its form is the same under all."""
    if len(text) > _LONGEST:
        raise InvalidError(_FAULT)
    text = _TIME.sub("", unicodedata.normalize("NFKC", text).casefold()).strip()
    if match := _CHINESE.fullmatch(text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        found = _clear(*map(_digits, match.groups()))
    else:
        parts = re.findall(r"\d+|[^\W\d]+|[^\s./,-]", _FILLER.sub(" ", text))
        found = _ordered(parts) if len(parts) == 3 else {}
    if not found:
        raise InvalidError(_FAULT)
    return found


def month_names(language: str, width: Literal["wide", "abbreviated"] = "wide") -> dict[int, str]:
    from babel.dates import get_month_names  # most commands read no month's name

    return dict(get_month_names(width, locale=language))


@cache
def _months() -> dict[str, str]:
    """People also cut a name to three letters, but `jui` is both juin and juillet."""
    return {
        form.casefold().rstrip("."): str(number)
        for language in _LANGUAGES
        for number, name in (*month_names(language).items(), *month_names(language, "abbreviated").items())
        for form in (name, name[:3])
        if form != "jui"
    }


def _digits(part: str) -> str:
    try:
        return part if part.isdecimal() else str(chinese_numerals.value(part))
    except InvalidError:
        raise InvalidError(_FAULT) from None


def _ordered(parts: list[str]) -> dict[str, str]:
    first, second, third = parts
    months = {} if all(map(str.isdecimal, parts)) else _months()
    if first in months:
        return _clear(third, months[first], second)
    if len(first) == 4:
        return _clear(first, months.get(second, second), third)
    if second in months:
        return _clear(third, months[second], first)
    days = {"dmy": _day(third, second, first), "mdy": _day(third, first, second), "ymd": _day(first, second, third)}
    return {order: day for order, day in days.items() if day}


def _clear(year: str, month: str, day: str) -> dict[str, str]:
    found = _day(year, month, day)
    return dict.fromkeys(ORDERS, found) if found else {}


def _day(year: str, month: str, day: str) -> str | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    try:
        found = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    except ValueError:
        return None
    if len(year) == 2 and found.year >= 2050:
        raise InvalidError("does not say which century it is in")
    return found.isoformat()
