"""The index on Qdrant Edge: Qdrant's own engine, in this process."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast
from uuid import UUID

import qdrant_edge as edge

from ragtrail.common import space
from ragtrail.common.errors import RagtrailError, UnavailableError
from retrieval.index import base
from retrieval.index.base import DENSE, KEYWORDS, Point, Scores, Tags, Where, as_filter
from retrieval.index.handover import Handover
from retrieval.index.term_counts import NO_POINTS, CountsFile, TermCounts
from retrieval.terms import Sparse

if TYPE_CHECKING:
    from numpy import ndarray

_LARGE = 5000
_NEARLY_ALL = 0.9
# Bytes of disk. The engine writes everything to its log first, and tags to their indexes too.
_ROOM_TO_OPEN, _ROOM_FOR_TAGS, _ROOM_FOR_A_NUMBER = 200_000, 1000, 12
# The engine reads some of its sparse files whole, which on a tmpfs takes their full size.
_READ_WHOLE = ("segments/*/payload_index/**/*", "segments/*/vector_storage-dense/**/*")
_HOLES_OF_A_NEW_INDEX, _HOLES_OF_OPTIMISING = 10_000_000, 100_000_000


class EdgeIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._term_file = CountsFile(folder)  # only a large index has one
        self._terms = TermCounts(self._term_file, "")
        self._handover = Handover(folder, self._load, self._term_file)
        self._counts: dict[tuple[str, tuple[str, ...]], int] = {}  # true until the shard is written or let go

    def _load(self) -> edge.EdgeShard:
        self._counts.clear()
        holes = space.holes_in(path for pattern in _READ_WHOLE for path in self._folder.glob(pattern) if path.is_file())
        self._require_room(_ROOM_TO_OPEN, holes)
        return edge.EdgeShard.load(str(self._folder))

    @contextmanager
    def _shard(self) -> Iterator[edge.EdgeShard]:
        try:
            with self._handover.held() as shard:
                yield shard
        except (KeyboardInterrupt, SystemExit, GeneratorExit, RagtrailError):
            raise
        except BaseException as error:  # a panic in the engine is no Exception
            cause = str(error).partition("\n")[0][:200]
            hint = "if that recurs, run `ragtrail verify --repair`"
            raise UnavailableError(f"The index failed ({cause}); {hint}.") from None

    def _require_room(self, size: int, holes: int = 0) -> None:
        disk = self._folder.parent
        space.require(disk, size + (holes if holes and space.reading_fills_holes(disk) else 0))

    def exists(self) -> bool:
        return any(self._folder.glob("*"))

    def create(self, dimensions: int) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        self._require_room(space.RESERVE, _HOLES_OF_A_NEW_INDEX)
        draft = self._folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        # No graph: at the sizes that one machine serves, scanning int8 vectors is quick, and misses nothing.
        dense = edge.EdgeVectorParams(
            dimensions,
            edge.Distance.Dot,
            quantization_config=edge.ScalarQuantizationConfig(edge.ScalarType.Int8),
            hnsw_config=edge.HnswIndexConfig(m=0, ef_construct=16, full_scan_threshold=10_000, payload_m=0),
        )
        config = edge.EdgeConfig(
            vectors={DENSE: dense},
            sparse_vectors={KEYWORDS: edge.EdgeSparseVectorParams(modifier=edge.Modifier.Idf, on_disk=True)},
            max_search_threads=1,  # the caller's own: a pool's threads take longer to wake than most searches do
        )
        shard = edge.EdgeShard.create(str(draft), config)
        for tag in base.FILTERED_TAGS:
            shard.update(edge.UpdateOperation.create_field_index(tag, edge.PayloadSchemaType.Keyword))
        shard.flush()
        shard.close()
        draft.rename(self._folder)

    def replace(self, where: Where, points: Sequence[Point]) -> None:
        converted = [
            edge.Point(UUID(each.id), {DENSE: each.dense.tolist(), KEYWORDS: _sparse(each.keywords)}, dict(each.tags))
            for each in points
        ]
        numbers = sum(len(each.dense) + 2 * len(each.keywords) for each in points)
        with self._shard() as shard:
            self._require_room(space.RESERVE + len(points) * _ROOM_FOR_TAGS + numbers * _ROOM_FOR_A_NUMBER)
            with self._changing(shard, where, (each.id for each in points)):
                shard.update(edge.UpdateOperation.delete_points_by_filter(as_filter(edge, where)))
                shard.update(edge.UpdateOperation.upsert_points(converted))
                shard.flush()

    def retag(self, where: Where, tags: Tags) -> None:
        with self._shard() as shard:
            count = shard.count(edge.CountRequest(filter=as_filter(edge, where)))
            self._require_room(space.RESERVE + count * _ROOM_FOR_TAGS)
            with self._changing(shard, where):
                shard.update(edge.UpdateOperation.set_payload_by_filter(as_filter(edge, where), dict(tags)))
                shard.flush()

    def _changing(self, shard: edge.EdgeShard, where: Where, added: Iterable[str] = ()) -> AbstractContextManager[None]:
        self._counts.clear()
        if not self._term_file.path.exists():
            return nullcontext()
        return self._terms.changing([*dict(self.scan(where)), *added], partial(_with_keywords, shard))

    def nearest(self, dense: "ndarray", where: Where, limit: int) -> Scores:
        with self._shard() as shard:
            return self._nearest(shard, edge.Query.Nearest(dense.tolist(), DENSE), where, limit)

    def _nearest(self, shard: edge.EdgeShard, query: edge.Query, where: Where, limit: int) -> Scores:
        allowed, total = self._filter(shard, where), self._count(shard)
        if allowed and total >= _LARGE and min(self._shares(shard, where)) >= _NEARLY_ALL:
            # Testing every point takes as long as comparing it, so the filter is tried on a shortlist first.
            rough = edge.SearchParams(quantization=edge.QuantizationSearchParams(rescore=False))
            shortlist = {hit.id for hit in shard.search(edge.SearchRequest(query, 2 * limit, params=rough))}
            among, exact = edge.Filter(must=[edge.HasIdCondition(shortlist), allowed]), edge.SearchParams(exact=True)
            found = shard.search(edge.SearchRequest(query, 2 * limit, filter=among, params=exact))
            if len(found) >= 1.5 * limit:  # the rest makes up for the rough scores
                return _scores(islice(found, limit))
        rescored = edge.SearchParams(quantization=edge.QuantizationSearchParams(rescore=True))
        return _scores(shard.search(edge.SearchRequest(query, limit, filter=allowed, params=rescored)))

    def match(self, keywords: Sparse, where: Where, limit: int) -> Scores:
        with self._shard() as shard:
            allowed = self._filter(shard, where)
            if self._term_file.path.exists() and (weighted := self._terms.weighted(keywords, where)) is not None:
                return _matching(shard, weighted, allowed, as_filter(edge, NO_POINTS), limit) if weighted else {}
            # The engine's statistics take a pass over the matching points, which is wasted if none has any term.
            if not shard.search(edge.SearchRequest(edge.Query.Nearest(_sparse(keywords), KEYWORDS), 1, filter=allowed)):
                return {}
            # Even an empty filter keeps deleted points out of them.
            return _matching(shard, keywords, allowed, allowed or edge.Filter(must=[]), limit)

    def _filter(self, shard: edge.EdgeShard, where: Where) -> edge.Filter | None:
        """The cheapest filter that selects the same points: testing it can cost more than the search."""
        conditions = []
        for (key, values), share in zip(where.items(), self._shares(shard, where), strict=True):
            if share < 1:
                present = self._present(shard, key, values)
                condition: edge.FieldCondition | edge.Filter = _having(key, present)
                if len(present) > 1 and share > 1 / 4:
                    # Doubly negated, it is tested point by point, which beats merging long lists of points.
                    condition = edge.Filter(must_not=[edge.Filter(must_not=[condition])])
                conditions.append(condition)
        return edge.Filter(must=[*conditions]) if conditions else None

    def _shares(self, shard: edge.EdgeShard, where: Where) -> Iterator[float]:
        """For each field, the share of all points that match it."""
        for key, values in where.items():
            yield self._count(shard, key, self._present(shard, key, values)) / max(self._count(shard), 1)

    def _present(self, shard: edge.EdgeShard, key: str, values: Iterable[str]) -> tuple[str, ...]:
        return tuple(value for value in values if self._count(shard, key, (value,)))

    def _count(self, shard: edge.EdgeShard, key: str = "", values: tuple[str, ...] = ()) -> int:
        if (key, values) not in self._counts:
            having = edge.Filter(must=[_having(key, values)]) if key else None
            self._counts[key, values] = shard.count(edge.CountRequest(exact=True, filter=having))
        return self._counts[key, values]

    def scan(self, where: Where | None = None) -> Iterator[tuple[str, Tags]]:
        found = self._scroll(as_filter(edge, where) if where else None, with_vectors=False)
        return ((base.point_id(each), each.payload or {}) for each in found)

    def points(self, where: Where) -> Iterator[Point]:
        return map(base.as_point, self._scroll(as_filter(edge, where), with_vectors=True))

    def _scroll(self, only: edge.Filter | None, *, with_vectors: bool | list[str]) -> Iterator[edge.Record]:
        offset = None
        while True:
            request = edge.ScrollRequest(offset, 2000, only, with_payload=True, with_vector=with_vectors)
            with self._shard() as shard:
                found, offset = shard.scroll(request)
            yield from found
            if offset is None:
                return

    def optimise(self) -> None:
        with self._shard() as shard:
            if self._count(shard) >= _LARGE:
                self._require_room(space.RESERVE + space.taken_by(self._folder), _HOLES_OF_OPTIMISING)  # for a copy
                shard.optimize()
                shard.flush()
                if not self._term_file.path.exists():
                    self._term_file.create()
                if not self._terms.are_kept():
                    self._terms.start(map(base.as_point, self._scroll(None, with_vectors=[KEYWORDS])))

    def drop(self) -> None:
        with self._handover.closed():
            for folder in (self._folder, self._folder.with_suffix(".draft")):
                if folder.exists():
                    shutil.rmtree(folder)

    def close(self) -> None:
        self._handover.release()


def _having(key: str, values: tuple[str, ...]) -> edge.FieldCondition:
    return edge.FieldCondition(key, edge.MatchValue(*values) if len(values) == 1 else edge.MatchAny(list(values)))


def _with_keywords(shard: edge.EdgeShard, ids: Collection[str]) -> Iterator[Point]:
    return map(base.as_point, shard.retrieve([UUID(each) for each in ids], with_payload=True, with_vector=[KEYWORDS]))


def _matching(
    shard: edge.EdgeShard, keywords: Sparse, allowed: edge.Filter | None, counted: edge.Filter, limit: int
) -> Scores:
    query, statistics = edge.Query.Nearest(_sparse(keywords), KEYWORDS), edge.SearchParams(idf=edge.IdfParams(counted))
    return _scores(shard.search(edge.SearchRequest(query, limit, filter=allowed, params=statistics)))


def _scores(hits: Iterable[edge.ScoredPoint]) -> Scores:
    return {cast(UUID, hit.id).hex: hit.score for hit in hits}


def _sparse(keywords: Sparse) -> edge.SparseVector:
    return edge.SparseVector(list(keywords), list(keywords.values()))
