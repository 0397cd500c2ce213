"""The index as a collection on a Qdrant server."""

import os
import re
import time
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from http import HTTPStatus
from itertools import chain
from typing import Any, TypeVar
from uuid import UUID

import numpy as np
from qdrant_client import QdrantClient, models
from qdrant_client.common.client_exceptions import ResourceExhaustedResponse
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from catalog.database import in_groups
from ragtrail.common.errors import UnavailableError
from retrieval.index import base
from retrieval.index.base import DENSE, KEYWORDS, Point, Scores, Tags, Where, as_filter
from retrieval.index.term_counts import NO_POINTS, TermCounts
from retrieval.terms import Sparse

T = TypeVar("T")

_PAUSES = (0.2, 1.0, 3.0)
_OLDEST = (1, 19)


def connect(url: str) -> QdrantClient:
    port = 443 if url.lower().startswith("https://") else 6333  # for a URL that names none
    key = os.environ.get("QDRANT_API_KEY")
    return QdrantClient(url=url, port=port, api_key=key, timeout=60, check_compatibility=False)


def _retried(request: Callable[[], T]) -> T:
    """Every request here can be repeated safely, so a passing fault is retried."""
    for pause in (*_PAUSES, None):
        try:
            return request()
        except (ResponseHandlingException, ResourceExhaustedResponse) as error:
            cause = type(getattr(error, "source", error)).__name__
        except UnexpectedResponse as error:
            cause = f"HTTP {error.status_code}"
            if (error.status_code or 500) < 500 and error.status_code != 429:
                break
        time.sleep(pause or 0)
    raise UnavailableError(f"The Qdrant server failed ({cause}); check storage.qdrant and QDRANT_API_KEY.")


class ServerIndex:
    def __init__(self, client: QdrantClient, collection: str, terms: TermCounts) -> None:
        self._client, self._collection, self._terms = client, collection, terms
        self._is_recent = False

    def _call(self, method: Callable[..., T], *arguments: Any, **options: Any) -> T:
        self._refuse_an_old_server()
        return _retried(partial(method, self._collection, *arguments, **options))

    def _refuse_an_old_server(self) -> None:
        """It would ignore `idf` without an error, and so score by documents that the asker may not read."""
        if self._is_recent:
            return
        version = tuple(map(int, re.findall(r"\d+", _retried(self._client.info).version)[:2]))
        if version < _OLDEST:
            found, oldest = (".".join(map(str, each)) for each in (version, _OLDEST))
            raise UnavailableError(
                f"The Qdrant server is version {found}, whose keyword scores mix tenants; upgrade to {oldest} or later."
            )
        self._is_recent = True

    def exists(self) -> bool:
        return self._call(self._client.collection_exists)

    def create(self, dimensions: int) -> None:
        self._call(self._create_collection, dimensions)
        for tag in base.FILTERED_TAGS:
            # Every search names a tenant, so each tenant gets a graph, and nothing else does.
            is_tenant = tag == "tenant"
            schema = models.KeywordIndexParams(
                type=models.KeywordIndexType.KEYWORD, is_tenant=is_tenant, enable_hnsw=is_tenant
            )
            with warnings.catch_warnings(action="ignore"):  # the client's local mode has no payload indexes
                self._call(self._client.create_payload_index, tag, field_schema=schema)

    def _create_collection(self, name: str, dimensions: int) -> None:
        try:
            self._client.create_collection(
                name,
                vectors_config={DENSE: models.VectorParams(size=dimensions, distance=models.Distance.DOT)},
                sparse_vectors_config={KEYWORDS: models.SparseVectorParams(modifier=models.Modifier.IDF)},
                hnsw_config=models.HnswConfigDiff(m=0, payload_m=16),
            )
        except UnexpectedResponse as error:
            if error.status_code != HTTPStatus.CONFLICT:  # an earlier try made it, and its answer was lost
                raise

    def replace(self, where: Where, points: Sequence[Point]) -> None:
        with self._changing(where, (each.id for each in points)):
            self._call(self._client.delete, models.FilterSelector(filter=as_filter(models, where)))
            for group in in_groups(points, 256):
                self._call(self._client.upsert, [_point(each) for each in group])

    def retag(self, where: Where, tags: Tags) -> None:
        with self._changing(where):
            self._call(self._client.set_payload, dict(tags), points=as_filter(models, where))

    def _changing(self, where: Where, added: Iterable[str] = ()) -> AbstractContextManager[None]:
        return self._terms.changing(chain((point for point, _ in self.scan(where)), added), self._with_keywords)

    def _with_keywords(self, ids: Collection[str]) -> Iterator[Point]:
        for group in in_groups((str(UUID(each)) for each in ids), 1000):
            yield from map(base.as_point, self._call(self._client.retrieve, group, with_vectors=[KEYWORDS]))

    def nearest(self, dense: np.ndarray, where: Where, limit: int) -> Scores:
        # A narrow reader list cuts the tenant's graph into pieces. ACORN steps over the points that it leaves out.
        params = models.SearchParams(acorn=models.AcornSearchParams(enable=True))
        return self._scores(dense.tolist(), DENSE, where, limit, params)

    def match(self, keywords: Sparse, where: Where, limit: int) -> Scores:
        weighted = self._terms.weighted(keywords, where)
        query, counted = (keywords, where) if weighted is None else (weighted, NO_POINTS)
        statistics = models.SearchParams(idf=models.IdfCorpusParams(corpus=as_filter(models, counted)))
        return self._scores(_sparse(query), KEYWORDS, where, limit, statistics)

    def _scores(
        self,
        query: list[float] | models.SparseVector,
        using: str,
        where: Where,
        limit: int,
        params: models.SearchParams,
    ) -> Scores:
        allowed = as_filter(models, where)
        request = models.QueryRequest(query=query, using=using, filter=allowed, limit=limit, params=params)
        (response,) = self._call(self._client.query_batch_points, [request])
        return {base.point_id(hit): hit.score for hit in response.points}

    def scan(self, where: Where | None = None) -> Iterator[tuple[str, Tags]]:
        found = self._scroll(limit=5000, scroll_filter=as_filter(models, where) if where else None)
        return ((base.point_id(each), each.payload or {}) for each in found)

    def points(self, where: Where) -> Iterator[Point]:
        return map(base.as_point, self._scroll(limit=500, scroll_filter=as_filter(models, where), with_vectors=True))

    def _scroll(self, **options: Any) -> Iterator[models.Record]:
        offset = None
        while True:
            found, offset = self._call(self._client.scroll, offset=offset, **options)
            yield from found
            if offset is None:
                return

    def optimise(self) -> None:
        """The server does the rest by itself."""
        if not self._terms.are_kept():
            self._terms.start(map(base.as_point, self._scroll(limit=1000, with_vectors=[KEYWORDS])))

    def drop(self) -> None:
        _retried(partial(self._client.delete_collection, self._collection))  # on an old server too

    def close(self) -> None:
        self._client.close()


def _point(point: Point) -> models.PointStruct:
    vectors: dict[str, Any] = {DENSE: point.dense.tolist(), KEYWORDS: _sparse(point.keywords)}
    return models.PointStruct(id=str(UUID(point.id)), vector=vectors, payload=dict(point.tags))


def _sparse(keywords: Sparse) -> models.SparseVector:
    return models.SparseVector(indices=list(keywords), values=list(keywords.values()))
