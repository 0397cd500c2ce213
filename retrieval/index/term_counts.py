"""How many points hold each keyword term, for each audience: the points that have the same access tags.

Left to itself, the engine passes over all the points that an asker may read, at every search. Adding up the counts of
their audiences gives the same statistics, and takes no longer in a larger index.
"""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from secrets import randbits
from typing import NamedTuple, Protocol

import sqlalchemy as sa

from catalog import rows
from catalog.database import in_groups, insert
from catalog.schema import metadata
from catalog.schema.knowledge import Audience, TermTally, audiences, term_counts, term_tallies
from retrieval.index.base import Point, Tags, Where
from retrieval.terms import Sparse

#: Gives the points with these ids, with their keywords and tags.
Reader = Callable[[Collection[str]], Iterable[Point]]

NO_POINTS: Where = {"document": [""]}

_ACCESS_TAGS = ("tenant", "source", "readers")
_WHOLE_INDEX = 0  # counted as one more audience, for those who may read everything
_POINTS_AT_ONCE = 20_000
# The engine passes over this many points in the time of one look-up. With very many audiences, it is the quicker.
_POINTS_FOR_A_LOOK_UP, _FEW_LOOK_UPS, _MOST_AUDIENCES = 40, 1000, 10_000

_TALLY = sa.select(term_tallies).where(term_tallies.c.index == sa.bindparam("index"))
_SUMS = (
    sa.select(term_counts.c.term, sa.func.sum(term_counts.c.points))
    .where(term_counts.c.index == sa.bindparam("index"), term_counts.c.term.in_(sa.bindparam("terms")))
    .where(term_counts.c.audience.in_(sa.bindparam("audiences")))
    .group_by(term_counts.c.term)
)


class Store(Protocol):
    def read(self) -> AbstractContextManager[sa.Connection]: ...
    def write(self) -> AbstractContextManager[sa.Connection]: ...


