"""Choosing among the editions of a document: the one in force, or the one that the question asks for."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, reduce
from typing import NamedTuple

from agent.answering.excerpts import Excerpt
from ragtrail.common.text import dates
from retrieval.likeness import NEAR
from retrieval.passages import Passage
from retrieval.terms import words
from retrieval.validity import Validity, file_title, undated

# In the reranker's logits: how far an edition may trail the best excerpt, and the score past which all are as good.
_CLOSE, _PLAINLY_RELEVANT = 4.0, 4.0
_YEAR = re.compile(r"(?:\b(?:in|for|of|during|the)\s+|(?=\d{4}\s*年)|^)(?<!\d)((?:19|20)\d\d)(?!\d)", re.IGNORECASE)
_LAST_YEAR = re.compile(
    r"\b(?:was|were|did)\b.*\blast year|last year['’]s \w+ \w+\W*$|去年.*(?:是|多少|几)", re.IGNORECASE
)
_NEXT_YEAR = re.compile(r"\bwill\b.*\bnext year|明年.*是", re.IGNORECASE)
_LATEST = re.compile(r"(?<!at the )\b(?:latest|newest|most recent)\b|最新|最近一", re.IGNORECASE)
_FORMER = re.compile(r"\b(?:was|were|did)\b.*\b(?:previous(?:ly)?|old|former|use to)\b|以前|原来|旧版", re.IGNORECASE)
_CHANGE = re.compile(
    r"\b(?:changes?|rises?|falls?|(?:is|are|be) (?:changed|raised|increased|reduced|lowered|shortened|extended))"
    r" (?:from .{1,40} )?to\b|(?:调整|改|提高|降低|缩短|延长)[为到至]"
)


class Period(NamedTuple):
    """The time that a question is about."""

    first: date
    last: date
    is_past: bool = False
    wants_former: bool = False

    @classmethod
    def of(cls, question: str, today: date) -> "Period":
        named = _YEAR.search(question)
        shift = bool(_NEXT_YEAR.search(question)) - bool(_LAST_YEAR.search(question))
        if (year := int(named[1]) if named else today.year + shift) != today.year:
            return cls(date(year, 1, 1), date(year, 12, 31), year < today.year)
        if _FORMER.search(question):
            return cls(date.min, today, is_past=True, wants_former=True)
        return cls(today, date.max if _LATEST.search(question) else today)

    def suits(self, validity: Validity) -> bool:
        has_begun = validity.dated is None or validity.dated <= self.last
        has_ended = validity.end is not None and validity.end < self.first
        return has_begun and not has_ended and not validity.is_draft and (self.is_past or not validity.is_withdrawn)


@dataclass(frozen=True)
class Edition:
    """An excerpt, as its document's word on the question."""

    excerpt: Excerpt
    relevance: float
    validity: Validity

    @cached_property
    def names(self) -> list[set[str]]:
        """The words of its title and of its file's name, without dates."""
        return [_terms(undated(each)) for each in (self.validity.title, file_title(self.excerpt.passage))]

    @cached_property
    def body(self) -> set[str]:
        return set(words(self.excerpt.passage.text))

    def changes(self, other: "Edition") -> bool:
        announces = self.validity.start is not None and bool(_CHANGE.search(self.excerpt.text))
        return announces or self.names_in(f"{self.validity.replaces}\n{self.validity.amends}", other)

    def names_in(self, statements: str, other: "Edition") -> bool:
        """Its own title may hold the other's, so a list of its own revisions would seem to amend that one."""
        title, lines = self.validity.title, statements.split("\n")
        if any(name < self.names[0] for name in other.names) and self.names[0] != other.names[0]:
            lines = [each if each == title else each.replace(title, " ") for each in lines]
        return bool(said := _terms("\n".join(lines))) and any(len(name) > 1 and name <= said for name in other.names)

    def is_later_than(self, other: "Edition") -> bool:
        """What the documents say counts before the times of their files, which copying changes."""
        mine, theirs = self.validity, other.validity
        if mine.dated and theirs.dated and mine.dated != theirs.dated:
            return mine.dated > theirs.dated
        if mine.version and theirs.version and mine.version != theirs.version:
            return mine.version > theirs.version
        if self.changes(other) != other.changes(self):
            return self.changes(other)
        return self._moment > other._moment

    @property
    def _moment(self) -> tuple[date, float]:
        modified = self.excerpt.passage.modified
        return self.validity.dated or modified.date(), modified.timestamp()


