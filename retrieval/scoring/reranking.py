"""Scoring passages and sentences against a question with the cross-encoder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from catalog.settings.models import Models
from inference.models import reranker
from retrieval.model_text import StandIns, searchable
from retrieval.passages import Passage
from retrieval.scoring.recent import Recent

# The first score is between 0 and 1. Alone, the reranker loses on texts unlike those it was trained on.
_FIRST_SCORE_WEIGHT = 4.0
_STRIDE, _CONVINCING = 10, -1.0
#: How many hits to offer `Reranking.best`.
DEEPEST = 40


class Reranking:
    """Scores texts from some passages, for one question. Over several wordings of it, the mean counts."""

    def __init__(
        self, models: Models, wordings: Sequence[str], passages: Sequence[Passage], recent: Recent[float], tenant: str
    ) -> None:
        self._models, self._recent = models, recent
        self._scope = tenant, repr(models.reranker)  # an endpoint's settings cannot be hashed
        originals = {name: value for each in passages for name, value in each.originals.items()}
        self._stand_ins = StandIns(originals, "\n".join(wordings))
        self._wordings = [self._stand_ins.in_question(each) for each in wordings]

    def scores(self, texts: Sequence[str]) -> list[float]:
        model, read = reranker(self._models), [self._stand_ins.in_passage(text) for text in texts]
        scored = (self._recent.of((self._scope, each), read, partial(model.scores, each)) for each in self._wordings)
        return [fmean(logits) for logits in zip(*scored, strict=True)]

    def rank(self, passages: Sequence[Passage]) -> list[tuple[Passage, float]]:
        """The passages, best first by a blend of both scores, each with the reranker's own logit."""
        logits = self.scores([searchable(each.heading, each.context, each.text) for each in passages])
        blended = [
            (replace(passage, score=_squash(logit + _FIRST_SCORE_WEIGHT * (passage.score - 1))), logit)
            for passage, logit in zip(passages, logits, strict=True)
        ]
        return sorted(blended, key=lambda pair: -pair[0].score)

    def best(self, passages: Sequence[Passage], limit: int) -> list[Passage]:
        """Rank `limit` passages or more, and go on down the list only while none of them convinces."""
        depth = max(limit, _STRIDE)
        ranked = self.rank(passages[:depth])
        while depth < len(passages) and max(logit for _, logit in ranked) < _CONVINCING:
            ranked += self.rank(passages[depth : depth + _STRIDE])
            depth += _STRIDE
        return sorted((passage for passage, _ in ranked), key=lambda passage: -passage.score)[:limit]


def _squash(score: float) -> float:
    return float(1 / (1 + np.exp(-score / 4)))