class CountsFile:
    """The store of an embedded index, which has the catalog's tables. Use it only while holding the shard."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "terms.sqlite"
        self._engine = sa.create_engine(sa.URL.create("sqlite", database=str(self.path)))
        self.read, self.write = self._engine.connect, self._engine.begin

    def create(self) -> None:
        draft = self.path.with_suffix(".draft")
        engine = sa.create_engine(sa.URL.create("sqlite", database=str(draft)), poolclass=sa.NullPool)
        metadata.create_all(engine, [term_tallies, audiences, term_counts])
        draft.replace(self.path)

    def close(self) -> None:
        self._engine.dispose()


class _Corpus(NamedTuple):
    audiences: list[int]
    points: int


class TermCounts:
    """Those of one index. Only one writer may use them at a time."""

    def __init__(self, store: Store, index: str) -> None:
        self._store, self._index = store, index
        self._known: tuple[int, Callable[[str], _Corpus]] | None = None  # a revision, and each filter's corpus in it

    def weighted(self, keywords: Sparse, where: Where) -> Sparse | None:
        """The keywords that the matching points hold, each times its rarity among them. None if the engine must count.

        The engine is to take them with the statistics of `NO_POINTS`, which make every term equally rare.
        """
        if not keywords or set(where).difference(_ACCESS_TAGS):
            return None
        with self._store.read() as db:
            if (tally := self._tally(db)) is None or tally.uncounted:
                return None
            corpus = self._corpus(db, tally.revision, where)
            affordable = max(_FEW_LOOK_UPS, corpus.points // _POINTS_FOR_A_LOOK_UP) // len(keywords)
            if len(corpus.audiences) > min(affordable, _MOST_AUDIENCES):
                return None
            sums = db.execute(_SUMS, {"index": self._index, "audiences": corpus.audiences, "terms": [*keywords]})
            return {term: keywords[term] * _rarity(int(held), corpus.points) / _rarity(0, 0) for term, held in sums}

    def are_kept(self) -> bool:
        with self._store.read() as db:
            return self._tally(db) is not None

    def start(self, everything: Iterable[Point]) -> None:
        """Count a whole index. Until that is done, the engine goes on counting."""
        with self._store.write() as db:
            for table in (term_counts, audiences):
                db.execute(sa.delete(table).filter_by(index=self._index))
        for group in in_groups(everything, _POINTS_AT_ONCE):
            with self._store.write() as db:
                self._add(db, group, 1)
        with self._store.write() as db:
            insert(db, TermTally(self._index, randbits(62), []))

    @contextmanager
    def changing(self, touched: Iterable[str], read: Reader) -> Iterator[None]:
        """Write the `touched` points inside this block. If that is cut short, the next change counts what it left."""
        with self._store.read() as db:
            tally = self._tally(db)
        if tally is None:
            yield
            return
        uncounted = {*touched, *tally.uncounted}
        self._record(read(uncounted.difference(tally.uncounted)), -1, sorted(uncounted))
        yield
        self._record(read(uncounted), 1, [])

    def _record(self, points: Iterable[Point], sign: int, uncounted: list[str]) -> None:
        points = list(points)  # before the transaction, which holds other writers up
        change = sa.update(term_tallies).filter_by(index=self._index)
        with self._store.write() as db:
            if db.execute(change.values(revision=randbits(62), uncounted=uncounted)).rowcount:
                self._add(db, points, sign)

    def _add(self, db: sa.Connection, points: Iterable[Point], sign: int) -> None:
        members = defaultdict[str, list[Sparse]](list)
        for point in points:
            members[_access_tags(point.tags)].append(point.keywords)
        whole = Counter[int]()
        for tags, keywords in members.items():
            number = int.from_bytes(hashlib.sha256(tags.encode()).digest()[:7]) + 1
            _add_points(db, audiences, [Audience(self._index, number, tags, sign * len(keywords))._asdict()])
            self._add_terms(db, number, terms := Counter(term for each in keywords for term in each), sign)
            whole.update(terms)
        self._add_terms(db, _WHOLE_INDEX, whole, sign)
        db.execute(sa.delete(audiences).filter_by(index=self._index, points=0))

    def _add_terms(self, db: sa.Connection, audience: int, terms: Mapping[int, int], sign: int) -> None:
        own = {"index": self._index, "audience": audience}
        _add_points(db, term_counts, [{**own, "term": term, "points": sign * terms[term]} for term in sorted(terms)])
        for group in in_groups(terms) if sign < 0 else ():
            db.execute(sa.delete(term_counts).filter_by(**own, points=0).where(term_counts.c.term.in_(group)))

    def _tally(self, db: sa.Connection) -> TermTally | None:
        return rows.first(db, TermTally, _TALLY, {"index": self._index})

    def _corpus(self, db: sa.Connection, revision: int, where: Where) -> _Corpus:
        if (known := self._known) is None or known[0] != revision:
            every = [(row, json.loads(row.tags)) for row in rows.find(db, Audience, index=self._index)]
            known = self._known = revision, lru_cache(256)(partial(_matching, every))
        return known[1](json.dumps(where))


def _add_points(db: sa.Connection, table: sa.Table, more: Sequence[Mapping[str, object]]) -> None:
    if more:
        new = import_module(f"sqlalchemy.dialects.{db.dialect.name}").insert(table)
        summed = {"points": table.c.points + new.excluded.points}
        db.execute(new.on_conflict_do_update(index_elements=table.primary_key, set_=summed), more)


def _access_tags(tags: Tags) -> str:
    given = {name: tags.get(name, ()) for name in _ACCESS_TAGS}
    return json.dumps({name: [each] if isinstance(each, str | int) else sorted(each) for name, each in given.items()})


def _matching(every: Collection[tuple[Audience, Where]], where: str) -> _Corpus:
    wanted = {name: set(values) for name, values in json.loads(where).items()}
    found = [row for row, tags in every if not any(values.isdisjoint(tags[name]) for name, values in wanted.items())]
    numbers = [_WHOLE_INDEX] if len(found) == len(every) else [row.number for row in found]
    return _Corpus(numbers, sum(row.points for row in found))


def _rarity(holding: int, total: int) -> float:
    """Qdrant's inverse document frequency."""
    return math.log((total + 1) / (holding + 0.5))
