"""Keeping Qdrant a projection of the catalog."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import count, in_groups
from catalog.documents import indexes
from catalog.documents.indexes import ActiveIndex, IndexRow
from catalog.schema.agents import memory_indexes
from catalog.schema.knowledge import chunks, documents, index_queue, vectors, versions
from catalog.schema.knowledge import indexes as index_table
from catalog.store import Catalog
from privacy import vault
from ragtrail.common import progress
from retrieval.index import Index, Point, Tags, Where, embedded_names, open_index
from retrieval.model_text import searchable
from retrieval.terms import Terms

_DOCUMENTS_AT_ONCE, _POINTS_AT_ONCE = 200, 2000


class ServedChunk(NamedTuple):
    """What names a chunk's point, and its tags."""

    id: str  # the document's
    key: str
    tenant: str
    source: str
    readers: tuple[str, ...]
    rights: str | None
    owner: str
    version: int
    batch: str


def served_chunks(index: IndexRow, *columns: sa.ColumnElement[object] | sa.Table) -> rows.Query:
    """The chunks that `index` should hold a point for, with their documents and versions."""
    joined = indexes.NEWEST.join(
        chunks, (chunks.c.content == versions.c.content) & (chunks.c.chunking == index.chunking)
    )
    query = rows.select(ServedChunk, documents, versions, chunks).add_columns(*columns)
    return query.select_from(joined).where(indexes.SERVED)


def tags_of(chunk: ServedChunk) -> Tags:
    names: Tags = {"tenant": chunk.tenant, "batch": chunk.batch, "version": chunk.version, "document": chunk.id}
    return {**names, **_access_tags(chunk.source, chunk.rights, chunk.readers, chunk.owner)}


def _access_tags(source: str, rights: str | None, readers: Sequence[str], owner: str) -> Tags:
    """A document with rights of its own is not found under its source's name, only under its access list's."""
    return {"source": source if rights is None else [f"{source}#", rights], "readers": list(readers), "owner": owner}


def of_source(source: str) -> Where:
    return {"source": [source, f"{source}#"]}


def allowed_for(identity: Identity) -> Where:
    """The points that someone may find."""
    where = {"tenant": [identity.tenant], "source": list(identity.sources)}
    if identity.is_operator:
        where["source"] += [f"{name}#" for name in identity.sources]
        return where
    where["source"] += sorted(each for each in identity.usable_rights if each.partition("#")[0] in identity.sources)
    return where | {"readers": identity.principals}


