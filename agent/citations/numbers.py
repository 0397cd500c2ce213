"""The numbers in a text, so that "ten", "10.0" and "十" compare as equal."""

import re
import unicodedata
from decimal import Decimal

from ragtrail.common.errors import InvalidError
from ragtrail.common.text import chinese_numerals
from ragtrail.common.text.characters import PLACEHOLDER

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}

_WORD = rf"\b(?:{'|'.join([*_VALUES, *_SCALES])})\b"
_DIGITS = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
_HAN = "[零〇一二两三四五六七八九十百千万亿]"
NUMBER = re.compile(
    rf"(?:{_DIGITS})(?: ?(?:[百千万亿]+|(?:hundred|thousand|million|billion)\b)|(?<!401)k\b)?"
    rf"|{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD})*|{_HAN}+",
    re.ASCII,
)
_PART = re.compile(rf"{_DIGITS}|{_WORD}|{_HAN}+|k$", re.ASCII)
_UNIT = re.compile("[天日号个年月周次元块人名位小分秒岁倍件份张台项条点折成%]")
_VAGUE = re.compile(
    r"(?<!ty[ -])\bone\b(?![ -](?:hundred|thousand|[mb]illion|hour|day|week|month|year))"
    r"|[一百千]分之|一[个份项条次](?!月)|(?<=[上下前后同这那每任哪])一|(?<=第)[一二](?=[年天个])"
)


def figures(text: str, *, certain: bool = False) -> set[Decimal]:
    """With `certain`, leave out words that often count nothing, as in "a new one" and "一般"."""
    text = re.sub(r"(?<=\d):00", "", unicodedata.normalize("NFKC", PLACEHOLDER.sub(" ", text)).casefold())
    text = without_vague(text) if certain else text
    found = (match for match in NUMBER.finditer(text) if not certain or _counts(match))
    return {value for match in found for value in values_of(match[0])}


def without_vague(text: str) -> str:
    return _VAGUE.sub(" ", text)


def _counts(match: re.Match[str]) -> bool:
    return len(match[0]) > 2 or not re.match(_HAN, match[0]) or bool(_UNIT.match(match.string, match.end()))


def in_digits(text: str) -> str:
    """The entailment model takes 15 and 十五, or 1500.5 and 1,500.50, for different numbers."""

    def digits(match: re.Match[str]) -> str:
        is_plain = match[0].isascii() and match[0].isdigit()
        if is_plain or not _counts(match) or _VAGUE.match(text, match.start()):
            return match[0]
        return "-".join(f"{value.normalize():f}" for value in values_of(match[0]))

    return NUMBER.sub(digits, text)


def without_figures(text: str) -> str:
    return NUMBER.sub(" ", unicodedata.normalize("NFKC", text).casefold())


def values_of(number: str) -> list[Decimal]:
    """Characters that make no one number, such as the range 三四百, count one by one."""
    try:
        return [_value(_PART.findall(number))]
    except InvalidError:
        return [_value([character]) for character in number if re.match(_HAN, character)]


def _value(parts: list[str]) -> Decimal:
    total = group = Decimal(0)
    for part in parts:
        if not part.isascii():  # 万 by itself stands for 一万, and in 1.2万 it multiplies
            value = chinese_numerals.value("一" * (part[0] in "百千万亿") + part)
            return (group if len(parts) > 1 else Decimal(1)) * value
        if part == "hundred":
            group = (group or Decimal(1)) * 100
        elif scale := _SCALES.get("thousand" if part == "k" else part):
            total = ((total + group) or Decimal(1)) * scale if total < scale else total + group * scale
            group = Decimal(0)
        else:
            group = group + _VALUES[part] if part in _VALUES else Decimal(part.replace(",", ""))
    return total + group if total else group
