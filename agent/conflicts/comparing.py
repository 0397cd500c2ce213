"""Comparing a passage's statements with those of the other documents. The keyword index names the few worth reading."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from agent.conflicts import candidates, judging
from agent.conflicts.candidates import Candidate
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


class Located(NamedTuple):
    passage: Passage
    claim: Claim


class Pair(NamedTuple):
    own: Located
    other: Located
    candidate: Candidate

    @property
    def difference(self) -> Difference:
        return self.candidate.clash.difference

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
        settings = self._catalog.settings.models
        pairs = self.candidates(passage, partners)
        found = [each for each in pairs if judging.score(judging.signals(settings, each.candidate)) > 0]
        validities = self._searcher.validities(side.passage for each in found for side in each[:2])
        ended = {document for document, each in validities.items() if each.has_ended(now().date())}
        return [each for each in found if ended.isdisjoint(side.passage.document_id for side in each[:2])]

    def candidates(self, passage: Passage, partners: Mapping[str, Collection[str]] | None = None) -> Iterator[Pair]:
        for own in _located(passage):
            near = self._near(own)
            if partners and (former := partners.get(own.claim.statement.key(self._catalog.keys))):
                near |= self._near(own, former)
            others = (
                each for some in near.values() for each in some if each.passage.document_id != passage.document_id
            )
            found = [
                Pair(own, each, candidate) for each in others if (candidate := candidates.of(own.claim, each.claim))
            ]
            if not candidates.is_form(each.candidate for each in found):
                yield from (each for each in found if self._is_closest(each))

    def _is_closest(self, pair: Pair) -> bool:
        for side, partner in (pair[:2], pair[1::-1]):
            near = self._near(partner, [side.passage.document_id])
            rivals = [each.claim for some in (*near.values(), _located(side.passage)) for each in some]
            if candidates.is_outdone(side.claim, partner.claim, pair.candidate.clash, rivals):
                return False
        return True

    def _near(self, located: Located, documents: Collection[str] = ()) -> dict[str, list[Located]]:
        """The statements of the passages that share most of its words, by point."""
        limit = _OWN_NEIGHBOURS * len(documents) or _NEIGHBOURS
        points = self._searcher.matching(
            self._identity, derived(located.claim.matter, located.passage.text), limit, documents
        )
        if unread := [each for each in points if each not in self._read]:
            loaded = self._searcher.whole(self._identity, points=unread)
            self._read |= {each: _located(loaded[each]) if each in loaded else [] for each in unread}
        return {each: self._read[each] for each in points}


def _located(passage: Passage) -> list[Located]:
    found = claims(passage.text, passage.start, file_title(passage), passage.heading)
    return [Located(passage, each) for each in found]
