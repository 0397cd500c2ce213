"""Whether a question asks the same as a known one.

No embedder or reranker can tell: to them "sick leave" is as close to "annual leave" as "holiday" is. So they only
choose what is worth judging, and the entailment model, their scores and the words decide together.
benchmarks/verified.py fits every figure in matching.json.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent.verified import words
from catalog.store import Catalog
from inference import models
from inference.entailment import Entailment
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText
from retrieval.model_text import embeddable

FITTED = Path(__file__).with_suffix(".json")
#: How many of the nearest known questions to offer `Judge.best`.
CANDIDATES = 3
_CLOSE_BEHIND = 0.03  # in cosines: a rival that the embedder cannot rule out
_ALIKE = 0.8  # a lower cosine earns nothing, or being unrelated would count in favour
_MOST_NEW_TERMS, _FULLY_RELEVANT = 6, 5.0  # the second in the reranker's logits


class Wording(NamedTuple):
    text: ScrubbedText
    values: Mapping[str, str]  # what its pseudonyms stand for, as far as that is known


class Candidate(NamedTuple):
    question: Wording
    cosine: float  # with the new question
    answer: ScrubbedText = EMPTY

    @property
    def whole(self) -> str:
        return f"{self.question.text} {self.answer}".strip()


class Signals(NamedTuple):
    """Of the entailment model's chances, the logarithms."""

    likeness: float  # the cosine, where terms differ: it counts against, as shared words flatter the entailment model
    relevance: float  # the reranker's logit for the known question with its answer
    converse: float  # and for the new question, were it a text found for the known one
    new_terms: float  # and the lowest for a term that only the new question has
    implies: float  # the known question follows from the new one
    denies: float  # or is contradicted by it
    is_covered: float  # the new question follows from the known one with its answer
    adds_terms: float
    drops_terms: float
    asks_for_other: float  # as "who" and "when" do
    negation_differs: float
    bias: float = 1.0


class Fitted(NamedTuple):
    weights: dict[str, float]
    least_relevance: float  # below it, nothing is worth the entailment model's time
    serves: float  # the least score at which a verified answer is given
    groups: float  # and at which two questions are one gap


@cache
def fitted() -> Fitted:
    return Fitted(**json.loads(FITTED.read_text(encoding="utf-8")))


class Judge:
    def __init__(self, catalog: Catalog, tenant: str) -> None:
        self._models, self._glossary = catalog.settings.models, catalog.settings.tenant(tenant).glossary

    def best(self, asked: Wording, candidates: Sequence[Candidate], least: float) -> int | None:
        """The place of the candidate that scores best, if it reaches `least`. They come nearest first."""
        for place, each in enumerate(candidates):
            if _plain(each.question.text) == _plain(asked.text):
                return place
        weights = Signals(**fitted().weights)
        scores = {place: float(np.dot(each, weights)) for place, each in self.field(asked, candidates).items()}
        return max((place for place in scores if scores[place] >= least), key=scores.__getitem__, default=None)

    def field(self, asked: Wording, candidates: Sequence[Candidate]) -> dict[int, Signals]:
        """The signals of those that are worth judging, by their place."""
        near = [each for each in candidates if not _rule_out(asked, each)]
        rivals = [each for each in near if each.cosine >= near[0].cosine - _CLOSE_BEHIND]
        judged = ((candidates.index(each), self._signals(embeddable(asked.text), each)) for each in rivals)
        return {place: signals for place, signals in judged if signals}

    def _signals(self, asked: str, candidate: Candidate) -> Signals | None:
        known, whole = embeddable(candidate.question.text), embeddable(candidate.whole)
        reranker = models.reranker(self._models)
        if (relevance := reranker.scores(asked, [whole])[0]) < fitted().least_relevance:
            return None
        own, theirs, answered = (words.terms(text, self._glossary) for text in (asked, known, whole))
        added, dropped = words.missing(own, whole, answered), words.missing(theirs, asked, own)
        if (negation_differs := words.is_negated(asked) != words.is_negated(known)) and not (added or dropped):
            return None
        back, forth = Entailment(self._models.entailment).infer([(asked, known), (whole, asked)])
        return Signals(
            max(candidate.cosine, _ALIKE) if added or dropped else _ALIKE,
            relevance,
            reranker.scores(known, [asked])[0],
            min((reranker.scores(each, [whole])[0] for each in added[:_MOST_NEW_TERMS]), default=_FULLY_RELEVANT),
            _log(back.follows),
            _log(back.contradicts),
            _log(forth.follows),
            math.log1p(len(added)),
            math.log1p(len(dropped)),
            words.ask_for_other_things(asked, known),
            negation_differs,
        )


def _log(chance: float) -> float:
    return math.log(chance + 1e-6)


def _plain(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _rule_out(asked: Wording, candidate: Candidate) -> bool:
    """Another person, another amount or the opposite case is never the same question, whatever the models say."""
    known, amounts = candidate.question, words.amounts(asked.text)
    return (
        not words.values_are_in(asked.values, asked.text, candidate.whole, known.values)
        or not words.values_are_in(known.values, known.text, asked.text, asked.values)
        or bool(amounts and words.amounts(known.text) and amounts != words.amounts(known.text))
        or bool(words.in_digits(asked.text) - words.amounts(candidate.whole))
        or words.are_opposed(asked.text, known.text)
    )
