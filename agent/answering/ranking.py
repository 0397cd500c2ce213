"""Finding the excerpts that may answer a question, and weighing them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from agent.answering import confidence, editions, reading, weighing
from agent.answering.confidence import Signals
from agent.answering.excerpts import Excerpt, excerpts
from agent.answering.standing_out import HITS
from agent.answering.steps import Steps
from catalog.access.identity import Identity
from catalog.schema.base import now
from retrieval.passages import Passage
from retrieval.search import Searcher
from retrieval.wording import bridge
from retrieval.wording.bridge import Wording
from retrieval.wording.specifics import Specifics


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
        first, *others = wording.forms
        hits = searcher.search(identity, first, HITS, [*others, *also])
        step["hits"] = len(hits)
    with steps.step("rerank"):
        if hits and editions.names_year(wording.plain):
            timeless = editions.without_year(wording.plain, hits, searcher.validities(hits), now().date())
            wording = replace(wording, plain=timeless)
        nearby = searcher.neighbours(identity, hits)
        found = [each for hit in hits for each in excerpts(hit, [other for other in nearby if hit.adjoins(other)])]
        specifics = Specifics.of(question, people, (name for each in hits for name in each.people()))
        qualified = reading.having(specifics, found)
        if not (candidates := _candidates(weighing.weighed(searcher, identity, wording, also, hits, qualified))):
            return Evidence(question, hits, ())
        choice = _edition(searcher, identity, question, wording, candidates, qualified)
        return _evidence(question, hits, candidates, choice)


def _worded(searcher: Searcher, identity: Identity, question: str, also: Sequence[str]) -> Wording:
    may_reword = searcher.may_reword(identity, question)
    sample = searcher.search(identity, bridge.guess(question) if may_reword else question, bridge.SAMPLE, also)
    wording = bridge.bridged(question, sample, searcher.glossary(identity))
    return wording if may_reword else replace(wording, corrected=question, plain=question, expanded=question)


def _edition(
    searcher: Searcher,
    identity: Identity,
    question: str,
    wording: Wording,
    candidates: Sequence[Candidate],
    found: Sequence[Excerpt],
) -> editions.Choice:
    """Outdated editions may fill the field, so the one in force is also sought among the excerpts outside it."""
    field = [(each.excerpt, each.signals.relevance) for each in candidates]
    validities, today = searcher.validities(each.passage for each in found), now().date()
    best, weighed = field[0][0], {each.lines for each, _ in field}
    others = (each for each in found if each.passage.document_id != best.passage.document_id)
    outside = (each for each in others if each.lines not in weighed)
    if more := editions.possible(question, best, outside, validities, today):
        passages = [line.passage for each in more for line in each.lines]
        logits = searcher.reranking(identity, wording.plain, passages).scores([each.titled for each in more])
        field += sorted(zip(more, logits, strict=True), key=lambda pair: -pair[1])
    return editions.choose(question, field, validities, today)


def _evidence(
    question: str, hits: Sequence[Passage], candidates: Sequence[Candidate], choice: editions.Choice
) -> Evidence:
    """Of the best excerpt's editions only one stays in the field, and it takes over the others' chances."""
    chosen, earlier, later = choice
    passed_over = {each.passage.document_id for each in (*earlier, *later)}
    chance = sum(each.chance for each in candidates if each.excerpt in (chosen, *earlier, *later))
    signals = next((each for each in candidates if each.excerpt is chosen), candidates[0]).signals
    first = Candidate(chosen, signals, chance)
    rest = (each for each in candidates if each.excerpt is not chosen)
    candidates = [first, *(each for each in rest if each.excerpt.passage.document_id not in passed_over)]
    ranked = {each.place: each for each in (*(each.excerpt.passage for each in candidates), *hits)}
    older, newer = ([each.passage for each in others] for others in (earlier, later))
    return Evidence(question, list(ranked.values()), candidates, older, newer)


def _candidates(field: Sequence[tuple[Excerpt, Signals]]) -> list[Candidate]:
    chances = confidence.chances([signals for _, signals in field])
    candidates = (Candidate(*pair, chance) for pair, chance in zip(field, chances, strict=True))
    return sorted(candidates, key=lambda each: -each.chance)
