"""Whether a question asks the same as a known one.

No embedder or reranker can tell: to them "sick leave" is as close to "annual leave" as "holiday" is. The matcher, a
model trained for this alone, can, but trusts a question's form where it does not know the words. So all three count.
"""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from agent.verified import weighing, words
from agent.verified.vectors import QuestionVectors
from agent.verified.weighing import Signals
from catalog.store import Catalog
from inference import models
from inference.entailment import Entailment, log_odds
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText, derived, joined, rewritten
from retrieval.model_text import embeddable
from retrieval.wording import bridge
from retrieval.wording.glossary import in_preferred_terms

#: How many of the nearest known questions to offer `Judge.best`.
CANDIDATES = 3
#: The least chances at which a verified answer is given, and two questions are one gap. See benchmarks/verified.py.
SERVES, GROUPS = 0.8, 0.5
#: Further questions are not worth loading the matcher. Each embedder has its own scale, so others have no such limit.
_LEAST_CLOSENESS = {"workplace-embedder-1": 0.62, "workplace-embedder-2": 0.62}
_CLOSE_BEHIND = 0.02  # in cosines: a rival that the embedder cannot rule out
_FITTED_TO = ("workplace-embedder-2", "workplace-reranker-5")
_BYTES_TO_EMBED = 240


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


class Judge:
    def __init__(self, catalog: Catalog, tenant: str, embedder: QuestionVectors) -> None:
        """`embedder` is the one that the cosines are from."""
        self._models, self._glossary = catalog.settings.models, catalog.settings.tenant(tenant).glossary
        self._embedder, self._least_closeness = embedder, _LEAST_CLOSENESS.get(embedder.name, -1.0)

    def best(self, asked: Wording, candidates: Sequence[Candidate], least: float) -> int | None:
        """The place of the likeliest candidate, if its chance reaches `least`."""
        if (place := in_same_words(asked, candidates)) is not None:
            return place
        fitted = weighing.weights()
        weights = fitted.with_answer if self._reads_answers(candidates) else fitted.matcher_alone
        chances = {place: weighing.chance(each, weights) for place, each in self.signals(asked, candidates).items()}
        return max((place for place in chances if chances[place] >= least), key=chances.__getitem__, default=None)

    def signals(self, asked: Wording, candidates: Sequence[Candidate]) -> dict[int, Signals]:
        """By the place of each candidate that is worth judging."""
        question, reads_answers = self._read(asked.text), self._reads_answers(candidates)
        cosines = self._closeness(question, candidates) if reads_answers else [each.cosine for each in candidates]
        possible = {place: cosine for place, cosine in enumerate(cosines) if not _rule_out(asked, candidates[place])}
        least = max(self._least_closeness, max(possible.values(), default=0.0) - _CLOSE_BEHIND)
        return {
            place: Signals(
                self._sameness(question, candidates[place]),
                self._irrelevance(question, candidates[place]) if reads_answers else 0.0,
                cosine,
            )
            for place, cosine in possible.items()
            if cosine >= least
        }

    def _reads_answers(self, candidates: Sequence[Candidate]) -> bool:
        """Other models have other scales than those that the weights were fitted to."""
        return (self._embedder.name, self._models.reranker) == _FITTED_TO and any(each.answer for each in candidates)

    def _closeness(self, question: ScrubbedText, candidates: Sequence[Candidate]) -> list[float]:
        """The thesaurus and the answer bring words that link two questions which share none."""
        texts = (rewritten(self._answered(each), _beginning) for each in candidates)
        asked, *known = self._embedder.of([derived(bridge.guess(question), question), *texts])
        return [(each.cosine + float(asked @ vector)) / 2 for each, vector in zip(candidates, known, strict=True)]

    def _sameness(self, question: str, candidate: Candidate) -> float:
        """The matcher errs differently in each order of the two."""
        pair = question, self._read(candidate.question.text)
        return fmean(log_odds(each.follows) for each in Entailment(self._models.matcher).infer([pair, pair[::-1]]))

    def _irrelevance(self, question: str, candidate: Candidate) -> float:
        (logit,) = models.reranker(self._models).scores(question, [self._answered(candidate)])
        return max(-logit, 0.0)

    def _answered(self, candidate: Candidate) -> ScrubbedText:
        return self._read(joined("\n", (candidate.question.text, candidate.answer)))

    def _read(self, text: ScrubbedText) -> ScrubbedText:
        return derived(in_preferred_terms(embeddable(text), self._glossary), text)


def in_same_words(asked: Wording, candidates: Sequence[Candidate]) -> int | None:
    """The place of the first candidate that needs no judging."""
    typed = _plain(asked.text)
    return next((place for place, each in enumerate(candidates) if _plain(each.question.text) == typed), None)


def _beginning(text: str) -> str:
    """A long answer would drown its question."""
    return text.encode()[:_BYTES_TO_EMBED].decode(errors="ignore")


def _plain(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _rule_out(asked: Wording, candidate: Candidate) -> bool:
    """Another person, another amount or the opposite case is never the same question, whatever the matcher says."""
    known, amounts = candidate.question, words.amounts(asked.text)
    return (
        not words.values_are_in(asked.values, asked.text, candidate.whole, known.values)
        or not words.values_are_in(known.values, known.text, asked.text, asked.values)
        or bool(amounts and words.amounts(known.text) and amounts != words.amounts(known.text))
        or bool(words.in_digits(asked.text) - words.amounts(candidate.whole))
        or words.are_opposed(asked.text, known.text)
    )
