"""Finding phrases in a text, whatever their case, inflection and script."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from ragtrail.common.text.characters import HAN
from ragtrail.common.text.markdown import Span
from ragtrail.common.text.scripts import simplified
from retrieval.terms import stem

_TOKEN = re.compile(rf"[{HAN}]|(?!(?<=\w['’])s\b)[^\W_{HAN}]+(?:['’](?!s\b)[a-z]+)?", re.IGNORECASE)
_INFLECTION = re.compile(r"(?<=...)(?:ed|es?|(?<!s)s|ings?)$")
_SHORT_VERB = re.compile(r"['’](?:ll|d|re)$", re.IGNORECASE)
_LONGEST = 12  # tokens; a Chinese character is one


def key(text: str) -> str:
    """Every token between spaces, so that a text has a phrase exactly if its key has the phrase's."""
    return f" {' '.join(map(_stemmed, _TOKEN.findall(simplified(text))))} "


def entry(text: str) -> str:
    """A phrase without its inflections, for looking it up. Stems would make one word of `report` and `reporter`."""
    return " ".join(map(_uninflected, _TOKEN.findall(simplified(text))))


def find(text: str, is_wanted: Callable[[str], object]) -> Iterator[Span]:
    """The longest phrases whose entries are wanted, from left to right. `text` is in Simplified characters."""
    tokens = list(_TOKEN.finditer(text))
    words, start = [_uninflected(token[0]) for token in tokens], 0
    while start < len(tokens):
        ends = range(min(start + _LONGEST, len(tokens)), start, -1)
        if end := next((end for end in ends if is_wanted(" ".join(words[start:end]))), None):
            yield tokens[start].start(), tokens[end - 1].end()
        start = end or start + 1


@lru_cache(maxsize=50_000)
def _stemmed(token: str) -> str:
    return stem(_folded(token))


def _uninflected(token: str) -> str:
    """A last y stays, as an i: `busy` is no `bus`. And `I'll` is not `ill`."""
    word = _INFLECTION.sub("", _folded(_SHORT_VERB.sub("", token)))
    return re.sub(r"(?<=..)y$", "i", re.sub(r"(?<=..)([a-z])\1$", r"\1", word))


def _folded(token: str) -> str:
    return token.casefold().replace("'", "").replace("’", "")
