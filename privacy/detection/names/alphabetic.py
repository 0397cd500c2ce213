"""Names in English and other alphabetic text.

The model is far too slow to read whole documents. It is shown only the runs of capitalised words that are not
ordinary, with a few words around them, and each distinct run at most twice.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import inf
from statistics import fmean

from inference.tagger import Tagger
from privacy.detection.finding import Finding, merged, outside
from privacy.detection.names import casing, rules
from privacy.detection.names.cache import remembered
from privacy.detection.names.lexicon import CALENDAR, PRODUCTS, TITLES, WORD_NAMES, Lexicon
from privacy.detection.names.runs import Run, Word, context, inside_sentence, runs, span

_READINGS = 2
# How probable the model must find a name: after a greeting, of several words, of one known word, of one unknown word.
_GREETED, _SEVERAL, _KNOWN, _UNKNOWN = 0.1, 0.3, 0.5, 0.8

_GREETING = re.compile(r"(?im)(?:\bi am|\bi'm|^(?:dear|hi|hello|thanks|regards)),?\s$")
_SPEECH = "(?:said|says|told|tells|asked|asks|wrote|writes|replied|added|explained|according to)"
_SPEECH_BEFORE = re.compile(rf"\b{_SPEECH} $")
_PERSON_AFTER = re.compile(rf" ?'s\b| ?,? (?:{_SPEECH}|who|himself|herself|was|had)\b")
_THING_BEFORE = re.compile(r"\b(?:the|an?|our|your|in|on|via|using|use|uses|into|install|open|run) \[?$", re.IGNORECASE)
_THING_AFTER = re.compile(
    r"(?:'s)? (?:Inc|LLC|Ltd|Corp|Group|Company|Bank|University|College|School|Hospital|Foundation|Institute|Museum"
    r"|Library|Award|Prize|Act|Day|Cent(?:er|re)|Theat(?:er|re)|Stadium|Airport|County|Park|Street|Avenue|Road|Square"
    r"|Boulevard|Highway)\b"
)
_ALSO_HEADINGS = {"Max", "Min", "Bill", "Mark"}
_OBJECT = re.compile(r" (?:the|an?|any|all|each|your|our|it|them|this|these)\b")
_CAPITAL_AFTER = re.compile(" [A-Z][a-z]")
_DOMAIN = re.compile(r"(?<=[/.])[a-z]{1,30}(?=\.(?:com|org|io|net|biz|dev)\b)")


class AlphabeticNames:
    def __init__(self, model: str) -> None:
        tagger = Tagger(model)
        self._tag = remembered(tagger.tag)
        self._lexicon = Lexicon(tagger)

    def find(self, text: str) -> list[Finding]:
        return self._find(casing.recased(text, self._lexicon), text)

    def find_in_path(self, path: str) -> list[Finding]:
        joined = [Finding(*match.span(), "PERSON") for match in casing.joined_names(path, self._lexicon)]
        return [*joined, *self._find(casing.recased_path(path, self._lexicon), path)]

    def _find(self, text: str, original: str) -> list[Finding]:
        every = list(runs(text))
        names = list(rules.in_fields(text, self._lexicon))
        names += (name for run in every for name in rules.announced(text, run, self._lexicon))
        unsettled = set(outside(map(span, every), map(span, names)))
        names += self._read(text, [run for run in every if span(run) in unsettled])
        return _rejoined(original, merged([*map(span, names), *rules.mentions(text, every, names, self._lexicon)]))

    def _read(self, text: str, candidates: list[Run]) -> Iterator[Run]:
        groups = self._promising(text, candidates)
        shown = [run for group in groups for run in group[:_READINGS]]
        scores = dict(zip(shown, self._scores(text, shown), strict=True))
        for group in groups:
            mean = [fmean(column) for column in zip(*(scores[run] for run in group[:_READINGS]), strict=True)]
            for stretch in self._stretches(group[0], mean):
                if self._accepts(text, [run[stretch] for run in group], max(mean[stretch])):
                    yield from (run[stretch] for run in group)

    def _promising(self, text: str, candidates: list[Run]) -> list[list[Run]]:
        """The runs worth reading, grouped by their words."""
        # A word that the text also writes in lower case, or as a domain, is a term, a company or a product.
        terms = {*re.findall(r"(?<= )[a-z]{1,30}(?=[ ,])", text), *_DOMAIN.findall(text)}
        alike: dict[tuple[str, ...], list[Run]] = defaultdict(list)
        for run in candidates:
            term = run[0].text.lower() in terms and not self._lexicon.proper(run[0].text)
            if self._may_hold_name(run) if len(run) > 1 else not term and self._may_stand_alone(text, run[0]):
                alike[tuple(word.text for word in run)].append(run)
        return list(alike.values())

    def _may_hold_name(self, run: Run) -> bool:
        return any(self._lexicon.rare(word.text) for word in run) or any(
            word.text.lower() in WORD_NAMES and after.text.istitle() for word, after in pairwise(run)
        )

    def _may_stand_alone(self, text: str, word: Word) -> bool:
        """A rare word may, and so may one like Green or Hope with a capital that no sentence explains."""
        lower = word.text.lower()
        if self._lexicon.rare(word.text):
            return not self._lexicon.coined(word.text)
        ambiguous = word.text.istitle() and inside_sentence(text, word) and lower not in CALENDAR
        return ambiguous and (lower in WORD_NAMES or self._lexicon.surname(word.text) or _acts(text, word))

    def _scores(self, text: str, shown: list[Run]) -> Iterator[list[float]]:
        windows = [self._window(text, run) for run in shown]
        for run, (before, *_), tagged in zip(shown, windows, self._tag(list(map("".join, windows))), strict=True):
            shift = len(before) - run[0].start
            starts = [(tag.start - shift, tag.person) for tag in tagged]
            yield [max((score for at, score in starts if word.start <= at < word.end), default=0.0) for word in run]

    def _window(self, text: str, run: Run) -> tuple[str, str, str]:
        before, after = context(text, run)
        if not before and not after and len(run) > 1 and all(self._lexicon.fits(word.text) for word in run):
            before = "By "  # alone on a line or in a cell, unknown names look like firms to the model
        return before, text[run[0].start : run[-1].end].replace("_", " "), after

    def _stretches(self, run: Run, scores: list[float]) -> Iterator[slice]:
        """The parts of a run that could be names: rare words, and ordinary ones that the model takes for names."""
        possible = [self._possible(word.text, score) for word, score in zip(run, scores, strict=True)]
        for inside, stretch in groupby(range(len(run)), key=possible.__getitem__):
            indexes = list(stretch)
            if inside and (capitalised := [index for index in indexes if run[index].text[0].isupper()]):
                yield slice(indexes[0], capitalised[-1] + 1)

    def _possible(self, word: str, score: float) -> bool:
        likely = word.istitle() and score > (0.5 if self._lexicon.listed(word) else 0.9)
        return (likely or self._lexicon.fits(word)) and word.lower() not in TITLES

    def _accepts(self, text: str, occurrences: list[Run], score: float) -> bool:
        name = occurrences[0]
        first = name[0].text.lower()
        if _THING_AFTER.match(text, name[-1].end):
            return False
        if len(name) > 1:
            return score > _SEVERAL and (first not in PRODUCTS or first in WORD_NAMES)
        words = [run[0] for run in occurrences]
        return first not in PRODUCTS and self._may_stand_alone(text, name[0]) and score > self._threshold(text, words)

    def _threshold(self, text: str, occurrences: list[Word]) -> float:
        """The probability that a single word must reach. Most unknown ones are products, whatever the model thinks."""
        word = occurrences[0]
        befores = [text[max(0, each.start - 20) : each.start] for each in occurrences]
        if _GREETING.search(befores[0]):
            return _GREETED
        before, after = context(text, (word,))
        if not inside_sentence(text, word) and _OBJECT.match(after):  # "Bill the client"
            return inf
        in_prose = re.search(r"\b[a-z]{2}", before + after) and not _CAPITAL_AFTER.match(text, word.end)
        if self._lexicon.listed(word.text):
            return _KNOWN if in_prose or word.text not in _ALSO_HEADINGS else inf
        as_a_thing = fmean(bool(_THING_BEFORE.search(before)) for before in befores) > 0.3
        return _UNKNOWN if in_prose and not as_a_thing else inf


def _acts(text: str, word: Word) -> bool:
    """Whether the word is used as a person's name is: with no article, beside a possessive or a verb of speech."""
    before = text[max(0, word.start - 20) : word.start]
    speaks = _SPEECH_BEFORE.search(before) or _PERSON_AFTER.match(text, word.end)
    return bool(speaks) and not _THING_BEFORE.search(before) and word.text.lower() not in PRODUCTS


def _rejoined(text: str, names: list[Finding]) -> list[Finding]:
    """Makes one name of two single words that only a space or a line break parts."""
    single = [name for name in names if " " not in text[name.start : name.end]]
    near = ((one, other) for one, other in pairwise(single) if other.start - one.end <= 2)
    parted = ((one, other) for one, other in near if text[one.end : other.start] in (" ", "\n", " \n"))
    return names + [Finding(one.start, other.end, "PERSON") for one, other in parted if not _fills_line(text, one)]


def _fills_line(text: str, name: Finding) -> bool:
    """A list has one name a line."""
    return text[name.end] == "\n" and (not name.start or text[name.start - 1] == "\n")
