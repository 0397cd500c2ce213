"""Gives names the capitals that they lack in chat, questions, paths and forms: the model goes by them.

Every function returns a text of the same length, so offsets hold.
"""

import re
from itertools import pairwise

from privacy.detection.names import pinyin
from privacy.detection.names.lexicon import PARTICLES, TITLES, WORD_NAMES, Lexicon
from privacy.detection.names.runs import WORD

_CODE = re.compile(r"^ {0,8}```.*?(?:^ {0,8}```|\Z)|`[^`\n]{1,200}`", re.MULTILINE | re.DOTALL)
_TARGET = re.compile(r"(?:\]\((?![a-z]{1,8}://)|://[^/\s)]{1,100}+)(?P<path>[^)\n#\s]{1,500}+)?[^)\s]{0,500}")
_INTRODUCTION = re.compile(r"\b(?:my name is|my name's|name:|(?:mr|mrs|ms|dr)\.?) $", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(?:[a-z][a-z0-9]{1,3}|[A-Z]{2,4})$")
_CAPITAL = "A-ZÀ-ÖØ-ÞĄĆČĎĘĚĞİŁŃŇŐŘŚŞŠŤŮŰŹŻŽ"
_SHOUTED = rf"(?:Ma?c)?[{_CAPITAL}][{_CAPITAL}'-]{{0,30}}+(?!\w)"
_CAPITALS = re.compile(rf"(?<![\w/]){_SHOUTED}(?:(?:[,.]? |/){_SHOUTED}){{0,60}}")
_WORD_BEFORE = re.compile(rf"\b([{_CAPITAL}][^\W\d]{{1,20}})\.? $")
_WORD_AFTER = re.compile(rf",? ([{_CAPITAL}][^\W\d]{{1,20}})")
_IN_CODE = re.compile(r"[/_=@$\\]|\w\.\w")
_JOINED = re.compile(r"(?<![A-Za-z])([A-Z][a-z]{2,20})([A-Z][a-z]{2,20})(?![a-z])")


def recased(text: str, lexicon: Lexicon) -> str:
    text = _calmed(text, lexicon)
    letters = list(text)
    prose = _TARGET.sub(_blank, _CODE.sub(_blank, text))
    for line in re.finditer(r".+", prose):
        if line[0][1:].islower():
            _capitalise(letters, line.start(), _lower_case_names(line[0], lexicon, alone=True))
    for target in _TARGET.finditer(text):
        if target["path"] and (names := _lower_case_names(_spaced(target["path"]), lexicon, alone=False)):
            letters[target.start("path") : target.end("path")] = _spaced(target["path"])
            _capitalise(letters, target.start("path"), names)
    return "".join(letters)


def recased_path(path: str, lexicon: Lexicon) -> str:
    """Each folder's name becomes a line, and `_`, `-` and `.` become spaces."""
    letters = list(spaced := _calmed(_spaced(path), lexicon))
    _capitalise(letters, 0, _lower_case_names(spaced, lexicon, alone=True))
    return "".join(letters)


def joined_names(path: str, lexicon: Lexicon) -> list[re.Match[str]]:
    """Two proper nouns written as one word, as in JohnSmith.pdf."""
    pairs = (match for match in _JOINED.finditer(path) if lexicon.proper(match[1]))
    return [match for match in pairs if lexicon.rare(match[2]) or lexicon.surname(match[2])]


def _blank(match: re.Match[str]) -> str:
    return "|" * len(match[0])


def _spaced(path: str) -> str:
    return re.sub(r"[_+.0-9-]", " ", _EXTENSION.sub(_blank, path)).replace("/", "|")


def _calmed(text: str, lexicon: Lexicon) -> str:
    """Capitals that may hold a name are written as a sentence would be."""

    def calm(shouted: re.Match[str]) -> str:
        if len(shouted[0]) < 4 or not _holds_name(shouted, lexicon):
            return shouted[0]
        is_sentence = shouted[0].count(" ") > 4
        calmed = WORD.sub(lambda word: _usual_case(word[0], lexicon, in_sentence=is_sentence), shouted[0])
        return calmed.replace("/", " ") if len(calmed) == len(shouted[0]) else shouted[0]

    return _CAPITALS.sub(calm, text)


def _holds_name(shouted: re.Match[str], lexicon: Lexicon) -> bool:
    """One unknown word in capitals is an abbreviation, unless a title, a given name or an initial stands beside it."""
    text, start = shouted.string, shouted.start()
    words = [word.title() for word in WORD.findall(shouted[0])]
    if max(map(len, words), default=0) < 4 and not re.fullmatch(r"\w+(?: \w+)*", shouted[0]):
        return False  # a list of abbreviations
    if shouted[0].startswith(("Mc", "Mac")):
        return True
    proper = [word for word in words if lexicon.proper(word)]
    if len(words) > 1 and len("".join(proper)) > 3 and max(map(len, proper)) > 2:
        return True
    before, after = _WORD_BEFORE.search(text, max(0, start - 24), start), _WORD_AFTER.match(text, shouted.end())
    for one, other in pairwise([before[1] if before else "", *words, after[1] if after else ""]):
        if one.lower() in TITLES and other and lexicon.allows(other):
            return True
        shorter, longer = sorted((one, other), key=len)
        telling = lexicon.rare(longer) and len(longer) > (3 if lexicon.proper(longer) else 5)
        if telling and shorter not in ("", "A", "I") and lexicon.fits(shorter):
            return True
    return False


def _usual_case(word: str, lexicon: Lexicon, *, in_sentence: bool) -> str:
    title = word.title()
    if len(word) == 1 or word.lower() in TITLES | WORD_NAMES or lexicon.rare(title):
        return title
    ordinary = word.lower() in PARTICLES or lexicon.common(word) or (in_sentence and not lexicon.listed(title))
    return word.lower() if ordinary and (in_sentence or len(word) < 4 or not lexicon.listed(title)) else title


def _lower_case_names(line: str, lexicon: Lexicon, *, alone: bool) -> list[re.Match[str]]:
    """Pairs of words that could be a name. With `alone`, also single proper nouns and pairs of unknown words."""
    longer = (word for word in WORD.finditer(line) if len(word[0]) > 1)
    words = [word for word in longer if not _IN_CODE.search(line[max(0, word.start() - 2) : word.end() + 2])]
    names = [word for word in words if alone and word[0].islower() and _single(line, word, lexicon)]
    for first, second in pairwise(words):
        adjacent = re.fullmatch(r" (?:[a-z]\.? )?", line[first.end() : second.start()])
        paired = adjacent and second[0].islower() and _pair(first[0], second[0], lexicon, unknown=alone)
        if paired and not pinyin.is_phrase(f"{first[0]} {second[0]}"):
            names += WORD.finditer(line, first.start(), second.end())
    return names


def _single(line: str, word: re.Match[str], lexicon: Lexicon) -> bool:
    if _INTRODUCTION.search(line[max(0, word.start() - 12) : word.start()]):
        return lexicon.rare(word[0].title())
    return len(word[0]) > 3 and lexicon.proper(word[0])


def _pair(first: str, second: str, lexicon: Lexicon, *, unknown: bool) -> bool:
    if lexicon.proper(second):
        strange = len(first) > 3 and (unknown or len(second) > 3) and lexicon.rare(first.title())
        return strange or first.lower() in WORD_NAMES or lexicon.proper(first)
    strange = len(second) > 3 and lexicon.rare(second.title())
    if lexicon.proper(first):
        return strange or lexicon.surname(second)
    return unknown and strange and len(first) > 3 and lexicon.rare(first.title())


def _capitalise(letters: list[str], offset: int, words: list[re.Match[str]]) -> None:
    for word in words:
        if len(title := word[0].title()) == len(word[0]):
            letters[offset + word.start() : offset + word.end()] = title
