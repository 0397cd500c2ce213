"""Recognising an erased value in a text by keyed digests of its spellings, without holding the value."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from catalog.documents.names import ERASED
from catalog.keys import Keys
from catalog.schema.erasure import SubjectMarks

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
# A placeholder, a number, a character of a script without spaces, or a word. `%20` is a space in a link.
_TOKEN = re.compile(
    rf"%20|(<[A-Z][A-Z0-9_]*(?:_[a-z0-9]+)?>|\d+|[{_UNSPACED}]|(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f])+)"
)
_SPACED_LETTER = re.compile(rf"[^\W\d_{_UNSPACED}]")
_GAP = re.compile(r"(?!\s*\n\s*\n)[^<>|/]{0,3}|[/]|\s?\n[ >]+")
_NOT_ASCII_OR_WORD = re.compile(r"[^\w\x00-\x7f]")
_LOWER_CASE = bytes(range(256)).lower()
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())


@lru_cache(maxsize=100_000)
def _fold(token: str) -> str:
    return _NOT_ASCII_OR_WORD.sub("", unicodedata.normalize("NFKD", token)).casefold()


def _joint(left: str, right: str) -> str:
    """Numbers and Chinese are the same however they are grouped; but "Toby" is not "to by"."""
    return " " if _SPACED_LETTER.match(left[-1:]) and _SPACED_LETTER.match(right) else ""


def tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token]


def spelling(text: str) -> str:
    """Equal for texts that differ only in case, accents, width and punctuation."""
    return "".join(_joint(left, right) + right for left, right in pairwise(["", *map(_fold, tokens(text))]))


def sieve(values: Collection[str]) -> Callable[[str], bool]:
    """A test that every text which mentions one of the values passes, and few others. It is far quicker than `find`."""
    plain = all(spelling(value).isascii() for value in values)
    sought = {_squeezed(value, plain) for value in values}
    shortest = [each for each in sought if not any(other in each for other in sought - {each})]
    return lambda text: any(map(_squeezed(text, plain).__contains__, shortest))


def _squeezed(text: str, plain: bool) -> bytes:
    """Only the letters and digits; if `plain`, only those of ASCII."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).casefold()
        text = text if plain else _NOT_ASCII_OR_WORD.sub("", text)
    return text.replace("%20", "").encode("ascii" if plain else "utf-8", "ignore").translate(_LOWER_CASE, _PUNCTUATION)


def _opening(spelt: str) -> str:
    """What a mention's first token must give. It rules out nearly every word without forming any run."""
    return spelt[:1] if spelt[:1] != "<" and not _SPACED_LETTER.match(spelt) else "".join(tokens(spelt.upper())[:1])[:3]


def marks_of(keys: Keys, tenant: str, spellings: Iterable[str], capitalised: Iterable[str] = ()) -> SubjectMarks:
    """`capitalised` values are ordinary words too, and count only when they are not written in lower case."""
    anyhow, strict = ({spelling(each) for each in group} - {""} for group in (spellings, capitalised))
    return {
        "spellings": sorted(keys.digest("mention", tenant, each) for each in anyhow),
        "capitalised": sorted(keys.digest("mention", tenant, each) for each in strict),
        "openings": sorted({keys.digest("opening", tenant, _opening(each), size=2) for each in anyhow | strict}),
        "lengths": sorted({len(each) for each in anyhow | strict}),
    }


class Mentions:
    """Finds what any of some marks stand for. It is false when there are none."""

    def __init__(self, keys: Keys, tenant: str, marks: Sequence[SubjectMarks]) -> None:
        self._keys, self._tenant, self.marks = keys, tenant, marks
        self._spellings = {digest for each in marks for digest in each["spellings"]}
        self._capitalised = {digest for each in marks for digest in each["capitalised"]}
        self._openings = {digest for each in marks for digest in each["openings"]}
        self._lengths = {length for each in marks for length in each["lengths"]}
        self._longest = max(self._lengths, default=0)
        self._may_open = lru_cache(maxsize=100_000)(self._opens)

    def __bool__(self) -> bool:
        return bool(self._lengths)

    def _opens(self, token: str) -> bool:
        return self._keys.digest("opening", self._tenant, _opening(_fold(token)), size=2) in self._openings

    def find(self, text: str, *, any_case: bool = False) -> Iterator[tuple[int, int]]:
        """Sorted and disjoint. `any_case` is for file names and addresses, where case means nothing."""
        done = 0
        for match in _TOKEN.finditer(text) if self else ():
            opens = match[1] and match.start() >= done and self._may_open(match[1])
            if opens and (end := self._end(text, match.start(), any_case)):
                yield match.start(), (done := end)

    def _end(self, text: str, start: int, any_case: bool) -> int:
        spelt, position, end = "", start, 0
        for match in _TOKEN.finditer(text, start):
            if not match[1]:
                continue
            if len(spelt) >= self._longest or not _GAP.fullmatch(text, position, match.start()):
                break
            token, position = _fold(match[1]), match.end()
            spelt += _joint(spelt, token) + token
            if len(spelt) in self._lengths:
                digest = self._keys.digest("mention", self._tenant, spelt)
                if digest in self._spellings or (digest in self._capitalised and (any_case or text[start].isupper())):
                    end = position
        return end

    def occur_in(self, text: str) -> bool:
        return next(self.find(text, any_case=True), None) is not None

    def erase(self, text: str, *, any_case: bool = False) -> str:
        parts, position = [], 0
        for start, end in self.find(text, any_case=any_case):
            parts += [text[position:start], ERASED]
            position = end
        return "".join(parts) + text[position:]
