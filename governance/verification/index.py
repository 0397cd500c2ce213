"""Comparing the index with the catalog. Changes that are still queued are no problem."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import sqlalchemy as sa

from catalog import rows
from catalog.database import count, in_groups
from catalog.documents import indexes
from catalog.documents.indexes import ActiveIndex
from catalog.schema.knowledge import Vector, documents, index_queue, vectors
from catalog.store import Catalog
from ragtrail.common import progress
from ragtrail.common.errors import UnavailableError
from retrieval.index import Index, Point, Tags, Where, point_ids
from retrieval.projection import Projection, ServedChunk, of_source, served_chunks, tags_of

_PROBES, _CANDIDATES, _DOCUMENTS_AT_ONCE = 50, 100, 100


def index_problems(
    catalog: Catalog, projection: Projection, source: str | None = None, *, with_vectors: bool = False
) -> list[str]:
    """In counts alone. Comparing the vectors too takes about as long as a rebuild."""
    try:
        with progress.task("Checking the index"), catalog.lock("rebuild"):
            with catalog.read() as db:
                row, is_missing = indexes.active(db), projection.is_missing(db)
            if is_missing:
                return ["The index is missing."]
            if row is None:
                return []
            projection.catch_up(row)
            if problems := _worded(_point_faults(catalog, projection.index(row), row, source)):
                return problems
            return _vector_problems(catalog, projection, row) if with_vectors else []
    except UnavailableError as error:
        return [str(error)]


def _worded(faults: Counter[str]) -> list[str]:
    return [f"The index has {total:,} {fault} point{'s' * (total > 1)}." for fault, total in sorted(faults.items())]


def _queued(row: ActiveIndex) -> sa.Select[str]:
    return sa.select(index_queue.c.document).where(index_queue.c.index == row.id)


def _point_faults(catalog: Catalog, index: Index, row: ActiveIndex, source: str | None) -> Counter[str]:
    faults: Counter[str] = Counter()
    with catalog.lock(f"index {row.id}"):  # so that a sync can only add to the queue while we compare
        expected, queued = _expected(catalog, row, source)
        for point, tags in index.scan(of_source(source) if source else None):
            wanted = expected.pop(point, None)
            if point_ids.document(point) not in queued:
                faults.update(["surplus"] if wanted is None else ["wrongly tagged"] if wanted != tags else [])
    return faults + Counter("missing" for point in expected if point_ids.document(point) not in queued)


def _expected(catalog: Catalog, index: ActiveIndex, source: str | None) -> tuple[dict[str, Tags], set[str]]:
    query, tags = served_chunks(index), dict[str, Tags]()
    with catalog.read() as db:
        queued = set(db.scalars(_queued(index)))
        chunks = rows.stream(db, ServedChunk, query if source is None else query.where(documents.c.source == source))
        return {row.id + row.key: tags.get(row.id) or tags.setdefault(row.id, tags_of(row)) for row in chunks}, queued


def _vector_problems(catalog: Catalog, projection: Projection, row: ActiveIndex) -> list[str]:
    """Every vector is compared. A search reads other files, made from the vectors, so a sample is also searched for."""
    index, faults, found = projection.index(row), Counter[str](), list[bool]()
    with catalog.read() as db:
        ids = db.scalars(sa.select(documents.c.id).where(indexes.SERVED)).all()
        step = count(db, served_chunks(row).subquery()) // _PROBES + 1
    seen = 0
    for group in in_groups(ids, _DOCUMENTS_AT_ONCE):
        with catalog.lock(f"index {row.id}"):
            wanted = _settled_points(catalog, projection, row, group)
            stored = {point.id: point for point in index.points({"document": group})}
            faults.update("damaged" for point in wanted if not _is_alike(point, stored.get(point.id)))
            found += [_is_found(index, point, len(wanted)) for point in wanted[-seen % step :: step]]
        seen += len(wanted)
    # A server's graph is approximate, so a sound one may miss a point now and then.
    if not faults and 10 * found.count(False) > len(found):
        return [f"A search of the index misses {found.count(False)} of the {len(found)} points that were tried."]
    return _worded(faults)


def _settled_points(catalog: Catalog, projection: Projection, row: ActiveIndex, ids: Sequence[str]) -> list[Point]:
    with catalog.read() as db:
        settled = set(ids) - set(db.scalars(_queued(row).where(index_queue.c.document.in_(ids))))
        return [point for points in projection.points(db, row, list(settled)) for point in points]


def _is_alike(wanted: Point, stored: Point | None) -> bool:
    return (
        stored is not None
        and np.array_equal(wanted.dense, stored.dense)
        and wanted.keywords.keys() == stored.keywords.keys()
        and np.allclose([stored.keywords[term] for term in wanted.keywords], list(wanted.keywords.values()))
    )


def _is_found(index: Index, point: Point, most: int) -> bool:
    """By meaning, a near copy may take its place."""
    nearest = index.nearest(point.dense, _having(point, "tenant", "source", "readers"), _CANDIDATES)
    by_keywords = index.match(point.keywords, _having(point, "document"), most)
    return max(nearest.values(), default=0) > 0.98 and (point.id in by_keywords or not point.keywords)


def _having(point: Point, *names: str) -> Where:
    tags = {name: point.tags[name] for name in names}
    return {name: tag if isinstance(tag, list) else [str(tag)] for name, tag in tags.items() if tag}


def damaged_vectors(db: sa.Connection) -> Iterator[Vector]:
    """The catalog's own, from which a repair would copy. Every sound one has length 1."""
    for row in rows.stream(db, Vector, sa.select(vectors).execution_options(yield_per=2000)):
        if len(row.vector) % 4 or not abs(np.linalg.norm(np.frombuffer(row.vector, np.float32)) - 1) < 0.01:
            yield row
