"""Sentences and table rows: which of them an answer told, and what an edit has made of each."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from catalog.schema.agents import Place
from governance.impact import differences
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.sentences import sentences
from retrieval import lines, terms

_PUNCTUATION = frozenset(".,;:!?。、*_\"'“”‘’()—•")
_MARK = re.compile(r"\[\d{1,3}]")
_BULLET = re.compile(r"\s*(?:[-*+•] |\d{1,2}(?:[.)] |、))")
_EXCLUDES = re.compile(
    r"\b(?:not|never|prohibited|forbidden|banned|excluded|exclusions|ineligible)\b|n['’]t\b"
    r"|不(?:予|得|可|能|允许|准|适用|包[括含]|属于)|禁止|严禁|除外",
    re.IGNORECASE,
)
_LEAST_LIKENESS = 0.4


@dataclass(frozen=True)
class Statement:
    text: str
    heading: str = ""
    is_row: bool = False
    place: Place | None = field(default=None, compare=False)  # of its chunk

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        """Without what only changes its look, or its number in a list."""
        bullet = _BULLET.match(self.text)
        return tokens(self.text[bullet.end() if bullet else 0 :])

    @cached_property
    def words(self) -> frozenset[str]:
        return words(self.text)

    @property
    def section(self) -> str:
        return self.heading.rpartition(" > ")[2]

    @property
    def is_excluded(self) -> bool:
        """Whether it is an item or a row under a heading such as "Not covered", which reverses its sense."""
        return bool((self.is_row or _BULLET.match(self.text)) and _EXCLUDES.search(self.heading))

    @property
    def key(self) -> tuple[str, bool, tuple[str, ...]]:
        return self.section, self.is_excluded, self.tokens

    @property
    def with_heading(self) -> "Statement":
        return replace(self, text=f"{self.heading}\n{self.text}")

    @property
    def cells(self) -> list[str]:
        return re.split("; |\n", self.text)

    @property
    def columns(self) -> set[str]:
        """The names of a row's cells, after the first."""
        return {name for name, is_named, _ in (cell.partition(": ") for cell in self.cells[1:]) if is_named}


def tokens(text: str) -> tuple[str, ...]:
    found = (unicodedata.normalize("NFKC", each).casefold() for each in differences.split(text))
    return tuple(each for each in found if each.strip() and each not in _PUNCTUATION)


def words(text: str) -> frozenset[str]:
    """The stems that carry meaning, and pseudonyms whole."""
    names = (match[0] for match in PLACEHOLDER.finditer(text))
    return frozenset([*terms.words(PLACEHOLDER.sub(" ", text)), *names])


def without_marks(answer: str) -> str:
    return _MARK.sub(" ", answer)


def of_chunk(text: str, context: str, heading: str, place: Place | None = None) -> list[Statement]:
    """Worded as a quoted answer words them."""
    found = []
    for line, kind in lines.plain_lines(text, context):
        spans = [(0, len(line))] if kind == "row" else sentences(line, 0, len(line))
        found += [Statement(line[start:end], heading, kind == "row", place) for start, end in spans]
    return found


def told(cited: Sequence[Statement], question: str, answer: str) -> list[Statement]:
    """Those of a cited passage's statements that the answer quotes or rewords. If none shows, any may be meant."""
    answer, asked = without_marks(answer), words(question)
    spelt = f" {' '.join(tokens(answer))} "
    chosen = [each for each in cited if each.tokens and f" {' '.join(each.tokens)} " in spelt]
    left = words(answer).difference(*(each.words | words(each.heading) for each in chosen))  # a list comes under that
    while left and cited:
        best = max(cited, key=lambda each: (len(each.words & left), len(each.words & asked)))
        own = best.words.difference(*(each.words for each in chosen))
        shared = own & left
        if not shared or (chosen and 2 * len(shared) < len(own) and not any(map(str.isdecimal, shared))):
            break
        chosen.append(best)
        left -= shared
    return [each for each in cited if each in chosen] or list(cited)


class Revision:
    """The statements of the chunks that a document has lost, and of those that it has gained."""

    def __init__(self, lost: Sequence[Statement], gained: Sequence[Statement]) -> None:
        before, after = ({each.key for each in side} for side in (lost, gained))
        self._dropped = {each for each in lost if each.key not in after}
        self._new = [each for each in gained if each.key not in before]
        self._successors: dict[Statement, Statement | None] = {}

    def successor(self, old: Statement) -> Statement | None:
        """The statement itself if it still stands, wherever that is; else what has taken its place, if anything."""
        if old not in self._dropped:
            return old
        if old not in self._successors:
            new = self._rejoined(old) or self._likest(old) or self._only_other(old)
            self._successors[old] = old if new and _says_the_same(old, new) else new
        return self._successors[old]

    def _rejoined(self, old: Statement) -> Statement | None:
        """An edit anywhere in a wide table may move its cuts. A row's parts share their first cell and no column."""
        if not old.is_row:
            return None
        rows = (each for each in self._new if each.is_row and each.section == old.section)
        parts = [each for each in rows if each.cells[0] == old.cells[0] and each.columns & old.columns]
        columns = [name for each in parts for name in each.columns]
        if len(parts) < 2 or len(set(columns)) < len(columns):
            return None
        return replace(parts[0], text="; ".join([old.cells[0], *(cell for each in parts for cell in each.cells[1:])]))

    def _likest(self, old: Statement) -> Statement | None:
        """One in the same section comes first: the same sentence under another heading may be about something else."""
        scored = [(likeness(old, each), each) for each in self._new]
        alike = [
            (score + (each.section == old.section) / 2, each) for score, each in scored if score >= _LEAST_LIKENESS
        ]
        return max(alike, key=lambda each: each[0])[1] if alike else None

    def _only_other(self, old: Statement) -> Statement | None:
        gone, new = ([each for each in side if each.section == old.section] for side in (self._dropped, self._new))
        return new[0] if len(gone) == len(new) == 1 and not old.is_row else None


def likeness(old: Statement, new: Statement) -> float:
    """Rows share their headers, so one follows another only if it has the same first cell, or most of the others."""
    if old.is_row and new.is_row:
        ours, theirs = ([cell.partition(": ")[2] or cell for cell in each.cells] for each in (old, new))
        shared = len(set(ours) & set(theirs)) / len(set(ours))
        return (1 + shared) / 2 if ours[0] == theirs[0] else shared * (shared > 0.5) * 0.75
    ours_, theirs_ = set(old.tokens), set(new.tokens)
    return 2 * len(ours_ & theirs_) / max(len(ours_) + len(theirs_), 1)


def _says_the_same(old: Statement, new: Statement) -> bool:
    has_its_cells = old.is_row and new.is_row and set(old.cells) <= set(new.cells)
    return (old.tokens == new.tokens or has_its_cells) and old.is_excluded == new.is_excluded
