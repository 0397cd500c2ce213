"""One score for each point, from its scores by meaning and by keywords."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from retrieval.index import Scores, point_ids
from retrieval.passages import Passage
from retrieval.terms import Sparse

#: The least number of points to ask the index for, in each way.
CANDIDATES = 100
_KEYWORD_SHARE, _KEYWORD_SHARE_ACROSS_LANGUAGES, _KEYWORD_SHARE_OF_A_LOOKUP = 0.5, 0.15, 0.85


class Query(NamedTuple):
    """One wording, as the keyword index takes it."""

    keywords: Sparse
    exact: float  # the best keyword score that its names, values and identifiers reach by themselves
    is_chinese: bool


class Fusion:
    """A point's means over a question's wordings, each of which has its scores by meaning and by keywords."""

    def __init__(self, queries: Sequence[Query], by_meaning: Sequence[Scores], by_keywords: Sequence[Scores]) -> None:
        self._cosines = [(each, min(each.values(), default=0)) for each in by_meaning]
        self._scores: Scores = defaultdict(float)
        for query, meaning, keywords in zip(queries, by_meaning, by_keywords, strict=True):
            for point, score in _fuse(meaning, keywords, query.exact, chinese=query.is_chinese).items():
                self._scores[point] += score / len(queries)

    def best_first(self) -> list[str]:
        return sorted(sorted(self._scores), key=self._scores.__getitem__, reverse=True)

    def scored(self, point: str, passage: Passage) -> Passage:
        """A wording that did not find the point by meaning gives it its lowest cosine."""
        cosine = fmean([each.get(point, lowest) for each, lowest in self._cosines])
        return replace(passage, score=self._scores[point], cosine=cosine)


def _fuse(by_meaning: Scores, by_keywords: Scores, exact: float, *, chinese: bool) -> Scores:
    """Mix the two scores, each by what it can know.

    Keywords can hardly match a passage in the other language. Vectors know nothing of names and numbers, so the more of
    the best keyword score is `exact`, the more the keywords count.
    """
    # With few matches, all the others score zero; so even the weakest match is no worst case.
    meaning, keywords = (
        _scaled(by_meaning),
        _scaled(by_keywords | {"": 0} if len(by_keywords) < CANDIDATES else by_keywords),
    )
    lookup = min(exact / max(by_keywords.values()), 1) if exact and by_keywords else 0
    fused = {}
    for point in meaning.keys() | by_keywords.keys():
        share = _KEYWORD_SHARE if point_ids.is_chinese(point) == chinese else _KEYWORD_SHARE_ACROSS_LANGUAGES
        share += (_KEYWORD_SHARE_OF_A_LOOKUP - share) * lookup
        fused[point] = (1 - share) * meaning.get(point, 0) + share * keywords.get(point, 0)
    return fused


def _scaled(scores: Scores) -> Scores:
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)
    return {point: (score - low) / (high - low) if high > low else 1 for point, score in scores.items()}
