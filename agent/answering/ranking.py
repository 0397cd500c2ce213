"""Finding the excerpts that may answer a question, and weighing them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from agent.answering import confidence, editions
from agent.answering.confidence import Signals
from agent.answering.excerpts import Excerpt, excerpts
from agent.answering.steps import Steps
from catalog.access.identity import Identity
from catalog.schema.base import now
from privacy import vault
from ragtrail.common.text.characters import is_chinese
from retrieval.passages import Passage
from retrieval.search import Searcher
from retrieval.wording import bridge
from retrieval.wording.bridge import Wording
from retrieval.wording.specifics import Specifics, unnamed

# These bound the models' work: the excerpts of so many hits are read, up to so many bytes, and a few compared.
_HITS, _BYTES_TO_READ, _FINALISTS = 20, 12000, 12
_SEARCH_WEIGHT = 8.0  # in the reranker's logits, for choosing the finalists
_CLEARLY_BEHIND = 0.075  # in cosines: the usual distance from the best finalist to the others


class Candidate(NamedTuple):
    excerpt: Excerpt
    signals: Signals
    chance: float


@dataclass(frozen=True, slots=True)
class Evidence:
    """What was found for a question, best first."""

    question: str
    passages: Sequence[Passage]
    candidates: Sequence[Candidate]
    older: Sequence[Passage] = ()  # what earlier editions say in the place of the first
    newer: Sequence[Passage] = ()  # and later ones, which were not in force at the time asked about


def search(
    searcher: Searcher,
    identity: Identity,
    question: str,
    steps: Steps,
    *,
    also: Sequence[str] = (),
    people: Collection[str] = (),
) -> Evidence:
    """`question` is as typed: it goes only to the local models, and is not kept.

    `also` holds other wordings, which are searched together with it. `people` are names that it may hold.
    """
    with steps.step("search") as step:
        wording = _worded(searcher, identity, question, also)
        hits = searcher.search(identity, wording.expanded, _HITS, also)
        step["hits"] = len(hits)
    with steps.step("rerank"):
        nearby = searcher.neighbours(identity, hits)
        found = [each for hit in hits for each in excerpts(hit, [other for other in nearby if hit.adjoins(other)])]
        specifics = Specifics.of(question, people, (name for each in hits for name in _people(each)))
        field = _weighed(searcher, identity, wording, also, _affordable(_having(specifics, found), wording))
        return _evidence(searcher, question, hits, field)


def _worded(searcher: Searcher, identity: Identity, question: str, also: Sequence[str]) -> Wording:
    may_reword = searcher.may_reword(identity, question)
    sample = searcher.search(identity, bridge.guess(question) if may_reword else question, bridge.SAMPLE, also)
    wording = bridge.bridged(question, sample, searcher.glossary(identity))
    return wording if may_reword else replace(wording, corrected=question, expanded=question)


def _restored(passage: Passage, text: str) -> str:
    """For comparing with the question's words, which never leaves this process."""
    return vault.restore(text, passage.originals)


def _people(passage: Passage, within: str | None = None) -> list[str]:
    names = (name for name in passage.originals if name.startswith("<PERSON_"))
    return [passage.originals[name] for name in names if within is None or name in within]


def _having(specifics: Specifics, found: Sequence[Excerpt]) -> Sequence[Excerpt]:
    """A row must have them itself. Prose may say "she" or "it" of what its passage names."""

    def qualifies(excerpt: Excerpt) -> bool:
        passage, has_rows = excerpt.passage, any(line.kind == "row" for line in excerpt.lines)
        text = f"{passage.document}\n{excerpt.titled}\n{'' if has_rows else passage.text}"
        return specifics.are_in(_restored(passage, text), _people(passage, text))

    if not specifics:
        return found
    having = [each for each in found if qualifies(each)]
    rows = [set(each.lines) for each in having if each.is_row]
    return [each for each in having if not any(row < set(each.lines) for row in rows)]


def _affordable(found: Sequence[Excerpt], wording: Wording) -> list[Excerpt]:
    """Each text once, the most promising first."""
    unique: dict[tuple[str, str], Excerpt] = {}
    for each in found:
        unique.setdefault((each.passage.document_id, each.titled), each)
    ranked = sorted(unique.values(), key=lambda each: -each.passage.score - _mentioned(wording, each))
    sizes = accumulate(len(each.titled.encode()) for each in ranked)
    return [each for each, size in zip(ranked, sizes, strict=True) if size <= _BYTES_TO_READ]


