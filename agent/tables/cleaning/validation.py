"""Turning the cells of one document into typed values, or into the reason why not."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from agent.tables.cleaning.exact_values import text_for
from agent.tables.hidden_words import Unmasker
from catalog.schema.tables import Cell, Record
from catalog.tables.declaration import Table, comparable, folded
from ragtrail.common.errors import InvalidError
from ragtrail.common.text import dates, numbers, units
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.results.documents.tables import Value
from retrieval.wording.glossary import preferred_term

MISSING = "is missing"
_NOTHING = frozenset({"", "-", "--", "–", "—", "n/a", "#n/a", "null"})
_NOT_A_VALUE = _NOTHING | {"na", "none", "nan", "nil", "/", "无"}  # in a text field, these may be meant
_TRUTH = dict.fromkeys(["true", "yes", "y", "t", "1", "✓", "✔", "是", "对", "ja", "oui"], True)
_TRUTH |= dict.fromkeys(["false", "no", "n", "f", "0", "✗", "✘", "否", "不是", "nein", "non"], False)


class Meanings(NamedTuple):
    """What a cell means under each convention: a decimal mark or an order of day, month and year."""

    values: Mapping[str, Value] = {}
    currencies: frozenset[str] = frozenset()
    fault: str | None = None


class Checked(NamedTuple):
    values: dict[str, Value]
    faults: dict[str, str]


class Validator:
    def __init__(self, table: Table, *, bounded: bool = True) -> None:
        """A value to compare with need not be `bounded` by its field's minimum and maximum."""
        self.table, self._bounded = table, bounded
        self._meanings: Callable[[str, str, bool, str], Meanings] = cache(self._interpret)
        self._unmask = Unmasker(table, (choice for field in table.fields.values() for choice in field.choices))
        self._terms = {_stem(term) for preferred, others in table.glossary.items() for term in (preferred, *others)}

    @cached_property
    def unbounded(self) -> "Validator":
        """For a value that a person has found right, although it is unusual."""
        return Validator(self.table, bounded=False)

    def check(self, records: Sequence[Record]) -> list[Checked]:
        """The records must be of one document: a column's clear values settle its unclear ones."""
        results = [Checked({}, dict(record.faults)) for record in records]
        amounts: list[tuple[Checked, str, frozenset[str]]] = []
        for name, field in self.table.fields.items():
            column = [self._of(name, record.cells.get(name)) for record in records]
            convention = self._convention(name, column)
            for meanings, result in zip(column, results, strict=True):
                value, fault = self._settle(name, meanings, convention)
                result.values[name] = None if name in result.faults else value
                if fault or (value is None and field.required):
                    result.faults.setdefault(name, fault or MISSING)
                elif meanings.currencies and not field.unit:
                    amounts.append((result, name, meanings.currencies))
        for amount in amounts if self.table.currency else ():
            self._note_currency(*amount)
        return results

    def value(self, name: str, text: str, *, exact: bool = False) -> Value:
        """One value with nothing around it, as a person types it."""
        return self.cell(name, Cell(text.strip(), 0, 0, exact and bool(re.fullmatch(r"-?\d+\.\d+", text.strip()))))

    def cell(self, name: str, cell: Cell | None) -> Value:
        """One cell, without the help of its column."""
        value, fault = self._settle(name, self._of(name, cell), self._convention(name, []))
        if fault:
            raise InvalidError(fault)
        return value

    def _of(self, name: str, cell: Cell | None) -> Meanings:
        if cell is None:
            return _EMPTY
        return self._meanings(name, text_for(self.table.fields[name], cell), cell.exact, cell.unit)

    def _interpret(self, name: str, text: str, exact: bool, unit: str) -> Meanings:
        field = self.table.fields[name]
        if text.casefold() in (_NOTHING if field.type == "text" else _NOT_A_VALUE):
            return _EMPTY
        try:
            if field.type == "text":
                return Meanings({"": self._text(name, text)})
            if masked := PLACEHOLDER.search(text):
                raise InvalidError(f"was scrubbed as {masked['type']}; if it is none, add it to the source's pii.allow")
            if field.type == "date":
                return Meanings(dates.readings(text))
            if field.type == "boolean":
                return Meanings({"": _truth(text)})
            found, currencies = numbers.readings(text, field.unit, unit, exact)
            return Meanings(found, currencies)
        except InvalidError as error:
            return Meanings(fault=str(error))

    def _text(self, name: str, text: str) -> str:
        choices, glossary = self.table.fields[name].choices, self.table.glossary
        is_term = self._terms and name not in self.table.settings.key and _stem(text) in self._terms
        term = preferred_term(text, glossary) if is_term else text
        if name == self.table.currency and len(codes := units.currencies(term)) == 1:
            (term,) = codes
        if not choices:
            return term
        plain = self._unmask(term)
        for same in (comparable, folded, lambda choice: folded(preferred_term(choice, glossary))):
            if len(found := [choice for choice in choices if same(choice) in {same(plain), same(text)}]) == 1:
                return found[0] if plain == term else term  # a choice that is personal data stays a pseudonym
        raise InvalidError(f"is not one of the {len(choices)} declared choices")

    def _convention(self, name: str, column: Iterable[Meanings]) -> frozenset[str]:
        """The conventions that may hold in a column. A setting counts unless the column speaks only against it."""
        field, table = self.table.fields[name], self.table.settings
        setting: str | None
        if field.type == "date":
            every, setting = frozenset(dates.ORDERS), field.date_order or table.date_order
        elif field.is_numeric:
            every, setting = frozenset(".,"), field.decimal_mark or table.decimal_mark
        else:
            return frozenset()
        votes = {frozenset(meanings.values) for meanings in column if 0 < len(meanings.values) < len(every)}
        agreed = every.intersection(*votes)
        if setting and (setting in agreed or not agreed):
            return frozenset({setting})
        return every if setting or not agreed else agreed

    def _settle(self, name: str, meanings: Meanings, convention: frozenset[str]) -> tuple[Value, str | None]:
        field, found = self.table.fields[name], meanings.values
        if not found:
            return None, meanings.fault
        possible = set(found.values())
        if len(possible) > 1:
            possible = {value for each, value in found.items() if each in convention} or possible
        if field.type == "integer" and not (possible := {each for each in possible if isinstance(each, int)}):
            return None, "is not a whole number"
        if len(possible) > 1:
            setting = "date_order" if field.type == "date" else "decimal_mark"
            return None, f"could be {' or '.join(sorted(map(str, possible)))}; the table's {setting} would settle it"
        (value,) = possible
        if self._bounded and isinstance(value, int | float):
            if field.minimum is not None and value < field.minimum:
                return None, f"is below the minimum of {field.minimum:g}"
            if field.maximum is not None and value > field.maximum:
                return None, f"is above the maximum of {field.maximum:g}"
        return value, None

    def _note_currency(self, result: Checked, amount: str, written: frozenset[str]) -> None:
        """The sign beside an amount fills an empty currency, and must not contradict a stated one."""
        name = self.table.currency or ""
        stated = units.currencies(str(result.values[name] or ""))
        if stated and stated.isdisjoint(written):
            result.values[name], result.faults[name] = None, f"is not the currency that {amount} is written in"
        elif result.values[name] is None and result.faults.get(name, MISSING) == MISSING and len(written) == 1:
            meanings = self._meanings(name, min(written), False, "")
            result.values[name], _ = self._settle(name, meanings, frozenset())
            result.faults.pop(name, None)
            result.faults.update({name: meanings.fault} if meanings.fault else {})


_EMPTY = Meanings()


def _stem(term: str) -> str:
    return folded(term).rstrip("s")


def _truth(text: str) -> bool:
    if (truth := _TRUTH.get(text.casefold())) is None:
        raise InvalidError("is neither yes nor no")
    return truth
