"""The markers of an HTML list's items."""

import re
from collections.abc import Iterator
from typing import Any

from pipelines.parsers.structure.numerals import numeral

#: An attribute of an item or heading, for formats that are read by way of HTML and number by rules of their own.
MARKER = "data-ragtrail-marker"

_TYPES = {"a": "lowerAlpha", "A": "upperAlpha", "i": "lowerRoman", "I": "upperRoman", "1": "decimal"}
_STYLES = {
    **dict.fromkeys(["lower-alpha", "lower-latin"], "lowerAlpha"),
    **dict.fromkeys(["upper-alpha", "upper-latin"], "upperAlpha"),
    **dict.fromkeys(["cjk-ideographic", "simp-chinese-informal", "trad-chinese-informal"], "chineseCounting"),
    "japanese-informal": "chineseCounting",
    "simp-chinese-formal": "chineseLegalSimplified",
    "trad-chinese-formal": "ideographLegalTraditional",
    "cjk-decimal": "ideographDigital",
    "cjk-heavenly-stem": "ideographTraditional",
    "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman",
    "lower-greek": "lowerGreek",
    "decimal-leading-zero": "decimalZero",
    "decimal": "decimal",
}
_LIST_STYLE = re.compile(r"list-style(?:-type)?\s*:([^;]*)")


def markers(element: Any) -> Iterator[str]:
    items = element.findall("li")
    step = -1 if "reversed" in element.attrib else 1
    number = _integer(element, "start", 1 if step > 0 else len(items))
    for item in items:
        number = _integer(item, "value", number)
        style = _style(item) or _style(element) or ("decimal" if element.tag == "ol" else "")
        written = numeral(number, style)
        yield item.get(MARKER, "-" if not style else written + ("、" if written >= "〇" else "."))
        number += step


def _style(element: Any) -> str:
    names = " ".join(_LIST_STYLE.findall(element.get("style", "").lower())).split()
    return next((_STYLES[name] for name in reversed(names) if name in _STYLES), _TYPES.get(element.get("type"), ""))


def _integer(element: Any, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if re.fullmatch(r"-?\d{1,9}", value) else default
