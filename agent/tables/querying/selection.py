"""The rows that a computation is handed, and the passages that its result cites."""

from collections.abc import Callable, Collection, Sequence

from agent.tables.querying import display, query, view
from catalog.access.identity import Identity
from catalog.store import Catalog
from catalog.tables.decisions import Decisions
from catalog.tables.declaration import Table
from catalog.tables.records import SeenRecord, seen
from ragtrail.common.errors import UsageError
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.results.documents.tables import Value
from retrieval.passages import Passage


class Selection:
    """Of the rows that a person may read, with only the granted `fields`. None stands for all of them."""

    def __init__(
        self,
        catalog: Catalog,
        identity: Identity,
        name: str,
        where: Sequence[query.Filter],
        fields: Collection[str] | None,
    ) -> None:
        self._catalog, self._identity, self.name, self._is_whole = catalog, identity, name, fields is None
        self._table = table = Table(catalog, name, identity)
        self._granted = [each for each in table.fields if fields is None or each in fields]
        with catalog.read() as db:
            rows, waiting, decisions = view.of(db, table, seen(db, identity, table))
        self._records = query.matching(table, rows, where, self._granted)
        #: What the rows alone do not show.
        self.remarks = [f"Records of {name} left out for review: {len(waiting)}"] * bool(waiting)
        self.remarks += self._on_currencies(decisions)

    def rows(self, masked: Callable[[str], str]) -> list[dict[str, Value]]:
        return [
            {name: masked(value) if isinstance(value, str) else value for name, value in self._values(each).items()}
            for each in self._records
        ]

    def passages(self, naming: str = "") -> list[Passage]:
        """First a row for each pseudonym in `naming`, from which it is restored. Then one of each other document."""
        wanted, named = {match[0] for match in PLACEHOLDER.finditer(naming)}, []
        for record in self._records if wanted else ():
            if held := wanted.intersection(match[0] for match in PLACEHOLDER.finditer(str(self._values(record)))):
                wanted -= held
                named.append([record])
        places = query.places(named, self._granted, self._granted, is_whole=self._is_whole)
        cited = {record.document for record, _, _ in places}
        others = [each for each in self._records if each.document not in cited]
        places += query.places([others], [], self._granted, is_whole=self._is_whole)
        with self._catalog.read() as db:
            return display.cite(self._catalog, db, self._identity, places)

    def _values(self, record: SeenRecord) -> dict[str, Value]:
        return {name: query.value_of(self._table, record, name) for name in self._granted}

    def _on_currencies(self, decisions: Decisions) -> list[str]:
        table = self._table
        money = [name for name in self._granted if table.fields[name].is_numeric and not table.fields[name].unit]
        try:
            is_apart = not money or table.currency in self._granted
            query.refuse_mixed_currencies(table, money, self._records, decisions, is_apart=is_apart)
        except UsageError as error:
            return [f"Amounts of {self.name} must not be added or compared: {error}"]
        return []
