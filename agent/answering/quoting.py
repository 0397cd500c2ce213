"""Answering without a language model: the likeliest excerpts, quoted, or word that none is likely enough."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from agent.answering import differences
from agent.answering.draft import Draft
from agent.answering.excerpts import LONGEST_QUOTE, list_title, run_together
from agent.answering.phrases import say
from agent.answering.ranking import Candidate, Evidence
from agent.answering.steps import Steps
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText, joined, phrase
from retrieval.lines import Line
from retrieval.passages import Passage, for_display

#: The least confidence of an answer. At any less, it is more likely wrong than right.
SURE = 0.5
_RIVAL = 0.1  # an excerpt with this share of the best one's chance is worth reading too
_MOST_EXCERPTS = 3


class Quote(NamedTuple):
    text: ScrubbedText
    citations: list[Passage]
    quotations: list[ScrubbedText]
    confidence: float


def quote(evidence: Evidence, steps: Steps) -> Draft:
    with steps.step("quote") as step:
        text, citations, quotations, confidence = best_quote(evidence.candidates)
        step["confidence"] = confidence
        if confidence < SURE:
            return Draft("refused", say("unsure", evidence.question), (), evidence.passages, confidence)
        draft = Draft("answered", text, citations, evidence.passages, confidence, quotations=quotations)
        return differences.noted(draft, evidence)


def best_quote(candidates: Sequence[Candidate]) -> Quote:
    """The best excerpt, and its close rivals while there is room. One that holds it is no rival, but agrees."""
    lines: list[Line] = []
    for each in candidates[:_MOST_EXCERPTS]:
        more = list(dict.fromkeys([*lines, *each.excerpt.lines]))
        is_rival = each.chance >= _RIVAL * candidates[0].chance and not set(lines) < set(each.excerpt.lines)
        if not lines or (is_rival and len(for_display(*_written(more)[:2])) <= LONGEST_QUOTE):
            lines = more
    agreeing = (
        each for each in candidates if set(each.excerpt.lines) <= set(lines) or set(lines) < set(each.excerpt.lines)
    )
    return Quote(*_written(lines), round(sum(each.chance for each in agreeing), 3))


def _written(lines: Sequence[Line]) -> tuple[ScrubbedText, list[Passage], list[ScrubbedText]]:
    """The best excerpt's document comes first, and each document is read from its top."""
    documents = [line.passage.document_id for line in lines]
    ordered = sorted(lines, key=lambda line: (documents.index(line.passage.document_id), line))
    groups = [list(group) for _, group in groupby(ordered, key=lambda line: line.passage.place)]
    quotations = [
        phrase("{}{}", _title(group, before), run_together(group)) for before, group in pairwise([[], *groups])
    ]
    parts = (phrase("{} [{}]", each, number) for number, each in enumerate(quotations, 1))
    return joined("\n\n", parts), [group[0].passage for group in groups], quotations


def _title(group: Sequence[Line], before: Sequence[Line]) -> ScrubbedText:
    """A list that goes on from the quotation before it needs none."""
    passage = group[0].passage
    sections = {(each.passage.document_id, each.passage.heading) for each in before}
    is_bare = group[0].kind == "item" and (passage.document_id, passage.heading) not in sections
    return list_title(passage) if is_bare else EMPTY