class Choice(NamedTuple):
    chosen: Excerpt
    earlier: list[Excerpt]
    later: list[Excerpt]


def names_year(question: str) -> bool:
    return bool(_YEAR.search(question))


def without_year(question: str, hits: Sequence[Passage], validities: Mapping[str, Validity], today: date) -> str:
    """Where the year only picks an edition. The reranker would miss it in the text, and so reject them all."""
    period, best = Period.of(question, today), hits[0]
    is_in_force = any(each.start and period.suits(each) for each in validities.values())
    if not (is_in_force and validities[best.document_id].start) or dates.YEAR.search(f"{best.heading} {best.text}"):
        return question
    return re.sub(rf"{_YEAR.pattern}(?:\s*年度?的?)?", "", question, count=1, flags=re.IGNORECASE).strip() or question


def choose(
    question: str, field: Sequence[tuple[Excerpt, float]], validities: Mapping[str, Validity], today: date
) -> Choice:
    """Among the best excerpt and what its document's other editions say. `field` is best first, with relevances."""
    period = Period.of(question, today)
    best, *others = (Edition(*each, validities[each[0].passage.document_id]) for each in field)
    rivals = {best.excerpt.passage.document_id: best}
    for other in others:
        if other.excerpt.passage.document_id not in rivals and _are_editions(question, period, best, other):
            rivals[other.excerpt.passage.document_id] = other
    suitable = [each for each in rivals.values() if period.suits(each.validity)] or [best]
    chosen = _latest(suitable)
    if period.wants_former and len(suitable) > 1:
        chosen = _latest([each for each in suitable if each is not chosen])
    rest = [each for each in rivals.values() if each is not chosen]
    later = [each for each in rest if each.is_later_than(chosen) and not each.validity.has_ended(today)]
    return Choice(
        chosen.excerpt, [each.excerpt for each in rest if each not in later], [each.excerpt for each in later]
    )


def possible(
    question: str, best: Excerpt, others: Iterable[Excerpt], validities: Mapping[str, Validity], today: date
) -> list[Excerpt]:
    """Those that are editions of the best excerpt, if the reranker finds them relevant."""
    period = Period.of(question, today)
    first, *rest = (Edition(each, 0, validities[each.passage.document_id]) for each in (best, *others))
    return [each.excerpt for each in rest if _are_editions(question, period, first, each)]


def _latest(editions: Sequence[Edition]) -> Edition:
    return reduce(lambda one, other: other if other.is_later_than(one) else one, editions)


def _are_editions(question: str, period: Period, best: Edition, other: Edition) -> bool:
    asked = _terms(undated(question))
    is_relevant = other.relevance >= min(best.relevance, _PLAINLY_RELEVANT) - _CLOSE
    if other.names_in(other.validity.replaces, best) and best.names[0] != other.names[0]:
        # Nothing of a replaced document holds, and its successor need not keep its words.
        return is_relevant or len(asked & _terms(other.excerpt.text)) > 1
    if not is_relevant:
        return False
    if _read_alike(asked, best, other):
        return True
    mine, theirs = best.validity, other.validity
    is_series = best.names[0] == other.names[0] and (mine.dated, mine.version) != (theirs.dated, theirs.version)
    is_void = mine.has_ended(period.first) and not period.is_past
    is_related = is_series or is_void or best.changes(other) or other.changes(best)
    return is_related and _has_subject(asked, best, other.excerpt)


def _has_subject(asked: set[str], best: Edition, other: Excerpt) -> bool:
    """An amendment of the hotel limit says nothing of the meal limit."""
    said, title = _terms(other.titled), best.validity.title
    section = asked & _terms(best.excerpt.passage.heading.removeprefix(title).rpartition(" > ")[2])
    subject = asked & _terms(best.excerpt.titled.removeprefix(title)) or asked
    return all(2 * len(each & said) > len(each) for each in (section, subject) if each)


def _read_alike(asked: set[str], one: Edition, other: Edition) -> bool:
    """The policies for France and Spain are alike too, but there the question itself names the difference."""
    if len(one.body & other.body) < NEAR * max(len(one.body), len(other.body), 1):
        return False
    passages = one.excerpt.passage, other.excerpt.passage
    mine, theirs = (_terms(each.display(f"{each.document} {each.heading} {each.text}")) for each in passages)
    return (mine ^ theirs).isdisjoint(asked)


def _terms(text: str) -> set[str]:
    """Single Chinese characters are too common to tell subjects apart."""
    return {word for word in words(text) if len(word) > 1 or word.isascii()}
