"""How sure the model must be that one word alone is a name. Most unknown ones are products, whatever it thinks."""

import re
from math import inf
from statistics import fmean

from privacy.detection.dictionary import CALENDAR, PRODUCTS
from privacy.detection.names.lexicon import GREETINGS, WORD_NAMES, Lexicon
from privacy.detection.names.runs import Word, inside_sentence

# After a greeting; a known proper noun; an unknown word; either of those where nothing suggests a person; and a word
# that no dictionary has as a name, or that is used as products are.
_GREETED, _KNOWN, _UNKNOWN, _UNPROMISING, _UNLIKELY = 0.1, 0.5, 0.7, 0.9, 0.98

_GREETING = re.compile(rf"(?i)\b(?:i am|i'm|{'|'.join(GREETINGS)}),?\s{{1,3}}$")
_SPEECH = "(?:said|says|told|tells|asked|asks|wrote|writes|replied|added|explained|according to)"
_SPEECH_BEFORE = re.compile(rf"\b{_SPEECH} $")
_PERSON_AFTER = re.compile(rf" ?'s\b| ?,? (?:{_SPEECH}|who|himself|herself|was|had|has)\b| [a-z]{{3,}}ed\b")
_THING_BEFORE = re.compile(r"\b(?:the|an?|our|your|in|on|via|using|use|uses|into|install|open|run) \[?$", re.IGNORECASE)
_ALSO_HEADINGS = {"Max", "Min", "Bill", "Mark"}
_OBJECT = re.compile(r" (?:the|an?|any|all|each|your|our|it|them|this|these)\b")
_CAPITAL_AFTER = re.compile(" [A-Z][a-z]")


def is_promising(text: str, word: Word, lexicon: Lexicon) -> bool:
    """A rare word is, and so is one like Green or Hope with a capital that no sentence explains, or that acts."""
    lower = word.text.lower()
    if lexicon.rare(word.text):
        return not lexicon.coined(word.text) or _acts(text, word) or _stands_bare(text, word)
    if not word.text.istitle() or len(lower) == 1 or lower in CALENDAR or lower in PRODUCTS:
        return False
    if not inside_sentence(text, word):
        return lexicon.listed(word.text) and not lexicon.common(lower) and _acts(text, word)
    bare = lexicon.listed(word.text) and _stands_bare(text, word)
    return bare or lower in WORD_NAMES or lexicon.surname(word.text) or _acts(text, word)


def threshold(text: str, occurrences: list[Word], lexicon: Lexicon, *, in_prose: bool) -> float:
    word = occurrences[0]
    if len(word.text) == 1 or word.text.lower() in PRODUCTS or word.text.lower() in CALENDAR:
        return inf
    if _GREETING.search(_before(text, word)):
        return _GREETED
    if not inside_sentence(text, word) and _OBJECT.match(text, word.end):  # "Bill the client"
        return inf
    in_prose &= not _CAPITAL_AFTER.match(text, word.end)
    if lexicon.listed(word.text):
        least = _KNOWN if is_promising(text, word, lexicon) else _UNPROMISING
        return least if in_prose or word.text not in _ALSO_HEADINGS else inf
    if not in_prose:
        return inf
    as_a_thing = fmean(bool(_THING_BEFORE.search(_before(text, each))) for each in occurrences) > 0.3
    if as_a_thing or not lexicon.rare(word.text):
        return _UNLIKELY
    return _UNKNOWN if is_promising(text, word, lexicon) else _UNPROMISING


def _before(text: str, word: Word) -> str:
    return text[max(0, word.start - 20) : word.start]


def _acts(text: str, word: Word) -> bool:
    """Whether the word is used as a person's name is: with no article, beside a possessive or a verb."""
    before = _before(text, word)
    speaks = _SPEECH_BEFORE.search(before) or _PERSON_AFTER.match(text, word.end)
    return bool(speaks) and not _THING_BEFORE.search(before)


def _stands_bare(text: str, word: Word) -> bool:
    """Whether it is inside an English sentence without an article, which the name of a thing would mostly have."""
    before = _before(text, word)
    return inside_sentence(text, word) and before[-2:].isascii() and not _THING_BEFORE.search(before)
