"""Telling near duplicates by MinHash."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from retrieval.terms import words

#: The share of word pairs that two near duplicates have in common.
NEAR = 0.7
_HASHES, _BAND = 128, 4


def sketch(text: str) -> bytes:
    terms = words(text)
    pairs = {zlib.crc32(f"{first} {second}".encode()) for first, second in zip(terms, [*terms[1:], ""], strict=False)}
    if not pairs:
        return b""
    # Derived by a fixed checksum, not a random generator, because sketches are stored.
    seeds = [zlib.crc32(b"low%d" % each) | zlib.crc32(b"high%d" % each**2) << 32 | 1 for each in range(_HASHES)]
    values = np.fromiter(pairs, np.uint64) + np.uint64(1)
    parts = np.array_split(values, len(values) // 4096 + 1)
    least = np.min([np.multiply.outer(part, np.array(seeds, np.uint64)).min(axis=0) for part in parts], axis=0)
    return bytes((least >> np.uint64(24)).astype("<u2").tobytes())


def likeness(left: bytes, right: bytes) -> float:
    return float(np.mean(np.frombuffer(left, "<u2") == np.frombuffer(right, "<u2"))) if left and right else 0.0


def near_groups(sketches: Sequence[bytes]) -> list[list[int]]:
    """Groups of positions. Each sketch is compared only with earlier group leaders that share a band with it."""
    leaders: dict[tuple[int, bytes], int] = {}
    groups: dict[int, list[int]] = defaultdict(list)
    for position in _sharing_a_band(sketches):
        each = sketches[position]
        bands = [(start, each[start : start + 2 * _BAND]) for start in range(0, len(each), 2 * _BAND)]
        rivals = sorted({leaders[band] for band in bands if band in leaders})
        leader = next((rival for rival in rivals if likeness(each, sketches[rival]) >= NEAR), position)
        groups[leader].append(position)
        if leader == position:
            leaders.update(dict.fromkeys(bands, position))
    return [group for group in groups.values() if len(group) > 1]


def _sharing_a_band(sketches: Sequence[bytes]) -> list[int]:
    """Most documents are like no other, and are told so here at a fraction of the cost."""
    positions = np.array([position for position, each in enumerate(sketches) if each], int)
    shares = np.zeros(len(positions), bool)
    for band in np.frombuffer(b"".join(sketches), "<u8").reshape(len(positions), _HASHES // _BAND).T:
        _, which, counts = np.unique(band, return_inverse=True, return_counts=True)
        shares |= counts[which] > 1
    return [int(position) for position in positions[shares]]


def near_pairs(few: Sequence[bytes], many: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    """The positions of each two sketches, one from either list, that are near duplicates."""
    having: dict[tuple[int, int], list[int]] = defaultdict(list)
    for position, each in enumerate(few):
        for band in enumerate(np.frombuffer(each, "<u8").tolist()):
            having[band].append(position)
    positions = [position for position, each in enumerate(many) if each]
    bands = np.frombuffer(b"".join(many), "<u8").reshape(len(positions), _HASHES // _BAND)
    for row in np.flatnonzero(np.isin(bands, np.array([value for _, value in having], "<u8")).any(axis=1)):
        rivals = {position for band in enumerate(bands[row].tolist()) for position in having.get(band, ())}
        yield from ((rival, positions[row]) for rival in rivals if likeness(few[rival], many[positions[row]]) >= NEAR)
