"""A typed cell as the text to interpret: its exact value, with what its number format says about the unit."""

import re
from contextlib import suppress
from decimal import Decimal

from catalog.schema.tables import Cell
from catalog.settings.tables import FieldSettings
from ragtrail.common.errors import InvalidError
from ragtrail.common.text import numbers, units

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_FIGURES = re.compile(r"\d(?:[\d.,' ]*\d)?")
_ROUNDING = 0.5


def text_for(field: FieldSettings, cell: Cell) -> str:
    """A text field takes what is shown, so that a code keeps its zeros."""
    if not cell.value or field.type == "text":
        return cell.text
    if not _NUMBER.fullmatch(cell.value):
        return cell.value
    if field.is_numeric:
        with suppress(InvalidError):
            return _with_unit(Decimal(cell.value), cell.text, field.unit).strip()
    return cell.text if field.type == "date" else cell.value


def _with_unit(value: Decimal, shown: str, declared: str | None) -> str:
    words = " ".join(re.sub(r"[-+−()]", " ", _FIGURES.sub(" ", shown)).split())
    unit = units.parse(words, declared)
    if words == "%":
        percent = value * 100 if _is_shown(value * 100, shown) else value
        return f"{percent:f}%" if declared else f"{percent / 100:f}"
    if (unit.measure and not declared) or (unit.multiple != 1 and not _is_shown(value, shown)):
        return f"{value:f} {min(unit.currencies) if len(unit.currencies) == 1 else ''}"
    return f"{value:f} {words}"


def _is_shown(number: Decimal, shown: str) -> bool:
    """A format may scale its number, as to thousands, or only put a word beside it."""
    figures = _FIGURES.search(shown)
    read = numbers.readings(figures[0], None)[0].values() if figures else ()
    return any(abs(each - abs(float(number))) <= _ROUNDING for each in read)
