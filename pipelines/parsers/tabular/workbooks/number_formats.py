"""Numbers as Excel's format codes show them (ECMA-376, 18.8.31), with the separators of English."""

import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

#: Files name these by their number alone. Those with a currency take the reader's own, so none is shown.
BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?"}
BUILT_IN |= {13: "# ??/??", 17: "mmm-yy", 48: "##0.0E+0", 41: "#,##0;(#,##0);-", 43: "#,##0.00;(#,##0.00);-"}
BUILT_IN |= dict.fromkeys((5, 6, 37, 38), "#,##0;(#,##0)") | dict.fromkeys((7, 8, 39, 40), "#,##0.00;(#,##0.00)")
BUILT_IN |= {42: BUILT_IN[41], 44: BUILT_IN[43]}

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]|[\\_*!].|general|G/通用格式|e[-+]0+|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_DIGITS = frozenset("0#?")
_GENERAL = "general"
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    applies: Callable[[Decimal], bool] | None
    tokens: list[str]  # a literal starts with a quote
    scale: int  # a power of ten
    is_grouped: bool


def exact(number: float) -> Decimal:
    """Excel keeps 15 digits; the rest is the noise of binary fractions."""
    return Decimal(int(number)) if number == int(number) else Decimal(f"{number:.15g}")


def shown(value: Decimal, code: str) -> str:
    if not code or not (sections := _sections(code)):
        return f"{value:f}"
    section = _chosen(value, sections)
    text = " ".join(_written(abs(value).scaleb(section.scale, _ROUNDING), section).split())
    needs_minus = value < 0 and re.search("[1-9]", text) and not _marks_negatives(section, sections)
    return f"-{text}" if needs_minus else text


@lru_cache(maxsize=256)
def shows_months_only(code: str) -> bool:
    letters = {token.lower() for token in _TOKEN.findall(code)}
    return letters >= {"y", "m"} and letters.isdisjoint("dhs")


def changes_nothing(code: str) -> bool:
    """Days and times are written in their ISO form, whatever the format says."""
    return code.lower() == _GENERAL or not (_sections(code) or shows_months_only(code))


def _marks_negatives(section: _Section, sections: list[_Section]) -> bool:
    """By a sign, brackets or a word of its own. Colour is lost here, so it does not count."""
    positive = _chosen(Decimal(1), sections)
    is_for_negatives = section.applies(Decimal(-1)) if section.applies else not positive.applies
    return is_for_negatives and not set(_literal(section.tokens)) <= {*_literal(positive.tokens), *" 0#?."}


def _chosen(value: Decimal, sections: list[_Section]) -> _Section:
    if any(section.applies for section in sections):
        return next((each for each in sections if not each.applies or each.applies(value)), sections[-1])
    wanted = 1 if value < 0 else 2 if value == 0 else 0
    return sections[wanted if wanted < len(sections) else 0]


@lru_cache(maxsize=256)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    is_date = any(token.lower() in {"y", "d", "h"} for token in groups[0]) and _DIGITS.isdisjoint(groups[0])
    return [] if is_date else [_section(tokens) for tokens in groups[:3] if "@" not in tokens]


def _section(written: list[str]) -> _Section:
    applies, tokens, scale, is_grouped = None, list[str](), 0, False
    for index, token in enumerate(written):
        if condition := _CONDITION.fullmatch(token):
            applies = _condition(condition[1], Decimal(condition[2]))
        elif token[0] == "[" and token[1:2] != "$":
            continue  # a colour
        elif token == "," and not _DIGITS.isdisjoint(tokens):
            is_between_digits = not _DIGITS.isdisjoint(written[index + 1 : index + 2])
            is_grouped, scale = is_grouped or is_between_digits, scale - 3 * (not is_between_digits)
        else:
            scale += 2 * (token == "%")
            tokens.append(_plain(token))
    return _Section(applies, tokens, scale, is_grouped)


def _condition(sign: str, bound: Decimal) -> Callable[[Decimal], bool]:
    return lambda value: _TESTS[sign](value, bound)


def _plain(token: str) -> str:
    if token in _DIGITS or token in "./" or re.fullmatch(r"[eE][-+]0+", token):
        return token.upper()
    if token.lower() in {_GENERAL, "g/通用格式"}:
        return _GENERAL
    if token[0] == "[":
        return '"' + token[2:-1].partition("-")[0]
    if len(token) > 1 and token[0] in "_*":  # padding
        return '" ' if token[0] == "_" else '"'
    return '"' + (token.strip('"') if token[0] == '"' else token[-1])


def _written(number: Decimal, section: _Section) -> str:
    tokens = section.tokens
    places = [index for index, token in enumerate(tokens) if token in _DIGITS or token == "." or token[0] in "Eg"]
    if not places:
        return _literal(tokens)
    before, body, after = tokens[: places[0]], tokens[places[0] : places[-1] + 1], tokens[places[-1] + 1 :]
    if _GENERAL in body:
        digits = f"{number:f}"
    elif "/" in tokens[places[0] :] and "?" in body:
        return _literal(before) + _fraction(number, tokens[places[0] :])
    elif body[-1][0] == "E":
        digits = _scientific(number, body)
    else:
        digits = _fixed(number, body, section.is_grouped)
    return _literal(before) + digits + _literal(after)


def _literal(tokens: list[str]) -> str:
    return "".join(token.removeprefix('"') for token in tokens)


def _fixed(number: Decimal, tokens: list[str], is_grouped: bool) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    left, right = tokens[:point], [token for token in tokens[point + 1 :] if token in _DIGITS]
    rounded = number.quantize(Decimal(1).scaleb(-len(right)), context=_ROUNDING)
    whole, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(len("".join(right).rstrip("#?")), "0")
    whole = whole.lstrip("0").zfill(len("".join(token for token in left if token in _DIGITS).lstrip("#?")))
    whole = re.sub(r"\B(?=(?:\d{3})+$)", ",", whole) if is_grouped else _filled_in(whole, left)
    return f"{whole or 0}.{decimals}" if decimals else whole


def _filled_in(digits: str, tokens: list[str]) -> str:
    """From the right, around literals such as those of 000-0000. The first place takes all that is left."""
    if _DIGITS.issuperset(tokens):
        return digits
    parts = []
    for token in reversed(tokens[1:]):
        if token in _DIGITS:
            digits, token = digits[:-1], digits[-1:]
        parts.append(token.removeprefix('"'))
    return digits + "".join(reversed(parts))


def _scientific(number: Decimal, tokens: list[str]) -> str:
    """A long whole number is an id or a phone number more often than not, and the scrubber must see its digits."""
    if number == number.to_integral_value() and len(number.normalize().as_tuple().digits) > 6:
        return f"{number:f}"
    decimals = len(tokens) - tokens.index(".") - 2 if "." in tokens else 0
    return f"{float(number):.{decimals}E}"


def _fraction(number: Decimal, tokens: list[str]) -> str:
    above, below = tokens[: tokens.index("/")], _literal(tokens[tokens.index("/") + 1 :])
    size = re.match(r"[\d#?]*", below)[0]  # type: ignore[index]
    if size.isdecimal() and int(size):
        denominator = int(size)
        numerator = int((number * denominator).to_integral_value(ROUND_HALF_UP))
    else:
        numerator, denominator = Fraction(number).limit_denominator(max(10 ** len(size) - 1, 1)).as_integer_ratio()
    whole, rest = (0, numerator) if _DIGITS.issuperset(above) else divmod(numerator, denominator)
    return (f"{whole or ''} {rest}/{denominator}" if rest else str(whole)).strip() + below[len(size) :]