class Projection:
    """Any process may apply the queue: each entry only says which document to copy from the catalog again."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.terms = Terms(catalog.keys)
        self._open: dict[str, Index] = {}
        self._opening = threading.Lock()
        self._last_found: str | None = None

    def index(self, row: IndexRow) -> Index:
        """The index that a catalog row describes."""
        with self._opening:
            if row.id not in self._open:
                self._open[row.id] = open_index(self._catalog, row.id, row.server)
            return self._open[row.id]

    def is_missing(self, db: sa.Connection) -> bool:
        """Whether there should be an index, and there is none."""
        row = indexes.active(db)
        return indexes.is_unbuilt(db) if row is None else not self.index(row).exists()

    def current(self, *, look_again: bool = True) -> ActiveIndex | None:
        """The active index, with whether it is behind; none before the first sync.

        One that is gone is replaced by an empty one, with everything queued. Without `look_again`, an index that was
        there once is taken to be there still, which saves a search one request.
        """
        while True:
            row = self._catalog.remembered(indexes.active)
            if row is None or (row.id == self._last_found and not look_again):
                return row
            if self.index(row).exists():
                self._last_found = row.id
                return row
            self._replace(row)

    def _replace(self, lost: IndexRow) -> None:
        name = indexes.new_id()
        with closing(open_index(self._catalog, name, lost.server)) as empty:
            empty.create(lost.dimensions)
            with self._catalog.write() as db:
                replaced = indexes.replace_lost(db, lost, name)
            if not replaced:
                empty.drop()

    def catch_up(self, row: IndexRow, up_to: int | None = None) -> None:
        """Apply the queue, or its entries up to a number."""
        index = self.index(row)
        mine = (index_queue.c.index == row.id) & (sa.true() if up_to is None else index_queue.c.number <= up_to)
        waiting = count(self._catalog, index_queue, mine)
        with progress.task("Indexing", waiting) if waiting > _DOCUMENTS_AT_ONCE else progress.silent() as advance:
            while done := self._apply_some(row, index, mine):
                advance(done)

    def optimise(self, row: IndexRow) -> None:
        with self._catalog.lock(f"index {row.id}"):
            self.index(row).optimise()

    def _apply_some(self, row: IndexRow, index: Index, mine: sa.ColumnElement[bool]) -> int:
        with self._catalog.lock(f"index {row.id}"):
            with self._catalog.read() as db:
                queue = sa.select(index_queue).where(mine).order_by(index_queue.c.number)
                if not (entries := db.execute(queue.limit(_DOCUMENTS_AT_ONCE)).all()):
                    return 0
                changed = {entry.document for entry in entries if not entry.tags_only}
                written = self._copy(db, row, index, list(changed))
                self._retag(db, index, [entry.document for entry in entries if entry.document not in changed])
            with self._catalog.write() as db:
                db.execute(sa.delete(index_queue).where(index_queue.c.number.in_([each.number for each in entries])))
                counted = sa.update(index_table).where(index_table.c.id == row.id)
                db.execute(counted.values(later_points=index_table.c.later_points + written))
        return len(entries)

    def _copy(self, db: sa.Connection, row: IndexRow, index: Index, ids: list[str]) -> int:
        written = 0
        for points in self.points(db, row, ids) if ids else ():
            index.replace({"document": [] if written else ids}, points)
            written += len(points)
        if ids and not written:
            index.replace({"document": ids}, [])
        return written

    def points(self, db: sa.Connection, index: IndexRow, ids: Sequence[str]) -> Iterator[list[Point]]:
        """What the index should hold for some documents, in groups."""
        import numpy as np

        vector = sa.select(vectors.c.vector).where(vectors.c.key == chunks.c.vector, vectors.c.model == index.model)
        texts = (chunks.c.content, chunks.c.heading, chunks.c.context, chunks.c.text, documents.c.name)
        query = served_chunks(index, *texts, vector.scalar_subquery().label("vector")).where(documents.c.id.in_(ids))
        for group in in_groups((row for row in db.execute(query) if row.vector), _POINTS_AT_ONCE):
            shown = [searchable(row.heading, row.context, row.text) for row in group]
            originals = vault.originals(self._catalog.keys, db, zip((row.content for row in group), shown, strict=True))
            yield [
                Point(
                    row.id + row.key,
                    np.frombuffer(row.vector, dtype=np.float32),
                    self.terms.of_passage(f"{_file_words(row.name)}\n{text}", originals[row.content]),
                    tags_of(ServedChunk._make(row[: len(ServedChunk._fields)])),
                )
                for row, text in zip(group, shown, strict=True)
            ]

    def _retag(self, db: sa.Connection, index: Index, ids: Sequence[str]) -> None:
        alike = defaultdict(list)
        for row in db.execute(sa.select(documents).where(documents.c.id.in_(ids))):
            alike[row.source, row.rights, row.readers, row.owner].append(row.id)
        for access, members in alike.items():
            index.retag({"document": members}, _access_tags(*access))

    def drop(self, row: IndexRow) -> None:
        """Remove an index that no longer serves: first its points, then the record that would let us retry."""
        with self._opening:
            index = self._open.pop(row.id, None) or open_index(self._catalog, row.id, row.server)
        index.drop()
        index.close()
        with self._catalog.write() as db:
            db.execute(sa.delete(index_table).where(index_table.c.id == row.id))

    def drop_unknown(self) -> None:
        """Remove the embedded indexes that the catalog has no record of, which a killed restore leaves."""
        present = embedded_names(self._catalog)
        known = sa.union(sa.select(index_table.c.id), sa.select(memory_indexes.c.name))
        for name in present.difference(self._catalog.execute(known).scalars()):
            open_index(self._catalog, name, None).drop()

    def close(self) -> None:
        with self._opening:
            while self._open:
                self._open.popitem()[1].close()


def _file_words(name: str) -> str:
    return name.rpartition("/")[2].rsplit(".", 1)[0]
