"""Tells ordinary English words from those that might be names, so that the model reads little."""

import re
from functools import lru_cache

from inference.tagger import Tagger
from privacy.detection.dictionary import CALENDAR, PRODUCTS, english, is_english, words

#: Given names that are more often ordinary words or products. They count when another capitalised word follows.
WORD_NAMES = words("""
    amber april art august autumn bob brook buck chip clay cliff crystal daisy dawn destiny don dot drew faith gene
    ginger grant guy hazel heath holly hope hunter iris ivy jade joy june lance lily may melody miles misty olive pat
    pearl penny ray reed rich river rob robin rose ruby sandy sky sue summer violet wade will woody
    athena aurora cassandra claude hugo siri
""")
_PEOPLES = words("american british canadian chinese english european french japanese spanish")
TITLES = words("mr mrs ms miss mx dr prof professor sir dame madam herr frau mme")
RANKS = words("king queen prince princess lord lady captain colonel lieutenant sergeant admiral senator judge")
PARTICLES = words("van von der den de del della di da dos das du la le bin ibn al el ter ten")
JOINED_PARTICLES = ("al-", "el-", "d'")
GREETINGS = words("dear hi hello hey thanks regards cheers sincerely")
_NEVER = PRODUCTS | CALENDAR | TITLES | GREETINGS | _PEOPLES | words("inc ltd corp internet ebook god")

_COMMON = 1500  # a rank in the vocabulary, which begins with a thousand single characters
_ABBREVIATION = re.compile("[b-df-hj-np-tv-xz]{3,}")
# Names have one capital, or one more after a prefix: McKay, DeShawn, O'Neil. GitHub and TiDB are products.
_NAME_CASE = re.compile(r"(?:Ma?c|D[aeiu]|L[ae]|Van|Fitz|[OD]')?[^\W\d_][^\W\dA-Z_]+(?:['-][^\W\d_][^\W\dA-Z_]*){0,3}")


class Lexicon:
    """A spelling dictionary says whether a word is written with a capital, without, or both ways.

    For the last kind, the name model's vocabulary, which is ordered by frequency, says which way is the commoner.
    """

    def __init__(self, tagger: Tagger) -> None:
        self._rank = tagger.rank
        self.rare = lru_cache(maxsize=50_000)(self._rare)

    def proper(self, word: str) -> bool:
        """Whether it is a known proper noun, however it is written here."""
        return word.title() in english() and self.rare(word.title())

    def fits(self, word: str) -> bool:
        """Whether it can be part of a name without asking the model: a rare word, an initial or a particle."""
        return self.rare(word) or len(word) == 1 or word.lower() in PARTICLES

    def listed(self, word: str) -> bool:
        """Whether it can be a proper noun at all, like Hope or Page."""
        return word in english()

    def allows(self, word: str) -> bool:
        return self.fits(word) or self.listed(word)

    def coined(self, word: str) -> bool:
        """Whether it is unknown and made of two ordinary words, as products and jargon are."""
        lower = word.lower()
        halves = ((lower[:cut], lower[cut:]) for cut in range(2, len(word) - 2))
        return len(word) > 7 and not self.listed(word) and any(map(english().issuperset, halves))

    def surname(self, word: str) -> bool:
        """Whether it is an ordinary word that is capitalised nearly as often as not, like Green and Young."""
        if word.title() not in english() or word.lower() in _NEVER:
            return False
        capital, small = self._rank(word.title()), self._rank(word.lower())
        return capital is not None and small is not None and small > _COMMON and capital < 1.7 * small

    def common(self, word: str) -> bool:
        """Whether it is among the few hundred commonest words."""
        return (self._rank(word.lower()) or _COMMON) < _COMMON

    def _rare(self, word: str) -> bool:
        """Whether a capitalised word is shaped like a name, and neither an ordinary word nor a product."""
        lower = word.lower()
        if word.startswith(JOINED_PARTICLES):
            return self.rare(re.split("['-]", word, maxsplit=1)[1] or word.upper())
        if not _NAME_CASE.fullmatch(word) or lower in _NEVER or _ABBREVIATION.fullmatch(lower):
            return False
        if "-" in word:
            first, *rest = word.split("-")
            return self.rare(first) or (len(first) == 2 and any(part[0].isupper() and self.rare(part) for part in rest))
        if not self.listed(word) and is_english(word):
            return False
        capital, small = self._rank(word), self._rank(lower)  # equal in an uncased vocabulary
        if small is not None:
            return capital is not None and capital < small
        return capital is not None or lower not in english()
