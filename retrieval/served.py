"""The catalog's rows for the passages that search may return. Who may read them is checked in `passages.assemble`."""

from collections.abc import Sequence
from functools import cache
from itertools import cycle

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import in_groups
from catalog.documents import indexes
from catalog.documents.indexes import ActiveIndex
from catalog.schema.knowledge import chunks, documents, versions
from catalog.store import Catalog
from retrieval import passages
from retrieval.index import point_ids
from retrieval.passages import WIDEST_GAP, Passage, Stored

_AT_ONCE = 10, 40  # points; a query for a fixed number of them is compiled and planned only once
_SERVED = (
    passages.select(chunks)
    .select_from(indexes.NEWEST.join(chunks, chunks.c.content == versions.c.content))
    .where(indexes.SERVED, chunks.c.chunking == sa.bindparam("chunking"))
)
_KEYS = _SERVED.with_only_columns(chunks.c.key)
_PLACE = {"document_id": documents.c.id} | {name: chunks.c[name] for name in ("content", "heading", "start", "end")}


class Loader:
    """For one transaction, in which it loads each point once."""

    def __init__(self, catalog: Catalog, db: sa.Connection, index: ActiveIndex, identity: Identity) -> None:
        self._catalog, self._db, self._index, self._identity = catalog, db, index, identity
        self._loaded: dict[str, Passage | None] = {}

    def at(self, points: Sequence[str]) -> dict[str, Passage]:
        """The passages at some points, in their order. Those that are gone, or not for this identity, drop out."""
        if new := [each for each in points if each not in self._loaded]:
            stored = _rows_at(self._db, self._index, new)
            point_at = {(row.id, row.start): point for point, row in stored.items()}
            readable = passages.assemble(self._catalog, self._db, self._identity, stored.values())
            self._loaded |= dict.fromkeys(new) | {point_at[each.document_id, each.start]: each for each in readable}
        return {point: passage for point in points if (passage := self._loaded[point])}


def _rows_at(db: sa.Connection, index: ActiveIndex, points: Sequence[str]) -> dict[str, Stored]:
    found: dict[str, Stored] = {}
    for group in in_groups(points, _AT_ONCE[-1]):
        count, arguments = next(each for each in _AT_ONCE if each >= len(group)), {"chunking": index.chunking}
        for number, point in zip(range(count), cycle(group)):
            arguments |= {f"document{number}": point_ids.document(point), f"key{number}": point_ids.chunk(point)}
        found |= {row[0] + row[-1]: Stored._make(row[:-1]) for row in db.execute(_at(count), arguments).all()}
    return {point: found[point] for point in points if point in found}


@cache
def _at(count: int) -> rows.Query:
    ids, keys = ([sa.bindparam(f"{name}{n}", type_=sa.Text) for n in range(count)] for name in ("document", "key"))
    return _SERVED.add_columns(chunks.c.key).where(documents.c.id.in_(ids), chunks.c.key.in_(keys))


def points_of(db: sa.Connection, index: ActiveIndex, document: str) -> list[str]:
    keys = db.scalars(_KEYS.where(documents.c.id == document), {"chunking": index.chunking})
    return [document + key for key in keys]


def next_to(db: sa.Connection, index: ActiveIndex, hits: Sequence[Passage]) -> list[Stored]:
    """Just before and after each hit, under the same heading."""
    places = {f"{name}{number}": getattr(each, name) for number, each in enumerate(hits) for name in _PLACE}
    return [Stored._make(row) for row in db.execute(_next_to(len(hits)), {"chunking": index.chunking, **places})]


@cache
def _next_to(count: int) -> rows.Query:
    """Building a query for so many places takes longer than running it."""
    places = (
        [sa.bindparam(f"{name}{number}", type_=each.type) for name, each in _PLACE.items()] for number in range(count)
    )
    conditions = (
        (documents.c.id == document)
        & (chunks.c.content == content)
        & (chunks.c.heading == heading)
        & (chunks.c.end.between(start - WIDEST_GAP, start) | chunks.c.start.between(end, end + WIDEST_GAP))
        for document, content, heading, start, end in places
    )
    return _SERVED.where(sa.or_(*conditions))
