"""A list's counter, written as its style says. The styles have Word's names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10}
_ROMAN |= {"ix": 9, "v": 5, "iv": 4, "i": 1}
_COUNTING = ("零一二三四五六七八九", "十百千")
_CHINESE = {
    **dict.fromkeys(["chineseCounting", "chineseCountingThousand", "taiwaneseCounting"], _COUNTING),
    **dict.fromkeys(["taiwaneseCountingThousand", "japaneseCounting"], _COUNTING),
    "chineseLegalSimplified": ("零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
    "ideographLegalTraditional": ("零壹貳參肆伍陸柒捌玖", "拾佰仟"),
}
_DIGITS = {
    **dict.fromkeys(["ideographDigital", "taiwaneseDigital", "japaneseDigitalTenThousand"], "〇一二三四五六七八九"),
    **dict.fromkeys(["decimalFullWidth", "decimalFullWidth2"], "０１２３４５６７８９"),
}
_SEQUENCES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    **dict.fromkeys(["decimalEnclosedCircle", "decimalEnclosedCircleChinese"], "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "decimalEnclosedParen": "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
    "decimalEnclosedFullstop": "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "ganada": "가나다라마바사아자차카타파하",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテト",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "lowerGreek": "αβγδεζηθικλμνξοπρστυφχψω",
    "chicago": "*†‡§",
}
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty"  # noqa: E501
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"  # noqa: E501
_WORDS = {"cardinalText": _CARDINALS.title().split(), "ordinalText": _ORDINALS.title().split()}


def numeral(number: int, style: str) -> str:
    """In digits, where the style is unknown or has no form for the number."""
    if style == "none":
        return ""
    if style.startswith("upper") or style == "russianUpper":
        return numeral(number, style.replace("upper", "lower").replace("Upper", "Lower")).upper()
    return (0 < number < 4000 and _written(number, style)) or str(number)


def _written(number: int, style: str) -> str:
    if sequence := _SEQUENCES.get(style) or _WORDS.get(style):
        return sequence[number - 1] if number <= len(sequence) else ""
    if style in _DIGITS:
        return "".join(_DIGITS[style][int(digit)] for digit in str(number))
    if style in _CHINESE:
        return _chinese(number, *_CHINESE[style])
    if style == "lowerLetter":  # z, aa, bb
        return ascii_lowercase[(number - 1) % 26] * ((number - 1) // 26 + 1)
    if style == "lowerAlpha":  # z, aa, ab, as browsers count
        return (_written((number - 1) // 26, style) if number > 26 else "") + ascii_lowercase[(number - 1) % 26]
    if style == "ordinal":
        return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    return {"lowerRoman": _roman(number), "decimalZero": f"{number:02}"}.get(style, "")


def _roman(number: int) -> str:
    written = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        written += letters * times
    return written


def _chinese(number: int, digits: str, units: str) -> str:
    places = zip(str(number), ["", *units][len(str(number)) - 1 :: -1], strict=True)
    written = "".join(digits[0] if digit == "0" else digits[int(digit)] + unit for digit, unit in places)
    written = written.rstrip(digits[0]).replace(digits[0] * 2, digits[0])
    return written.removeprefix("一") if 10 <= number < 20 else written


def style_of(first: str) -> str:
    """The style that writes 1 like this."""
    styles = ["lowerLetter", "upperLetter", "lowerRoman", "upperRoman", "decimalZero", "ordinal", "russianUpper"]
    styles += [*_CHINESE, *_DIGITS, *_SEQUENCES, *_WORDS, "none"]
    return next((style for style in styles if numeral(1, style) == first), "decimal")


@dataclass(frozen=True, slots=True)
class Level:
    """How a list writes its items at one depth."""

    template: str = ""  # "%1.%2" stands for the counters of the first two levels
    style: str = "decimal"
    start: int = 1
    in_digits: bool = False  # legal numbering: under "Article II" comes "2.1"
    restarts_after: int = 99  # items at lesser depths than this restart it


class Count:
    """Where one list has got to."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def next(self, levels: Mapping[int, Level], depth: int, number: int | None = None) -> str:
        """The label of the next item, which `number` may set."""
        level, numbers = levels.get(depth, Level()), self._numbers
        for outer in range(depth):
            numbers.setdefault(outer, levels.get(outer, Level()).start)
        numbers[depth] = numbers.get(depth, level.start - 1) + 1 if number is None else number
        for inner in [each for each in numbers if each > depth and depth < levels.get(each, Level()).restarts_after]:
            del numbers[inner]

        def counter(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            style = levels.get(index, Level()).style
            is_plain = level.in_digits and style != "decimalZero"
            return numeral(numbers[index], "decimal" if is_plain else style) if index in numbers else ""

        return re.sub(r"%(\d)", counter, level.template).strip()