def _mentioned(wording: Wording, excerpt: Excerpt) -> float:
    return wording.share_in(_restored(excerpt.passage, excerpt.titled))


def _unnamed(question: str, excerpt: Excerpt) -> float:
    passage = excerpt.passage
    return unnamed(question, _restored(passage, f"{passage.document}\n{excerpt.titled}\n{passage.text}"))


def _weighed(
    searcher: Searcher, identity: Identity, wording: Wording, also: Sequence[str], found: Sequence[Excerpt]
) -> list[tuple[Excerpt, Signals]]:
    """The finalists among the excerpts, with what each model makes of them."""
    if not found:
        return []
    passages = [line.passage for each in found for line in each.lines]
    logits = searcher.reranking(identity, wording.expanded, passages).scores([each.titled for each in found])
    ranked = sorted(zip(found, logits, strict=True), key=lambda pair: -pair[1] - _SEARCH_WEIGHT * pair[0].passage.score)
    finalists, logits = [each for each, _ in ranked[:_FINALISTS]], [logit for _, logit in ranked[:_FINALISTS]]
    texts = [each.titled for each in finalists]
    if also:  # they only compare the finalists: a guess at the answer must not make any of them seem relevant
        lags = _lags(searcher.reranking(identity, wording.expanded, passages, also).scores(texts))
        logits = [max(logits) + each for each in lags]
    cosines = searcher.similarities(
        identity, [wording.expanded, *also], [*texts, *(text for each in finalists for text in each.sentences)]
    )
    english = searcher.english_similarities(identity, [wording.expanded, *also], texts)
    columns = zip(
        logits,
        _leads([cosines[text] for text in texts]),
        [english[text] - fmean(english.values()) if text in english else 0 for text in texts],
        _lags([max(cosines[text] for text in each.sentences) for each in finalists]),
        [_mentioned(wording, each) for each in finalists],
        [_unnamed(wording.corrected, each) for each in finalists],
        [math.log1p(wording.weight)] * len(finalists),
        [is_chinese(each.text) != is_chinese(wording.corrected) for each in finalists],
        strict=True,
    )
    return [(each, Signals(*row)) for each, row in zip(finalists, columns, strict=True)]


def _lags(values: Sequence[float]) -> list[float]:
    return [each - max(values) for each in values]


def _leads(cosines: Sequence[float]) -> list[float]:
    """A field is short where little may be read. Its empty places count as clearly behind, lest nothing can lead."""
    field = [*cosines, *[max(cosines) - _CLEARLY_BEHIND] * (_FINALISTS - len(cosines))]
    return [each - fmean(field) for each in cosines]


def _evidence(
    searcher: Searcher, question: str, hits: Sequence[Passage], field: Sequence[tuple[Excerpt, Signals]]
) -> Evidence:
    """Of the best excerpt's editions only one stays in the field, and it takes over the others' chances."""
    if not (candidates := _candidates(field)):
        return Evidence(question, hits, ())
    validities = searcher.validities(each.excerpt.passage for each in candidates)
    relevances = [(each.excerpt, each.signals.relevance) for each in candidates]
    chosen, earlier, later = editions.choose(question, relevances, validities, now().date())
    passed_over = {each.passage.document_id for each in (*earlier, *later)}
    chance = sum(each.chance for each in candidates if each.excerpt in (chosen, *earlier, *later))
    first = next(each._replace(chance=chance) for each in candidates if each.excerpt is chosen)
    rest = (each for each in candidates if each.excerpt is not chosen)
    candidates = [first, *(each for each in rest if each.excerpt.passage.document_id not in passed_over)]
    ranked = {each.place: each for each in (*(each.excerpt.passage for each in candidates), *hits)}
    older, newer = ([each.passage for each in others] for others in (earlier, later))
    return Evidence(question, list(ranked.values()), candidates, older, newer)


def _candidates(field: Sequence[tuple[Excerpt, Signals]]) -> list[Candidate]:
    chances = confidence.chances([signals for _, signals in field])
    candidates = (Candidate(*pair, chance) for pair, chance in zip(field, chances, strict=True))
    return sorted(candidates, key=lambda each: -each.chance)
