"""Comparing a passage's statements with those of the other documents. The keyword index names the few worth reading."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from agent.conflicts import candidates, judging
from agent.conflicts.claims import Claim, claims
from catalog.access.identity import Identity
from catalog.keys import Keys
from catalog.schema.base import now
from catalog.store import Catalog
from ragtrail.common.text.scrubbed import derived
from ragtrail.results.governance.conflicts import Difference
from retrieval.passages import Passage
from retrieval.search import Searcher
from retrieval.validity import file_title

_NEIGHBOURS, _OWN_NEIGHBOURS = 10, 4  # passages for each statement: in all documents, and in a given one
_PLAIN = 6.0  # a promise


class Located(NamedTuple):
    passage: Passage
    claim: Claim


class Pair(NamedTuple):
    own: Located
    other: Located
    promise: float

    @property
    def difference(self) -> Difference:
        one, other = self.own.claim, self.other.claim
        return "figure" if one.figures_against(other) else "opposite" if one.denies != other.denies else "other"

    def statements(self, keys: Keys) -> list[tuple[str, str]]:
        """Each side's document, and its statement's key."""
        return [(passage.document_id, claim.statement.key(keys)) for passage, claim in (self.own, self.other)]


class Comparer:
    """Sees what one identity may read. It keeps what it has read, so use it for one job."""

    def __init__(self, catalog: Catalog, searcher: Searcher, identity: Identity) -> None:
        self._catalog, self._searcher, self._identity = catalog, searcher, identity
        self._read: dict[str, list[Located]] = {}

    def conflicts(self, passage: Passage, partners: Mapping[str, Collection[str]] | None = None) -> list[Pair]:
        """`partners` has, by a statement's key, the documents in which it had a conflict before."""
        return self.confirmed(self.candidates(passage, partners))

    def confirmed(self, pairs: Iterable[Pair]) -> list[Pair]:
        models = self._catalog.settings.models
        found = [each for each in pairs if judging.is_conflict(models, each.own.claim, each.other.claim, each.promise)]
        validities = self._searcher.validities(side.passage for each in found for side in each[:2])
        ended = {document for document, each in validities.items() if each.has_ended(now().date())}
        return [each for each in found if ended.isdisjoint(side.passage.document_id for side in each[:2])]

    def candidates(self, passage: Passage, partners: Mapping[str, Collection[str]] | None = None) -> Iterator[Pair]:
        for own in _located(passage):
            yield from self._pairs(own)
            for former in partners.get(own.claim.statement.key(self._catalog.keys), ()) if partners else ():
                yield from self._pairs(own, [former])

    def plain_clashes(self, passage: Passage) -> list[Pair]:
        """The few candidates that are worded most alike, the plainest first. Only figures clash so plainly."""
        pairs = (pair for own in _located(passage) if own.claim.figures for pair in self._pairs(own))
        return sorted((each for each in pairs if each.promise >= _PLAIN), key=lambda each: -each.promise)

    def _pairs(self, own: Located, documents: Collection[str] = ()) -> list[Pair]:
        near = self._near(own, documents)
        others = [some for some in near if some and some[0].passage.document_id != own.passage.document_id]
        found = candidates.of(own.claim, ([each.claim for each in some] for some in others))
        return [Pair(own, Located(others[each.rank][0].passage, each.claim), each.promise) for each in found]

    def _near(self, located: Located, documents: Collection[str]) -> list[list[Located]]:
        """The statements of each passage that shares many of its words, the closest first."""
        limit = _OWN_NEIGHBOURS * len(documents) or _NEIGHBOURS
        points = self._searcher.matching(
            self._identity, derived(located.claim.matter, located.passage.text), limit, documents
        )
        if unread := [each for each in points if each not in self._read]:
            loaded = self._searcher.whole(self._identity, points=unread)
            self._read |= {each: _located(loaded[each]) if each in loaded else [] for each in unread}
        return [self._read[each] for each in points]


def _located(passage: Passage) -> list[Located]:
    found = claims(passage.text, passage.start, file_title(passage), passage.heading)
    return [Located(passage, each) for each in found]
