"""Whether two statements contradict each other, as a model that was trained for this reads them."""

import math
import re
from functools import lru_cache

from agent.conflicts.claims import Claim, normalised
from catalog.settings.models import Models
from inference import models
from inference.entailment import Entailment, log_odds
from retrieval.model_text import embeddable
from retrieval.validity import undated

# These were chosen on benchmarks/data/conflicts/tuning.txt.
_WEIGHT_OF_PROMISE, _WEIGHT_OF_RELEVANCE, _THRESHOLD = 0.5, 0.25, 5.4
_WORTH_JUDGING = 2.75  # a pair's promise and relevance together
_SAME_MATTER = 4.0  # the reranker's logit; above it, statements are ever more likely to say the same too
_USUAL_BYTES = 120  # of a statement; a longer one has more room for a condition that reconciles the two
_PAIRS_KEPT = 5000  # a pair of two new documents comes up twice
_LONGEST_HEADING, _LONGEST_LEAD = 60, 100  # in characters
_LEANS = re.compile(r"(?:this|these|it|they|such|but|however)\b|但|此|其[他它中]|(?:[^,]{0,8},)?该")


def is_conflict(settings: Models, one: Claim, other: Claim, promise: float) -> bool:
    """The less alike they are, the surer the judge must be. It is slow, so it reads only the likelier pairs."""
    short, long = sorted((one, other), key=_length)
    relevance, room = _relevance(settings, short, long), math.log(len(long.text.encode()) / _USUAL_BYTES)
    if promise + relevance <= _WORTH_JUDGING + room:
        return False
    needed = _THRESHOLD + room - _WEIGHT_OF_PROMISE * promise - _WEIGHT_OF_RELEVANCE * relevance
    return _contradiction(settings.judge, *reading(one, other)) > needed


def _relevance(settings: Models, short: Claim, long: Claim) -> float:
    if short.terms == long.terms:
        return _SAME_MATTER
    context = f"{embeddable(long.headings)}\n{embeddable(long.statement.lead)} {long.text}"
    (logit,) = models.reranker(settings).scores(" ".join(short.matter.split()), [context])
    return min(logit, _SAME_MATTER)


@lru_cache(maxsize=_PAIRS_KEPT)
def _contradiction(judge: str, premise: str, statement: str) -> float:
    """In log-odds. One pair at a time takes one core, and leaves the others to those who ask."""
    (judged,) = Entailment(judge).infer([(premise, statement)])
    return log_odds(judged.contradicts)


def reading(one: Claim, other: Claim) -> tuple[str, str]:
    """What the judge reads, in training too. The longer statement is the premise."""
    one, other = sorted((one, other), key=_length, reverse=True)
    return _in_context(one, other), _in_context(other, one)


def _length(claim: Claim) -> tuple[int, str, str]:
    """Ties are broken, so that the order of a pair does not matter."""
    return len(claim.text), claim.text, claim.headings


def _in_context(claim: Claim, other: Claim) -> str:
    document, *sections = normalised(claim.headings).split(" > ")
    path = [undated(document), *sections]  # two editions are about the same matter
    title = " > ".join(each[:_LONGEST_HEADING] for each in dict.fromkeys((path[0], path[-1])))
    text, lead = _marked(claim, other), normalised(claim.statement.lead)
    if claim.statement.is_row:
        text = "; ".join(map(": ".join, zip(lead.split(" | "), text.split(" | "), strict=False)))
    elif lead.endswith((":", ";")) or _LEANS.match(claim.folded):
        text = f"{lead[:_LONGEST_LEAD]} {text}"
    return " ".join(f"{title} | {text}".split())


def _marked(claim: Claim, other: Claim) -> str:
    """A model is poor at telling whether two weeks are 14 days, so the figures that differ stand between stars."""
    text = claim.text
    for each in sorted(claim.figures_against(other), key=lambda each: -each.start):
        text = f"{text[: each.start]} * {text[each.start : each.end]} * {text[each.end :]}"
    return text
