"""Keyword terms for BM25, in English and Chinese.

A term's id is a keyed hash, so the index names no word. The words of a scrubbed value are hashed apart from ordinary
words: a search for a surname finds its documents, yet matching ids against the stored text cannot decode the name.
"""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from catalog.keys import Keys
from privacy.vault import CODE_LENGTH
from ragtrail.common.text.characters import HAN, PLACEHOLDER

Sparse = dict[int, float]

_RUN = re.compile(rf"([{HAN}]+)|((?:(?![{HAN}])[^\W_])+)")
_TOKEN = re.compile(r"[a-z0-9@._+/-]{6,}")
_IDENTIFYING = re.compile(r"@|[0-9]{3}")
STOP_WORDS = frozenset(
    """a about an and any are as at be been but by can could did do does for from had has have he her his how i if in
    into is it its may me my not of on or our s she should so some such than that the their them then there these they
    this those to us was we were what when where which who whom whose why will with would you your""".split()  # noqa: SIM905
)
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
# A constant instead of the corpus's mean, so that adding a document changes no other document's weights.
_TYPICAL_LENGTH = 120

_stemmers = threading.local()


def words(text: str) -> list[str]:
    """Stems of words; for Chinese, each character and each pair, which beats a dictionary's words."""
    found: list[str] = []
    for han, word in _RUN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if han:
            found += [*han, *map(str.__add__, han, han[1:])]
        elif word not in STOP_WORDS:
            found.append(stem(word))
    return found


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(word if word.isascii() else _unaccented(word)))


def _unaccented(word: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))


class QuestionTerms(NamedTuple):
    all: Sparse
    exact: Sparse  # those that can only match a name, a personal value or an identifier


class Terms:
    def __init__(self, keys: Keys) -> None:
        self._id = lru_cache(maxsize=100_000)(lambda term: int(keys.digest("term", term, size=4), 16))

    def of_passage(self, text: str, originals: Mapping[str, str]) -> Sparse:
        terms = words(PLACEHOLDER.sub(" ", text))
        length = sum(1 if term.isascii() else 0.3 for term in terms)
        terms += _identifiers(text)
        for match in PLACEHOLDER.finditer(text):
            terms += [_value_term(match), *map(_personal, words(originals.get(match[0], "")))]
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / _TYPICAL_LENGTH)
        counts = Counter(map(self._id, terms))
        return {term: count * (_SATURATION + 1) / (count + damping) for term, count in counts.items()}

    def of_question(self, text: str, pseudonyms: Iterable[str]) -> QuestionTerms:
        """Any word may be part of a value, so each is sought both ways."""
        found = words(PLACEHOLDER.sub(" ", text))
        names = (_personal(word) for word in found if len(word) > 1)
        values = map(_value_term, PLACEHOLDER.finditer(" ".join([text, *pseudonyms])))
        exact = dict.fromkeys(map(self._id, [*names, *values, *_identifiers(text)]), 1.0)
        return QuestionTerms(dict.fromkeys(map(self._id, [*found, *map(_personal, found)]), 1.0) | exact, exact)


def _identifiers(text: str) -> list[str]:
    """Order numbers, error codes and addresses, whole and without their punctuation."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", PLACEHOLDER.sub(" ", text)).casefold())
    compact = (re.sub("[^a-z0-9@]", "", token) for token in tokens if _IDENTIFYING.search(token))
    return [f"#{token}" for token in compact if len(token) > 5]


def _personal(word: str) -> str:
    return f"<{word}"


def _value_term(placeholder: re.Match[str]) -> str:
    return f"{placeholder['type']} {placeholder['code'][:CODE_LENGTH]}"
