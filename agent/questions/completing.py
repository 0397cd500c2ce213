"""Completing a follow-up without a language model. The reranker chooses among the ways to do it."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import filterfalse

from agent.answering.draft import Draft
from agent.answering.excerpts import Excerpt, excerpts
from agent.answering.ranking import Evidence
from agent.conversation import follow_ups
from agent.questions.task import Task
from privacy import vault
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.scrubbed import ScrubbedText, derived

_SUBSTITUTIONS, _HITS, _JUDGES = 4, 8, 3  # these bound the reranker's work
# In its logits. A question that is only extended keeps the old subject, which may then win the search.
_RELEVANT, _EXTENSION_PENALTY = 0.0, 2.0
_LEAST_LEFT = 0.25  # a passing mention of the subject must not become a sure answer for want of rivals


def completed(task: Task) -> str:
    """The question as typed, with its subject if it is a follow-up."""
    question = task.question.typed
    if not task.turns or not follow_ups.leans_on_earlier(question):
        return question
    return _current(task, question) if follow_ups.new_subject(question) else with_earlier_subject(task)


def with_earlier_subject(task: Task) -> str:
    return follow_ups.with_subject(task.question.typed, _current(task))


def _current(task: Task, *latest: str) -> str:
    """The last question that stood alone, with the last subject and the last year that were named since."""
    anchor, since = _anchor(task)
    named = list(filter(None, map(follow_ups.new_subject, reversed([*since, *latest]))))
    subject = next(filterfalse(follow_ups.is_year, named), None)
    whole = _with_new_subject(task, subject, anchor) if subject else anchor
    year = next(filter(follow_ups.is_year, named), None)
    return follow_ups.in_year(year, whole) if year else whole


def focused(task: Task, evidence: Evidence) -> Evidence:
    """Where some excerpts name a follow-up's new subject, the others are out of the running."""
    if not task.turns or not (subject := follow_ups.new_subject(task.question.typed)) or follow_ups.is_year(subject):
        return evidence
    anchor = _anchor(task)[0]
    if not (kept := [each for each in evidence.candidates if _names(each.excerpt, subject, anchor)]):
        return evidence
    left = 1 - sum(each.chance for each in evidence.candidates if each not in kept)
    return replace(evidence, candidates=[each._replace(chance=each.chance / max(left, _LEAST_LEFT)) for each in kept])


def is_to_the_point(task: Task, evidence: Evidence, draft: Draft) -> bool:
    """A borrowed subject finds the earlier answer again, even if the documents say nothing on the follow-up."""
    if draft.status != "answered":
        return False
    subject = follow_ups.new_subject(task.question.typed)
    if subject and follow_ups.is_year(subject):  # the edition of that year need not name it
        return True
    own = follow_ups.own_words(subject or task.question.typed) - follow_ups.own_words(_anchor(task)[0])
    if 2 * len(own & _words_of(draft)) >= len(own):
        return True
    best = evidence.candidates[0]
    is_repeated = any(best.excerpt.passage.place in turn.places for turn in task.turns)
    return best.signals.relevance > _RELEVANT and not (subject and is_repeated)


def may_need_subject(task: Task, draft: Draft) -> bool:
    """Whether a very short question is no subject by itself, as "Sick leave?" is where a heading says so."""
    if not task.turns or not follow_ups.may_lack_subject(task.question.typed):
        return False
    own = follow_ups.own_words(task.question.typed)
    return not (own and own <= follow_ups.own_words(" ".join(each.heading for each in draft.citations)))


def joins_subjects(task: Task, draft: Draft) -> bool:
    """Whether an answer has all that the question asks, and comes from where the last answer did."""
    last = {place.document for place in task.turns[-1].places}
    stays = not last or any(each.document_id in last for each in draft.citations)
    return draft.status == "answered" and stays and follow_ups.own_words(task.question.typed) <= _words_of(draft)


def _words_of(draft: Draft) -> set[str]:
    return follow_ups.own_words(" ".join(each.restored(f"{each.heading} {draft.text}") for each in draft.citations))


def _anchor(task: Task) -> tuple[ScrubbedText, Sequence[str]]:
    """The last question that stood alone, and the follow-ups since."""
    earlier = [turn.question for turn in task.turns]
    alone = [number for number, each in enumerate(earlier) if not follow_ups.leans_on_earlier(each)]
    anchor, *since = earlier[max(alone, default=0) :]
    return anchor, since


def _with_new_subject(task: Task, subject: str, anchor: ScrubbedText) -> str:
    """The subject most likely replaces words that resemble it."""
    by_run = follow_ups.substitutions(subject, anchor)
    likeness = task.searcher.similarities(task.scope, subject, [derived(run, anchor) for run in by_run])
    likeliest = [by_run[run] for run in nlargest(_SUBSTITUTIONS, by_run, key=likeness.__getitem__)]
    wordings = (*likeliest, follow_ups.extended(subject, anchor))
    ways = [vault.restore(each, task.typed)[:LONGEST_QUESTION] for each in wordings]
    if not (judges := _on_subject(task, subject, anchor, ways[0])):
        return ways[0]
    passages, texts = [each.passage for each in judges], [each.titled for each in judges]
    scores = [max(task.searcher.reranking(task.scope, way, passages).scores(texts)) for way in ways]
    scores[-1] -= _EXTENSION_PENALTY
    return ways[scores.index(max(scores))]


def _on_subject(task: Task, subject: str, anchor: str, guess: str) -> list[Excerpt]:
    """Only these may judge: the text that answered before would favour a wording that keeps its subject."""
    found = (each for hit in task.searcher.search(task.scope, subject, _HITS, [guess]) for each in excerpts(hit))
    having = (each for each in found if _names(each, subject, anchor))
    return [each for each in having if each.is_row or all(line.kind != "row" for line in each.lines)][:_JUDGES]


def _names(excerpt: Excerpt, subject: str, anchor: str) -> bool:
    new = follow_ups.own_words(subject) - follow_ups.own_words(anchor)
    return new <= follow_ups.own_words(excerpt.passage.restored(excerpt.titled))
