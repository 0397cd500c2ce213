"""What a text's numbers count, so that "ten weeks" cannot rest on "ten days"."""

import re
import unicodedata
from collections import defaultdict
from decimal import Decimal

from agent.citations.numbers import NUMBER, figures, values_of, without_vague
from ragtrail.common.text.dates import month_names
from ragtrail.common.text.units import currencies

_PERIODS = {
    "minute": "minutes?|分钟",
    "hour": "hours?|个?小时",
    "day": "days?|天|日|个?(?:工作|自然)日",
    "week": "weeks?|周(?![岁年])|个?星期",
    "month": "months?|个月",
    "year": "years?|个?周?年",
}
_PERIOD = f"(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _PERIODS.items())})(?![a-z])"
_PERIOD_AFTER = re.compile(rf"[ -]?(?:(?:working|business|calendar) )?{_PERIOD}")
_MINUTES = {"minute": 1, "hour": 60, "day": 1440, "week": 7 * 1440, "month": 30 * 1440, "year": 360 * 1440}
_ORDINALS = "first second|twice|double third|triple fourth fifth sixth seventh eighth ninth tenth"
_AND_A_HALF = re.compile(r"\w+(?= and (?:a|one)[ -]half)|.(?=个半)")
_PERCENT = re.compile(rf"({NUMBER.pattern}) ?(?:%|percent)|百分之({NUMBER.pattern})", re.ASCII)
_AFTERNOON = re.compile(r"(\d\d?)(?::\d\d)? ?p\.?m\b|(?:下午|晚上?)(.{1,2})[点时:]")
# Periods that are given without a number.
_UNCOUNTED = {
    r"\b(?:an?|per|each|every) (?:calendar )?(?=minute|hour|day|week|month|year)|[每全当本](?=小时|[天日周年])": "1 ",
    r"\b(?:annual(?:ly)?|yearly)\b|年度": "1 year",
    r"\bmonthly\b|[每当]个?月": "1 month",
    r"\bweekly\b": "1 week",
    r"\bdaily\b": "1 day",
    r"\bquarter(?:ly)?\b|季度": "3 months",
    "半年": "6 months",
    r"half an hour|半个?小时": "30 minutes",
}
_FACTORS = {("month", "year"): 12, ("week", "year"): 52, ("day", "week"): 5, ("minute", "hour"): 60}
_MONEY_AFTER = re.compile(r" ?([a-z]+|[€£$]|[欧美日港]?元|英镑)")
_MONEY_BEFORE = re.compile(r"([€£$¥]|\b[a-z]{3}) ?$")


def mismatch(claim: str, text: str) -> str | None:
    """Only a unit that the text gives differently counts: one that it leaves out may stand in a header."""
    held, converted = _units(text), _converted(claim, text)
    for (number, kind), units in _units(claim).items():
        if (number, kind) in held and units.isdisjoint(held[number, kind]) and number not in converted:
            return f"its source gives {number} in another {kind}"
    return None


def restated(claim: str, text: str) -> set[Decimal]:
    """Numbers that the text gives in another way: 12 months as "one year", 3 as "March", "third" or "300%"."""
    names = [*enumerate(_ORDINALS.split(), 1), *month_names("en").items()]
    found = {Decimal(number) for number, name in names if re.search(rf"\b(?:{name})\b", text)}
    found |= {each / 100 for each in percentages(text)} | {each * 100 for each in figures(text)} & percentages(claim)
    found |= {each + 12 for each in _afternoon_hours(text)}
    found |= {each for each in _afternoon_hours(claim) if each + 12 in figures(text)}
    found |= {figure + Decimal("0.5") for each in _AND_A_HALF.findall(text) for figure in figures(each)}
    return found | _converted(claim, text)


def percentages(text: str) -> set[Decimal]:
    return {value for each in _PERCENT.findall(_folded(text)) for value in values_of("".join(each))}


def factors(claim: str) -> set[Decimal]:
    """What takes a rate from one of the claim's periods to another, as 12 does from months to years."""
    named = {match.lastgroup for match in re.finditer(_PERIOD, _counted(claim))}
    return {Decimal(factor) for periods, factor in _FACTORS.items() if named.issuperset(periods)}


def _afternoon_hours(text: str) -> set[Decimal]:
    return {hour for each in _AFTERNOON.findall(_folded(text)) for hour in figures("".join(each))}


def _converted(claim: str, text: str) -> set[Decimal]:
    held = {length for each in (text, _counted(text)) for _, length in _periods(each)}
    return {number for number, length in _periods(claim) if length in held}


def _counted(text: str) -> str:
    text = _folded(text)
    for words, period in _UNCOUNTED.items():
        text = re.sub(words, f" {period}" if period.endswith(" ") else f" {period} ", text)
    return text


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _periods(text: str) -> list[tuple[Decimal, Decimal]]:
    units = _units(text).items()
    return [(number, number * _MINUTES[unit]) for (number, _), each in units for unit in each & _MINUTES.keys()]


def _units(text: str) -> dict[tuple[Decimal, str], set[str]]:
    found: dict[tuple[Decimal, str], set[str]] = defaultdict(set)
    text = without_vague(_folded(text))
    for match in NUMBER.finditer(text):
        number, (start, end) = values_of(match[0])[0], match.span()
        if (period := _PERIOD_AFTER.match(text, end)) and text[start - 1 : start] != "月":  # 3月1日 is a date
            found[number, "unit of time"].add(str(period.lastgroup))
        for sign in (_MONEY_BEFORE.search(text, max(start - 4, 0), start), _MONEY_AFTER.match(text, end)):
            if sign and (meant := currencies(sign[1])):
                found[number, "currency"] |= meant
    return found
