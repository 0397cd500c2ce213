"""The values that a reviewer types: scrubbed, normalised, and in the right currency."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from agent.tables.cleaning.validation import Validator
from catalog.database import Connection
from catalog.erasures.screening import screen
from catalog.schema.tables import Corrected, TableDecision
from catalog.store import Catalog
from catalog.tables.declaration import Table
from catalog.tables.records import SeenRecord
from privacy import vault
from ragtrail.common.errors import InvalidError, TooLargeError, UsageError
from ragtrail.common.text import numbers, units
from ragtrail.common.text.characters import printable
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results.documents.tables import Value

if TYPE_CHECKING:
    from privacy.scrubber import Scrubbed

_LONGEST = 10_000


class Correction(NamedTuple):
    values: dict[str, Corrected]
    originals: dict[str, str]  # what the values' pseudonyms stand for
    currencies: dict[str, list[str]]  # for each amount that was typed with a sign, what that may mean
    confirmed: list[str]  # the fields among `values` that are as the document writes them


def typed(catalog: Catalog, validator: Validator, values: Mapping[str, Value]) -> Correction:
    table, correction = validator.table, Correction({}, {}, {}, [])
    for given, value in values.items():
        name = table.field(given)
        scrubbed = _scrubbed(catalog, table, name, "" if value is None else str(value))
        correction.originals.update(scrubbed.restorable)
        try:
            correction.values[name] = _corrected(validator.value(name, scrubbed.text, exact=isinstance(value, float)))
        except InvalidError as error:
            raise UsageError(f"The value for '{name}' {error}.") from None
        if name in _amounts(table) and (codes := numbers.currencies(scrubbed.text, None)):
            correction.currencies[name] = sorted(codes)
    return correction


def completed(
    db: Connection, validator: Validator, record: SeenRecord, new: Correction, keep: Iterable[str]
) -> Correction:
    """With the fields that are right as the document writes them, and with what its pseudonyms stand for.

    A reviewer cannot type a value that is hidden from them, but can keep it, or copy its pseudonym to another field.
    """
    table, kept = validator.table, dict[str, Corrected]()
    for name in map(table.field, keep):
        if name in new.values:
            raise UsageError(f"'{name}' is both corrected and kept; choose one.")
        try:
            kept[name] = _corrected(validator.unbounded.cell(name, record.cells.get(name)))
        except InvalidError as error:
            raise UsageError(f"'{name}' {error}, so it cannot be kept as it is; correct it.") from None
    values = new.values | kept
    texts = ((record.content, each) for each in values.values() if isinstance(each, str))
    originals = vault.originals(table.keys, db, texts).get(record.content, {})
    return Correction(values, originals | new.originals, new.currencies, list(kept))


def _scrubbed(catalog: Catalog, table: Table, name: str, value: str) -> "Scrubbed":
    """As if its document had held it."""
    from privacy.scrubber import Scrubber

    if len(text := " ".join(printable(value).split())) > _LONGEST:
        raise TooLargeError(f"The value for '{name}' is too long; shorten it to {_LONGEST:,} characters.")
    scrubber, lead = Scrubber(catalog, table.tenant, table.source.pii, register=True), f"{name}: "
    found = (each for each in scrubber.detector.find(lead + text, scrubber.policy) if each.end > len(lead))
    moved = [replace(each, start=max(each.start - len(lead), 0), end=each.end - len(lead)) for each in found]
    return scrubber.replace(text, moved)


def _corrected(value: Value) -> Corrected:
    """For the normal form of a scrubbed value."""
    return ScrubbedText(value) if isinstance(value, str) else value


def refuse_erased(db: Connection, table: Table, values: object) -> None:
    """Call this with the values as they were typed, in the transaction that stores them."""
    if screen(table.keys, db, table.tenant).finds(values):
        raise UsageError("The correction names someone who has been erased; leave them out.")


def merged(validator: Validator, record: SeenRecord, earlier: TableDecision | None, new: Correction) -> Correction:
    """The new values on top of the earlier ones, with the currency that the corrected amounts are in."""
    table, old = validator.table, Correction({}, {}, {}, [])
    if earlier:
        originals = table.keys.unseal_values(earlier.originals)
        old = Correction(earlier.corrections, originals, earlier.currencies, earlier.confirmed)
    confirmed = [*(name for name in old.confirmed if name not in new.values), *new.confirmed]
    values, currencies = old.values | new.values, old.currencies | new.currencies
    both = Correction(values, old.originals | new.originals, currencies, confirmed)
    if table.currency and not new.values.keys().isdisjoint(_amounts(table)):
        both.values.update(_currency(validator, table.currency, record, both, new))
    return both


def sign_of(table: Table, record: SeenRecord, name: str, corrected: Mapping[str, Sequence[str]]) -> frozenset[str]:
    """The currencies that an amount may be in. One that was corrected without a sign keeps the document's."""
    if name in corrected or name not in record.cells:
        return frozenset(corrected.get(name, ()))
    return numbers.currencies(record.cells[name].text, table.fields[name].unit, record.cells[name].unit)


def _amounts(table: Table) -> list[str]:
    return [name for name, field in table.fields.items() if field.is_numeric and not field.unit]


def _currency(
    validator: Validator, name: str, record: SeenRecord, both: Correction, new: Correction
) -> dict[str, Corrected]:
    """A correction of the currency, where that follows from those of the amounts."""
    table = validator.table
    stated: Value
    if name in both.values:  # a currency that a reviewer has set overrules the document's signs
        stated, signs = both.values[name], [frozenset(each) for each in new.currencies.values()]
    else:
        stated = _as_written(validator, name, record)
        signs = [sign for each in _amounts(table) if (sign := sign_of(table, record, each, both.currencies))]
    if signs and not (possible := frozenset.intersection(*signs)):
        raise UsageError(f"The amounts would be in different currencies; correct them all, or set '{name}'.")
    if signs and (meant := units.currencies(str(stated or ""))) and meant.isdisjoint(possible):
        code = min(possible) if len(possible) == 1 else "CODE"
        raise UsageError(f"The amount is not written in {stated}; correct its sign, or give {name}={code} with it.")
    value = stated or (min(possible) if signs and len(possible) == 1 else None)
    return {} if value == record.data.get(name) or (value is None and not signs) else {name: _corrected(value)}


def _as_written(validator: Validator, name: str, record: SeenRecord) -> Value:
    try:
        return validator.value(name, record.cells[name].text) if name in record.cells else None
    except InvalidError as error:
        raise UsageError(f"'{name}' {error}; correct it too.") from None
