"""Whether an edit has made an answer wrong, merely old, or neither."""

import re
from collections.abc import Sequence
from typing import NamedTuple, get_args

from agent.citations.numbers import NUMBER, figures
from governance.impact import statements
from governance.impact.statements import Statement
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.results.documents.versions import Reason

_NEGATION = re.compile(r"\b(?:not?|never|none|nobody|neither|cannot|without)\b|n['’]t\b|[不无未非勿没禁]")
_UNIT = re.compile(rf"(?:{NUMBER.pattern}) ?([a-z]+|[^\x00-\x7f，。；、）]|%)", re.ASCII)
_MOSTLY = 0.6


class Fate(NamedTuple):
    """A statement that was told, and what the document says in its place: itself, another, or nothing."""

    old: Statement
    new: Statement | None
    is_superseded: bool = False  # by its owner's decision; `new` is then another document's
    is_reversed: bool = False  # by the heading over it


def reason(fates: Sequence[Fate], question: str, answer: str) -> Reason | None:
    """The worst that has happened to what an answer told. None if all of it still stands."""
    answer, standing = statements.without_marks(answer), [each.old for each in fates if each.new == each.old]
    changed = [each for each in fates if each.new != each.old]
    found = [
        "aside" if _is_aside(each.old, standing, question) else _compared(each, question, answer) for each in changed
    ]
    return next((each for each in get_args(Reason) if each in found), None)


def _is_aside(changed: Statement, standing: Sequence[Statement], question: str) -> bool:
    """Whether a statement that still stands clearly is the answer, and the changed one only came along with it."""
    asked = statements.words(question)

    def fit(each: Statement) -> frozenset[str]:
        return asked & (each.words | statements.words(each.heading))

    return any(
        fit(changed) < fit(each)
        and len(fit(each)) >= _MOSTLY * len(asked)
        and bool(_figures(each.text) or not _figures(changed.text))
        for each in standing
    )


def _compared(fate: Fate, question: str, answer: str) -> Reason:
    old, new, is_superseded, is_reversed = fate
    if is_superseded or new is None:
        return "superseded" if is_superseded else "removed"
    if is_reversed:
        return "changed"
    before, after = _facts(old.text), _facts(new.text)
    if before - after and after - before:
        repeated = _facts(answer)
        # A reworded answer may have taken one figure from a row that has several.
        return "aside" if repeated & before and not repeated & (before - after) else "changed"
    if len(_NEGATION.findall(old.text.casefold())) != len(_NEGATION.findall(new.text.casefold())):
        return "changed"
    if before & after:
        had, has = _units(old.text), _units(new.text)
        return "changed" if had - has and has - had else "reworded"
    lost = (old.words - new.words - statements.words(question)) & statements.words(answer)
    return "changed" if lost and new.words - old.words and statements.likeness(old, new) >= _MOSTLY else "reworded"


def _figures(text: str) -> set[str]:
    return {f"{each.normalize():f}" for each in figures(text, certain=True)}


def _facts(text: str) -> set[str]:
    """Figures, however they are written, and names."""
    return _figures(text) | {match[0] for match in PLACEHOLDER.finditer(text)}


def _units(text: str) -> set[str]:
    return {word for unit in _UNIT.findall(PLACEHOLDER.sub(" ", text).casefold()) for word in statements.words(unit)}
