"""What ragtrail asks of Qdrant."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from uuid import UUID

from retrieval.terms import Sparse

if TYPE_CHECKING:
    from numpy import ndarray

#: Points that have, for every field, one of the values given.
Where = Mapping[str, Sequence[str]]
Tags = Mapping[str, str | int | Sequence[str]]
Scores = dict[str, float]

DENSE, KEYWORDS = "dense", "keywords"
FILTERED_TAGS = ("tenant", "source", "readers", "document")


class Point(NamedTuple):
    id: str  # 32 hexadecimal digits
    dense: "ndarray"
    keywords: Sparse
    tags: Tags


class Index(Protocol):
    """One named set of points. Safe to use from several threads and processes at once."""

    def exists(self) -> bool: ...

    def create(self, dimensions: int) -> None: ...

    def replace(self, where: Where, points: Sequence[Point]) -> None:
        """Remove the matching points and add these. The change is durable on return."""

    def retag(self, where: Where, tags: Tags) -> None: ...

    def nearest(self, dense: "ndarray", where: Where, limit: int) -> Scores:
        """The best points by meaning."""

    def match(self, keywords: Sparse, where: Where, limit: int) -> Scores:
        """The best points by keywords, whose statistics count only the matching points."""

    def scan(self, where: Where | None = None) -> Iterator[tuple[str, Tags]]: ...

    def points(self, where: Where) -> Iterator[Point]:
        """The matching points with their vectors, as stored."""

    def optimise(self) -> None:
        """Prepare the index for search, while nobody writes it. An embedded one blocks the whole process meanwhile."""

    def drop(self) -> None: ...

    def close(self) -> None: ...


def as_filter(library: Any, where: Where) -> Any:
    """Qdrant Edge and qdrant-client spell filters alike."""
    return library.Filter(
        must=[library.FieldCondition(key=key, match=library.MatchAny(any=list(each))) for key, each in where.items()]
    )


def point_id(found: Any) -> str:
    given = found.id  # Edge builds a new UUID at each access
    return given.hex if isinstance(given, UUID) else str(given).replace("-", "")


def as_point(found: Any) -> Point:
    import numpy as np

    dense, sparse = found.vector.get(DENSE, []), found.vector.get(KEYWORDS)
    keywords = dict(zip(sparse.indices, sparse.values, strict=True)) if sparse else {}
    return Point(point_id(found), np.array(dense, np.float32), keywords, found.payload or {})
