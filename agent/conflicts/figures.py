"""The amounts, periods, times and days that a statement gives, each with what it measures."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from agent.citations.numbers import NUMBER, values_of
from ragtrail.common.text.characters import HAN
from ragtrail.common.text.dates import month_names
from ragtrail.common.text.units import currencies
from retrieval.terms import STOP_WORDS, stem

_MINUTES = {
    "ms|毫秒": 1 / 60_000,
    "sec(?:ond)?s?|秒": 1 / 60,
    "min(?:ute)?s?|分钟": 1,
    "hours?|hrs?|个?小时": 60,
    "days?|天|日|个(?:工作|自然)日": 1440,
    "weeks?|周(?!岁)|个?星期": 7 * 1440,
    "months?|个月": 30 * 1440,
    "years?|周?年": 360 * 1440,
}
_PER_CENT = {"百分之": 1, "千分之": 0.1, "万分之": 0.01}
_BYTES = {"ki?b": 2**10, "mi?b": 2**20, "gi?b?": 2**30, "ti?b": 2**40}
_SCALES = [
    (re.compile(rf"\)?[ -]?(?:(?:\w+[ -])(?=days|weeks|hours|months))?(?:{unit})(?![a-z])"), measure, size)
    for measure, sizes in (("period", _MINUTES), ("size", _BYTES), ("share", {"%|per ?cent": 1}))
    for unit, size in sizes.items()
]
_N = rf"(?:{NUMBER.pattern})"
_AMOUNT = re.compile(
    rf"""(?P<before>[百千万]分之|[€£$¥] ?|\b(?:usd|eur|gbp|cad|cny|rmb|chf|aud) ?)?"""
    rf"""(?<![a-z0-9_.#/=^])(?:{_N} \((?=\d+\)))?"""
    rf"""(?P<low>{_N})(?: ?(?:-|–|~|to|至|到) ?(?:百分之|[€£$¥])?(?P<high>{_N}))?(?![.:/_]\d|\^)""",
    re.ASCII,
)
_COUNTED = re.compile(rf"\)?[ -]?(?:(?P<money>[€£$]|[欧美日港]?元|英镑)|(?P<word>[a-z]+)|(?P<han>[{HAN}]))")
_CLASSIFIERS = "个次条人名位倍件份张台项列行岁层级"
_LABEL = re.compile(r"(?:第|\b(?:step|section|article|chapter|page|figure|table|version|level|tier|part|phase)) ?$")
_EQUALS = re.compile(r"(?:[为是到]|\b(?:is|are|be|of|to)) ?$")
_CLOCK = re.compile(
    rf"(?<![\d:])(?P<half>[上下]午|[早晚]上)?(?P<hour>\d\d?|(?<=[午上]){_N})"
    r"(?:(?::(?P<minute>\d\d)|(?= ?[ap]\.?m\b))(?: ?(?P<meridiem>[ap])\.?m\b)?| ?点(?P<thirty>半)?)",
    re.ASCII,
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY = re.compile(rf"\b({'|'.join(_WEEKDAYS)})s?\b|(?:周|星期)([一二三四五六日])(?![十百个天次])")
_RATES = {
    "daily|每[天日]一次": 1,
    "weekly|按周": 7,
    "monthly|按月": 30,
    "quarterly|按季": 90,
    "annually|yearly|按年": 360,
}
_YEAR = re.compile(r"(?<![\d$€£¥,.])(?:19|20)\d\d(?: ?年|(?= ?(?:[^\w ]|$))|(?<=\bin \d{4}))|[一二][〇零九].{2}年")
_ARTICLE = re.compile(r"(?:(?<=\bwithin )|(?<=\bfor )|(?<=\bafter )|(?<=\bthan ))an?(?= )")
_VAGUE = re.compile("one|[一百千万]")
_FURTHEST_PERIODS = 32  # times: hours a week and years of service are both periods, but not of one thing


class Figure(NamedTuple):
    measure: str
    low: float
    high: float
    start: int
    end: int

    def agrees(self, other: "Figure") -> bool:
        is_same = self.measure == other.measure or self._counts_like(other)
        return is_same and self.low <= other.high and other.low <= self.high

    def is_like(self, other: "Figure") -> bool:
        """Whether one could stand in the other's place."""
        if self.measure == other.measure == "period":
            return max(self.low, other.low) <= _FURTHEST_PERIODS * min(self.high, other.high)
        return self.measure == other.measure or (self._counts_like(other) and "count" in (self.measure, other.measure))

    def _counts_like(self, other: "Figure") -> bool:
        return self.measure.startswith("count") and other.measure.startswith("count")


def figures(text: str) -> list[Figure]:
    """`text` is in lower case and Simplified characters. The earlier readings take their digits from the later."""
    found: list[Figure] = []
    for read in (_days, _years, _times, _weekdays, _rates, _single_periods, _amounts):
        found += read(blanked(text, found))
    return found


def blanked(text: str, found: list[Figure]) -> str:
    for each in found:
        text = text[: each.start] + " " * (each.end - each.start) + text[each.end :]
    return text


def _point(measure: str, value: float, match: re.Match[str]) -> Figure:
    return Figure(measure, value, value, *match.span())


def _value(number: str) -> float:
    return float(next(iter(values_of(number)), 0))


@cache
def _day_pattern() -> tuple[re.Pattern[str], list[str]]:
    months = [name.lower() for name in month_names("en").values()]
    month, day = "|".join(months), r"(?<!\d)\d\d?(?!\d)"
    forms = (
        rf"\b({month}),? ({day})(?:st|nd|rd|th)?",
        rf"({day})(?:st|nd|rd|th)? (?:of )?({month})\b",
        rf"(?:(?<=[每次当本下])|({_N}) ?)月 ?({_N}) ?[日号]",
        rf"({day})(?:st|nd|rd|th)(?= (?:day )?of|\W*$)",
    )
    return re.compile("|".join(forms), re.ASCII), months


def _days(text: str) -> Iterator[Figure]:
    pattern, months = _day_pattern()
    for match in pattern.finditer(text):
        parts = sorted(filter(None, match.groups()), key=lambda part: part not in months)
        *month, day = (months.index(part) + 1 if part in months else _value(part) for part in parts)
        yield _point("day" if month else "day of the month", 100 * sum(month) + day, match)


def _years(text: str) -> Iterator[Figure]:
    return (_point("year", _value(match[0].rstrip(" 年")), match) for match in _YEAR.finditer(text))


def _times(text: str) -> Iterator[Figure]:
    """On a dial of twelve hours, since people leave out which half of the day they mean."""
    for match in _CLOCK.finditer(text):
        minutes = int(match["minute"] or 0) + 30 * bool(match["thirty"])
        yield _point("time", _value(match["hour"]) % 12 * 60 + minutes, match)


def _weekdays(text: str) -> Iterator[Figure]:
    for match in _WEEKDAY.finditer(text):
        yield _point("weekday", _WEEKDAYS.index(match[1]) if match[1] else "一二三四五六日".index(match[2]), match)


def _rates(text: str) -> Iterator[Figure]:
    """Only as adverbs: "the weekly meeting" is a name."""
    for words, days in _RATES.items():
        for match in re.finditer(rf"(?<![a-z])(?:{words})(?: (?=(?:by|in|on|to|and)\b)|(?![ a-z]))", text):
            yield _point("rate", days, match)


def _single_periods(text: str) -> Iterator[Figure]:
    """Such as "within an hour". Elsewhere, "a week" mostly means each week."""
    for match in _ARTICLE.finditer(text):
        for pattern, measure, size in _SCALES:
            if measure == "period" and (unit := pattern.match(text, match.end())):
                yield Figure(measure, size, size, match.start(), unit.end())
                break


def _amounts(text: str) -> Iterator[Figure]:
    for match in _AMOUNT.finditer(text):
        if not _LABEL.search(text, 0, match.start()) and (measured := _measured(match)):
            measure, size, end = measured
            low, high = sorted(_value(each) * size for each in (match["low"], match["high"] or match["low"]))
            yield Figure(measure, low, high, match.start(), end)


def _measured(match: re.Match[str]) -> tuple[str, float, int] | None:
    """What an amount measures, the size of its unit, and where that ends. None if it counts nothing, as in 一般."""
    text, end, number = match.string, match.end(), match["low"]
    if before := (match["before"] or "").strip():
        return ("share", _PER_CENT[before], end) if before in _PER_CENT else (_money(before), 1, end)
    for pattern, measure, size in _SCALES:
        if unit := pattern.match(text, end):
            return measure, size, unit.end()
    after = _COUNTED.match(text, end)
    word = after[after.lastgroup or 0] if after else ""
    if currencies(word):
        return _money(word), 1, end + len(after[0] if after else "")
    if _VAGUE.fullmatch(number) and word not in {"次", "倍"}:
        return None
    if word and (word in _CLASSIFIERS if not word.isascii() else word not in STOP_WORDS):
        return "count" if word == "个" else f"count of {stem(word)}", 1, end
    return ("count", 1, end) if number[0].isdigit() and _EQUALS.search(text, 0, match.start()) else None


def _money(sign: str) -> str:
    """A dollar sign leaves open whose dollars they are. The country tells those rules apart."""
    meant = currencies(sign)
    return "dollars" if meant <= currencies("$") else min(meant)
