"""What staff say, and what documents call it: the two lists beside this file, and the abbreviations in a text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from ragtrail.common.text.characters import has_han
from retrieval.terms import STOP_WORDS
from retrieval.wording import phrases

#: For a phrase's entry, the terms that a document may use in its place.
Synonyms = Mapping[str, Sequence[str]]
_SHORT_FORM = re.compile(r" \(([A-Z][A-Za-z&]{0,5}[A-Z])s?\)")
_ROOM_FOR_A_LETTER = 30  # characters: its word, and any small ones before that


def for_question(question: str) -> list[Synonyms]:
    """Chinese questions often hold English words."""
    return [_shipped("zh"), _shipped("en")] if has_han(question) else [_shipped("en")]


def of_groups(groups: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Synonyms:
    """Each group is some terms that mean the same, and other phrases that only lead to them."""
    synonyms: dict[str, list[str]] = {}
    for terms, others in groups:
        for phrase in (*terms, *others):
            synonyms.setdefault(phrases.entry(phrase), []).extend(terms)
    return synonyms


@cache
def _shipped(language: str) -> Synonyms:
    lines = Path(__file__).with_name(f"thesaurus-{language}.txt").read_text(encoding="utf-8").splitlines()
    sides = (line.partition(" < ") for line in lines if line and not line.startswith("#"))
    return of_groups((terms.split(", "), everyday.split(", ")) for terms, _, everyday in sides)


@cache
def short_forms() -> Synonyms:
    """The terms in capitals, such as PTO. Unlike a word, one seldom has another sense."""
    known = _shipped("en")
    return {entry: known[entry] for terms in known.values() for entry in map(phrases.entry, filter(str.isupper, terms))}


def abbreviations_in(text: str) -> Iterator[tuple[str, str]]:
    """Each long form with its short one, as in "Head of Department (HoD)"."""
    for match in _SHORT_FORM.finditer(text):
        letters = match[1].replace("&", "").casefold()
        before = text[max(match.start() - _ROOM_FOR_A_LETTER * len(letters), 0) : match.start()]
        words = re.findall("[A-Za-z]+", before)
        for start in reversed(range(len(words))):
            if letters in _initials(words[start:]):
                yield " ".join(words[start:]), match[1]
                break


def _initials(words: list[str]) -> set[str]:
    """Small words may be counted or left out."""
    folded = [word.casefold() for word in words]
    return {"".join(word[0] for word in folded), "".join(word[0] for word in folded if word not in STOP_WORDS)}
