"""A point's id is its document's id followed by its chunk's key, so a hit needs no payload to be ranked and loaded."""

from collections.abc import Sequence

from catalog.keys import Keys

_HALF = 16


def chunk_key(keys: Keys, parts: Sequence[str], *, chinese: bool) -> str:
    """The first digit gives the language; the rest is a keyed hash of the chunk."""
    return str(int(chinese)) + keys.digest("chunk", *parts, size=_HALF // 2)[1:]


def document(point: str) -> str:
    return point[:_HALF]


def chunk(point: str) -> str:
    return point[_HALF:]


def is_chinese(point: str) -> bool:
    return point[_HALF] == "1"
