"""Reading records by code: the rows of CSV files and sheets, JSON objects and SQL rows."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from agent.tables.hidden_words import Unmasker
from catalog.schema.tables import Cell, Record
from catalog.tables.declaration import Table, folded
from ragtrail.common.text import units
from ragtrail.common.text.grids import Grid

_NOTE = re.compile(r"(.+?) ?(?:[(（\[](.+)[)）\]]|(?: in |[ _,]+)([^ _]+))")
_ENVELOPE = re.compile(r"^(?:(?:data|attributes|fields|properties|record|payload|_source)\.)+")
_USUAL_ENDINGS = {"text": ["name"], "number": ["amount", "value"], "date": ["date", "on"]}
_SUMS = frozenset({"total", "totals", "subtotal", "grand total", "sum", "summe", "合计", "总计", "小计"})
_SHIFTED = "may be in the wrong column: its row has more cells than the header, as when a comma lacks quotes"
_LISTINGS = frozenset({"content", "data", "records", "results", "rows"})
_WRAPS = "may only wrap the list in it, whose entries were taken as records; drop it, or give it a key to count it"

Written = tuple[str, str, int, int, str]  # label, text, start, end, exact value


class Match(NamedTuple):
    rank: int  # lower is closer
    field: str
    unit: str = ""


class Mapper:
    def __init__(self, table: Table) -> None:
        self._table = table
        names = sorted(self._names(), key=lambda pair: pair[1], reverse=True)
        self._known = {folded(name): match for name, match in names}
        self._unmask = Unmasker(table, (name for name, _ in names))
        self._match, self._columns = cache(self._match_label), cache(self._best_columns)

    def _names(self) -> Iterator[tuple[str, Match]]:
        """What a field may be called: `due` also answers to "Due date" and, in `invoices`, to "invoice_due"."""
        table = self._table
        kinds = {table.name, table.name.removesuffix("s"), re.sub("ies$", "y", table.name)}
        groups = [(preferred, *others) for preferred, others in table.glossary.items()]
        for name, field in table.fields.items():
            own = {folded(each) for each in (name, *field.aliases)}
            synonyms = [term for group in groups if not own.isdisjoint(map(folded, group)) for term in group]
            usual = [f"{name} {ending}" for ending in _USUAL_ENDINGS.get(field.type, ())]
            short = ["no", "nr", "num"] if folded(name) == "number" else []
            usual += [f"{kind} {each}" for kind in kinds for each in (name, *field.aliases, *usual, *short)]
            for rank, forms in enumerate([[name], field.aliases, synonyms, [field.description, *usual]]):
                yield from ((form, Match(rank, name)) for form in forms if form)

    def _match_label(self, label: str) -> Match | None:
        """Of a header of several rows, the last may name the field alone, and one above it the unit."""
        *groups, own = (label := self._unmask(label)).split(" / ")
        if (match := self._match_name(label)) or not groups:
            return match
        match = self._match_name(own)
        if match and not match.unit and self._table.fields[match.field].is_numeric:
            notes = (noted[2] or noted[3] if (noted := _NOTE.fullmatch(group)) else group for group in groups)
            return match._replace(unit=next(filter(units.is_unit, notes), ""))
        return match

    def _match_name(self, label: str) -> Match | None:
        for form in (label, _ENVELOPE.sub("", label)):
            noted = _NOTE.fullmatch(form)
            if noted and units.is_unit(unit := noted[2] or noted[3]):
                match = self._known.get(folded(noted[1]))
                if match and self._table.fields[match.field].is_numeric:
                    exact = self._known.get(folded(form), match)
                    return exact._replace(unit=unit) if exact.field == match.field else exact
            if match := self._known.get(folded(form)):
                return match
        return None

    def _best_columns(self, labels: tuple[str, ...]) -> list[tuple[int, Match]]:
        matches = [(index, match) for index, label in enumerate(labels) if (match := self._match(label))]
        best = {match.field: match.rank for _, match in sorted(matches, key=lambda pair: -pair[1].rank)}
        return [(index, match) for index, match in matches if match.rank == best[match.field]]

    def records(self, document: str, text: str, grids: Sequence[Grid], format: str) -> tuple[list[Record], int]:
        """The document's records, and how many other entries it has, which are no records of this table."""
        key, found = self._table.settings.key, list[Record]()
        others, labels, headings = 0, list[set[str]](), list[str]()
        for heading, start, end, written in _entries(text, grids):
            cells, faults = self._cells(written)
            if not cells or self._is_sum(written, cells):
                others += 1
                continue
            if format == "csv" and self._overflows(written):
                faults |= dict.fromkeys([name for name in cells if name not in key] or cells, _SHIFTED)
            labels.append({each[0] for each in written})
            headings.append(heading)
            wording = repr(sorted((label, value or shown) for label, shown, _, _, value in written if shown))
            found.append(Record(len(found), self._table.record_id(document, wording), start, end, cells, faults))
        if len(found) > 1 and self._is_preamble(found[0], labels[0], set().union(*labels[1:])):
            return self._inheriting(found[0], found[1:]) if format == "json" else found[1:], others + 1
        if format == "json" and len(found) > 1:
            kept = found[:1] if self._are_items(found, labels) else self._unnested(found, headings)
            return kept, others + len(found) - len(kept)
        return found, others

    def _overflows(self, written: Sequence[Written]) -> bool:
        """Whether the row goes on past its header. Mere words after a number or a date are a remark."""
        if written[-1][0]:
            return False
        last = max(index for index, each in enumerate(written) if each[0])
        beyond, match = "".join(each[1] for each in written[last + 1 :]), self._match(written[last][0])
        ends_typed = match is not None and self._table.fields[match.field].type != "text"
        return any(map(str.isdigit, beyond)) if ends_typed else bool(beyond)

    def _are_items(self, found: Sequence[Record], labels: Sequence[set[str]]) -> bool:
        """The lines of an invoice follow it. They lack the key, and most of their labels are not the invoice's."""
        key = self._table.settings.key
        return found[0].cells.keys() >= set(key) and all(
            each.cells.keys().isdisjoint(key) and len(own - labels[0]) > len(own & labels[0])
            for each, own in zip(found[1:], labels[1:], strict=True)
        )

    def _unnested(self, found: list[Record], headings: Sequence[str]) -> list[Record]:
        """A record with a key around a list: an invoice and its lines, or one page of a listing with its number."""
        (first, *inner), key = found, self._table.settings.key
        if headings[0] or not headings[1] or not first.cells.keys() >= set(key):
            return found
        if (name := folded(headings[1])) == folded(self._table.name):
            return inner
        are_counted = all(
            any(each.cells[field].text == str(number) for field in key if field in each.cells)
            for number, each in enumerate(inner, 1)
        )
        if name not in _LISTINGS and (are_counted or all(len(each.cells) <= len(first.cells) for each in inner)):
            return [first]
        return [first._replace(faults=first.faults | {key[0]: _WRAPS}), *inner]

    def _is_sum(self, written: Sequence[Written], cells: dict[str, Cell]) -> bool:
        """The line under a sheet's rows would count every amount twice."""
        word = next(each[1] for each in written if each[1])
        keys = (cells[name].text for name in self._table.settings.key if name in cells)
        return word.casefold().rstrip(":：") in _SUMS and all(key == word for key in keys)

    def _is_preamble(self, first: Record, own: set[str], later: set[str]) -> bool:
        """A title, or a wrapper such as {"page": 1, "total": 40, "invoices": [...]}: no key, and labels of its own."""
        return first.cells.keys().isdisjoint(self._table.settings.key) and len(own & later) < min(2, len(own))

    def _inheriting(self, wrapper: Record, records: list[Record]) -> list[Record]:
        """A supplier or currency that only the wrapper names holds for all that it wraps."""
        named = {name for record in records for name in record.cells}
        texts = {name for name, field in self._table.fields.items() if field.type == "text"} - named
        shared = {name: cell for name, cell in wrapper.cells.items() if name in texts}
        return [record._replace(cells=shared | record.cells) for record in records]

    def _cells(self, written: Sequence[Written]) -> tuple[dict[str, Cell], dict[str, str]]:
        cells: dict[str, Cell] = {}
        faults = {}
        for index, (_, field, unit) in self._columns(tuple(each[0] for each in written)):
            _, shown, start, end, value = written[index]
            if not shown:
                continue
            cell = Cell(shown, start, end, bool(value), unit, "" if value == shown else value)
            first = cells.setdefault(field, cell)
            if (first.value or first.text) != (value or shown):
                faults[field] = "is given twice, with different values"
        return cells, faults


def _entries(text: str, grids: Sequence[Grid]) -> Iterator[tuple[str, int, int, list[Written]]]:
    """Each with the heading that it stands under."""

    def words(start: int, end: int) -> str:
        return text[start:end].replace("\\|", "|")

    for heading, spans, entries in grids:
        labels = [words(*span) for span in spans]
        for start, end, cells in entries:
            written = [(label, words(a, b), a, b, value) for label, (a, b, value) in zip(labels, cells, strict=False)]
            if any(each[0] != each[1] for each in written):  # joined exports repeat their header
                yield text[slice(*heading)] if heading else "", start, end, written
