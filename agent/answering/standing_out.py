"""How far a passage stands out among a question's hits, by their cosines.

Only differences are used, since each embedder has its own usual cosine.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import exp, log
from statistics import fmean

from ragtrail.common.text.characters import is_chinese
from retrieval.passages import Passage

HITS = 20
_CLEARLY_BEHIND = 0.075  # the usual distance from the best hit to the others
_A_STEP = 0.02  # a hit that is so much further counts for 1/e as much
_DOUBT = 3  # a mean of few hits is taken as if so many more were at the mean of all


class Hits:
    def __init__(self, hits: Sequence[Passage]) -> None:
        """Hits are few where little may be read. The empty places count as clearly behind, lest nothing can lead."""
        self._hits, cosines = hits, [each.cosine for each in hits]
        self._usual = fmean([*cosines, *[max(cosines) - _CLEARLY_BEHIND] * (HITS - len(cosines))])
        self._weights: dict[str, float] = defaultdict(float)
        for each in hits:
            self._weights[each.document_id] += exp(each.cosine / _A_STEP)

    def lead(self, passage: Passage) -> float:
        return passage.cosine - self._usual

    def document_share(self, passage: Passage) -> float:
        """The logarithm of its document's share of the hits, of which the nearest count most."""
        return log(self._weights[passage.document_id] / sum(self._weights.values()))

    def language_lead(self, *, chinese: bool) -> float:
        """How much nearer the hits in one language are than all of them."""
        mean = fmean(each.cosine for each in self._hits)
        leads = [each.cosine - mean for each in self._hits if is_chinese(each.text) == chinese]
        return sum(leads) / (len(leads) + _DOUBT)
