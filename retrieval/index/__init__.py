"""Qdrant, embedded or on a server, behind one small interface."""

from catalog.store import Catalog
from ragtrail.common.environment import expand
from retrieval.index.base import Index, Point, Scores, Tags, Where

__all__ = ["Index", "Point", "Scores", "Tags", "Where", "embedded_names", "open_index"]

_FOLDER = "index"


def open_index(catalog: Catalog, name: str, server: str | None) -> Index:
    """`server` is a `storage.qdrant` setting; without one, the index is a folder in the state folder."""
    if server:
        from retrieval.index.server import ServerIndex, connect
        from retrieval.index.term_counts import TermCounts

        return ServerIndex(connect(expand(server)), f"ragtrail_{catalog.id}_{name}", TermCounts(catalog, name))
    from retrieval.index.edge import EdgeIndex

    return EdgeIndex(catalog.state / _FOLDER / name)


def embedded_names(catalog: Catalog) -> set[str]:
    return {path.name for path in (catalog.state / _FOLDER).glob("*") if not path.suffix}
