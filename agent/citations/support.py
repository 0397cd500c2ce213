"""How well a text supports one claim: exact checks on what must be copied, and an entailment model for the rest."""

import math
import re
from itertools import accumulate
from typing import NamedTuple

from agent.citations import arithmetic, units
from agent.citations.claims import Claim, content
from agent.citations.formatting import letters
from agent.citations.numbers import figures, in_digits
from inference.entailment import Entailment
from ragtrail.common.text.characters import PLACEHOLDER, is_chinese
from ragtrail.common.text.sentences import sentences
from retrieval.terms import words

# The weights of a score, which is in log odds. A rule applied to the asker's numbers scores low although it is right.
_WHOLE, _NEAR, _REVERSED, _NO_CONTRADICTION = 0.2, 0.5, 0.3, -5.0
_APPLIED, _STRANGE_NAME = 1.5, 2.0
# The model scores a paraphrase no higher than some unrelated sentences, so a claim that shares words with its source
# has a lower bar than one that does not.
_HOPELESS, _LIKELY_IF_RELATED, _LIKELY, _SURE = -2.5, -0.3, 0.5, 4.0
_RELATED_SHARE = 0.3
_CLOSEST_SENTENCES, _MOST_BYTES = 2, 1400
# What makes a question of the statement that a bare yes or no is about.
_ASKING = re.compile(r"^(?:do|does|did|can|may|is|are|will) |吗|是否|[?？]", re.IGNORECASE)
_QUOTED = re.compile(r'`([^`]{3,})`|"([^"]{3,})"|“([^”]{3,})”|「([^」]{2,})」')
_LATIN, _CAPITALISED = re.compile("[A-Za-z]{2,}"), re.compile("(?<=[a-z,] )[A-Z][A-Za-z]+")
_EXACT = re.compile(rf"{PLACEHOLDER.pattern}|(?:https?://|www\.)[!-~]*[A-Za-z0-9/]")


class Support(NamedTuple):
    problem: str | None
    is_doubtful: bool = False  # either way


def support(claim: Claim, text: str, question: str, model: Entailment) -> Support:
    said = claim.statement
    if absent := [match[0] for match in _EXACT.finditer(said) if match[0] not in text]:
        return Support(f"{absent[0]} is not in its source")
    quotes = _QUOTED.findall(said) if is_chinese(said) == is_chinese(text) else []
    if any(letters("".join(each)) not in letters(text + question) for each in quotes):
        return Support("the quoted words are not in its source")
    if mismatch := units.mismatch(said, f"{text}\n{question}"):
        return Support(mismatch)
    unsourced = figures(said, certain=True) - figures(text)
    new = unsourced - units.restated(said, text) - figures(question)
    if invented := new and new - arithmetic.worked_out(new, said, text, question):
        # It may have been worked out from the asker's numbers, which only a language model can follow.
        return Support(f"the number {min(invented)} is not in its source", bool(figures(question, certain=True)))
    score = _score(claim, text, question, model) + _APPLIED * bool(unsourced)
    score -= _STRANGE_NAME * _has_strange_name(said, f"{text}\n{question}")
    bar = _LIKELY_IF_RELATED if _is_related(said or question, text, question) else _LIKELY
    is_doubtful = bool(unsourced) or (score > _HOPELESS and (score < _SURE or claim.affirms is not None))
    return Support(None if score >= bar else "its source does not say that", is_doubtful)


def _has_strange_name(statement: str, text: str) -> bool:
    """The model barely notices one team or product put for another. A translation has names of its own."""
    if is_chinese(statement) != is_chinese(text):
        return False
    names = (_LATIN if is_chinese(statement) else _CAPITALISED).findall(statement)
    return any(name.casefold().rstrip("s") not in text.casefold() for name in names)


def _is_related(statement: str, text: str, question: str) -> bool:
    own = {word for word in words(in_digits(statement)) if len(word) > 1}
    shared = own.intersection(words(in_digits(f"{text}\n{question}")))
    return len(shared) > _RELATED_SHARE * len(own) and overlap(statement, text) > 0


def _score(claim: Claim, text: str, question: str, model: Entailment) -> float:
    """The whole text shows what a claim combines, and its closest sentences what the rest would blur.

    The model sees a contradiction in many a claim that merely has a "not". A real one also holds the other way round.
    """
    statement = claim.statement or _ASKING.sub("", question.split("\n")[-1]) + "."
    whole, near, nearest = (_closest(statement, text, most) for most in (None, _CLOSEST_SENTENCES, 1))
    pairs = [(f"{whole}\n{question}" if claim.statement else whole, statement), (near, statement), (statement, nearest)]
    found = model.infer([(in_digits(first), in_digits(second)) for first, second in pairs])
    shares = [each if claim.statement or claim.affirms else each[::-1] for each in found]
    by_whole, by_near = ((2 * _logit(pro) - _logit(contra)) / 3 for pro, contra in shares[:2])
    return _WHOLE * by_whole + _NEAR * by_near - _REVERSED * max(_logit(shares[2][1]), _NO_CONTRADICTION)


def _logit(share: float) -> float:
    return math.log(share / (1 - share))


def overlap(statement: str, text: str) -> int:
    def terms(text: str) -> set[object]:
        return {*content(text), *figures(text), *(match[0] for match in PLACEHOLDER.finditer(text))}

    return len(terms(statement) & terms(text))


def _closest(statement: str, text: str, most: int | None) -> str:
    """The sentences that share most with the statement, in their order. A translation shares too little to tell."""
    parts = [line[start:end] for line in re.split("\n|(?<=；)", text) for start, end in sentences(line, 0, len(line))]
    ranked = sorted(range(len(parts)), key=lambda index: -overlap(statement, parts[index]))
    ranked = ranked[:most] if is_chinese(statement) == is_chinese(text) else ranked
    sizes = accumulate(len(parts[index].encode()) for index in ranked)
    fitting = [index for index, size in zip(ranked, sizes, strict=True) if size <= _MOST_BYTES] or ranked[:1]
    return " ".join(
        parts[index] if parts[index][-1] in ".。;；:：!?" else f"{parts[index]}." for index in sorted(fitting)
    )
