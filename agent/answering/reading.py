"""Choosing the excerpts that the reranker reads, which is most of the work of an answer."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from agent.answering.excerpts import Excerpt
from retrieval.wording.bridge import Wording
from retrieval.wording.specifics import Specifics

_BYTES_TO_READ, _FIRST = 10_000, 4
# An excerpt's promise: the share of the question that it mentions, plus so much of its passage's score and cosine.
_SCORE_WEIGHT, _COSINE_WEIGHT = 0.5, 4.0
# How far below the highest promise reading goes on, and how much less for each logit of the best among the first.
_REACH, _REACH_PER_LOGIT = 0.8, 0.2
_LEAST_REACH = 0.1  # special cases can fill the first places and answer well, with the general rule just behind them


def having(specifics: Specifics, found: Sequence[Excerpt]) -> Sequence[Excerpt]:
    """A row must have them itself. Prose may say "she" or "it" of what its passage names."""

    def qualifies(excerpt: Excerpt) -> bool:
        passage, has_rows = excerpt.passage, any(line.kind == "row" for line in excerpt.lines)
        text = f"{passage.document}\n{excerpt.titled}\n{'' if has_rows else passage.text}"
        return specifics.are_in(passage.restored(text), passage.people(text))

    if not specifics:
        return found
    kept = [each for each in found if qualifies(each)]
    rows = [set(each.lines) for each in kept if each.is_row]
    return [each for each in kept if not any(row < set(each.lines) for row in rows)]


def mentioned(wording: Wording, excerpt: Excerpt) -> float:
    return wording.share_in(excerpt.passage.restored(excerpt.titled))


def read(
    found: Sequence[Excerpt], wording: Wording, scores: Callable[[Sequence[str]], list[float]]
) -> list[tuple[Excerpt, float]]:
    """Excerpts with their logits. The better the most promising ones answer, the fewer others are read."""
    if not (ranked := _affordable(found, wording)):
        return []
    logits = scores([each.titled for each, _ in ranked[:_FIRST]])
    least = ranked[0][1] - max(_REACH - _REACH_PER_LOGIT * max(logits), _LEAST_REACH)
    logits += scores([each.titled for each, promise in ranked[_FIRST:] if promise >= least])
    return [(each, logit) for (each, _), logit in zip(ranked, logits, strict=False)]


def _affordable(found: Sequence[Excerpt], wording: Wording) -> list[tuple[Excerpt, float]]:
    """Each text once, with its promise, the highest first."""
    unique: dict[tuple[str, str], Excerpt] = {}
    for each in found:
        unique.setdefault((each.passage.document_id, each.titled), each)
    ranked = sorted(((each, _promise(wording, each)) for each in unique.values()), key=lambda pair: -pair[1])
    sizes = accumulate(len(each.titled.encode()) for each, _ in ranked)
    return [pair for pair, size in zip(ranked, sizes, strict=True) if size <= _BYTES_TO_READ]


def _promise(wording: Wording, excerpt: Excerpt) -> float:
    passage = excerpt.passage
    return mentioned(wording, excerpt) + _SCORE_WEIGHT * passage.score + _COSINE_WEIGHT * passage.cosine
