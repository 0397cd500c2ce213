"""Runs of capitalised words, which is where names in alphabetic scripts are sought."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from privacy.detection.finding import Finding
from privacy.detection.names.lexicon import JOINED_PARTICLES, PARTICLES, TITLES
from privacy.detection.view import HAN, MASK

LETTER = "A-Za-zÀ-ÖØ-öø-ɏΆ-ώЀ-ӿḀ-ỿ"
WORD = re.compile(
    rf"(?<![{LETTER}0-9])[{LETTER}]{{1,30}}+(?:(?:-|'(?!(?:s|ll|d|ve|re|t|m)\b))[{LETTER}]{{1,30}}+){{0,3}}+"
    rf"(?![{LETTER}]|[0-9][{LETTER}0-9])"  # one digit may follow: the mark of a footnote
)
_INSIDE = re.compile(r'(?:[\w,;] (?:\( ?)?|, ?" )$')
_LONGEST = 8
_CONTEXT = 4
MARKUP = re.compile(r"\]\([^)]*\)?|[a-z]{0,8}://\S*|^\S*\)|[*_`#\[\]<>]")
_BREAK = re.compile(rf"\n(?![a-z])|[|{HAN}。]|(?<=[a-z]{{3}}[.!?]) ")


class Word(NamedTuple):
    start: int
    end: int
    text: str


Run = tuple[Word, ...]


def runs(text: str, start: int = 0, end: int | None = None) -> Iterator[Run]:
    run: list[Word] = []
    for match in WORD.finditer(text, start, len(text) if end is None else end):
        if match[0] not in PARTICLES and (match[0].islower() or not is_capitalised(match[0])):
            continue
        word = Word(*match.span(), match[0])
        if run and (len(run) == _LONGEST or not _joined(text, run[-1], word)):
            yield from _trimmed(run)
            run = []
        run.append(word)
    yield from _trimmed(run)


def is_capitalised(word: str) -> bool:
    """Also after a particle that is joined to it, as in al-Sayed and d'Arcy."""
    return word[0].isupper() or (word.startswith(JOINED_PARTICLES) and not word.islower())


def _joined(text: str, last: Word, word: Word) -> bool:
    gap = text[last.end : word.start]
    if gap in (". ", ".", " . "):
        return len(last.text) == 1 or last.text.lower() in TITLES
    return gap in (" ", "  ", "_")


def inside_sentence(text: str, word: Word) -> bool:
    return bool(_INSIDE.search(text, max(0, word.start - 4), word.start))


def span(run: Run) -> Finding:
    return Finding(run[0].start, run[-1].end, "PERSON")


def _trimmed(run: list[Word]) -> Iterator[Run]:
    if capitalised := [index for index, word in enumerate(run) if is_capitalised(word.text)]:
        yield tuple(run[capitalised[0] : capitalised[-1] + 1])


def context(text: str, run: Run) -> tuple[str, str]:
    """A few words on either side, within the sentence or cell, without markup."""
    start, end = run[0].start, run[-1].end
    before = _BREAK.split(MARKUP.sub("", text[max(0, start - 80) : start]))[-1]
    after = _BREAK.split(MARKUP.sub("", text[end : end + 80]))[0]
    sides = (before.split()[-_CONTEXT:], after.split()[:_CONTEXT])
    before, after = (" ".join(word[:20] for word in side).replace(MASK, "someone") for side in sides)
    return f"{before} ".lstrip(), f" {after}".rstrip()
