"""Names in English and other alphabetic text.

The model is far too slow to read whole documents. It is shown only the runs of capitalised words that are not
ordinary, and each distinct run at most twice.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import inf
from statistics import fmean

from inference.tagger import Tagger
from privacy.detection.dictionary import PRODUCTS
from privacy.detection.finding import Finding, merged, outside
from privacy.detection.layout import Layout
from privacy.detection.names import casing, pinyin, rules
from privacy.detection.names.cache import remembered
from privacy.detection.names.lexicon import GREETINGS, RANKS, TITLES, WORD_NAMES, Lexicon
from privacy.detection.names.reading import Reading
from privacy.detection.names.runs import Run, inside_sentence, is_capitalised, runs, span
from privacy.detection.names.single_words import is_promising, threshold
from privacy.detection.names.things import names_a_thing

# How probable the model must find a name of several words, and one whose words are all ordinary.
_SEVERAL, _ORDINARY = 0.4, 0.9

_BEFORE_A_NAME, _BESIDE_A_NAME = WORD_NAMES | RANKS, TITLES | GREETINGS
_INNER_CAPITAL = re.compile(r"(?:[A-Z][a-z]+-?){2}")
_NICKNAME = re.compile(r' ["“] ?[A-Z][\w .-]{1,20}["”] ')
_SUFFIX = re.compile(r",? [JS]r\b| (?:II|III|IV|VI{1,3}|IX|XI{1,3}|XIV|XVI{0,3})\b")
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
        found = [*joined, *self._find(casing.recased_path(path, self._lexicon), path)]
        return [name for name in found if not pinyin.is_phrase(path[name.start : name.end])]

    def _find(self, text: str, original: str) -> list[Finding]:
        every = list(runs(text))
        layout = Layout(text)
        names = list(rules.in_fields(layout, self._lexicon))
        names += (name for run in every for name in rules.announced(text, run, self._lexicon))
        unsettled = set(outside(map(span, every), map(span, names)))
        names += self._read(text, [run for run in every if span(run) in unsettled])
        names += rules.in_columns(layout, names, self._lexicon)
        spans = [_with_suffix(text, span(name)) for name in names]
        return _rejoined(original, merged([*spans, *rules.mentions(text, every, names, self._lexicon)]))

    def _read(self, text: str, candidates: list[Run]) -> Iterator[Run]:
        reading = Reading(text, self._tag, self._lexicon)
        groups, others = self._sorted(reading, candidates)
        scores = reading.scores(groups, others)
        for group in (*groups, *([run] for run in others if run in scores)):
            mean = [fmean(column) for column in zip(*(scores[run] for run in group if run in scores), strict=True)]
            for stretch in self._stretches(group[0], mean):
                names = [run[stretch] for run in group if not names_a_thing(text, run[stretch])]
                if names and max(mean[stretch]) > self._threshold(reading, names):
                    yield from names

    def _sorted(self, reading: Reading, candidates: list[Run]) -> tuple[list[list[Run]], list[Run]]:
        """The runs worth reading, grouped by their words, and the others."""
        text = reading.text
        # A word that the text also writes in lower case, or as a domain, is a term, a company or a product.
        terms = {*re.findall(r"(?<= )[a-z]{1,30}(?=[ ,])", text), *_DOMAIN.findall(text)}
        alike: dict[tuple[str, ...], list[Run]] = defaultdict(list)
        others: list[Run] = []
        for run in candidates:
            words = tuple(word for word in run if word.text.lower() not in terms or self._lexicon.proper(word.text))
            if words or len(run) > 1:
                worth = self._may_hold_name(run, words) if len(run) > 1 else is_promising(text, run[0], self._lexicon)
                worth = worth or (inside_sentence(text, run[-1]) and reading.tells_of_someone(run))
                (alike[tuple(word.text for word in run)] if worth else others).append(run)
        return [group for group in alike.values() if len(group[0]) > 1 or self._threshold(reading, group) < 1], others

    def _may_hold_name(self, run: Run, telling: Run) -> bool:
        """`telling` are those of its words that count by being rare."""
        return any(self._lexicon.rare(word.text) for word in telling) or any(
            (word.text.lower() in _BEFORE_A_NAME and after.text.istitle())
            or (self._lexicon.surname(word.text) and self._lexicon.surname(after.text))
            for word, after in pairwise(run)
        )

    def _stretches(self, run: Run, scores: list[float]) -> Iterator[slice]:
        """The parts of a run that could be names: rare words, and ordinary ones that the model takes for names."""
        possible = [self._possible(word.text, score) for word, score in zip(run, scores, strict=True)]
        for inside, stretch in groupby(range(len(run)), key=possible.__getitem__):
            indexes = list(stretch)
            if inside and (capitalised := [index for index in indexes if is_capitalised(run[index].text)]):
                yield slice(indexes[0], capitalised[-1] + 1)

    def _possible(self, word: str, score: float) -> bool:
        shaped = word.istitle() or _INNER_CAPITAL.fullmatch(word)
        likely = bool(shaped) and score > (0.5 if self._lexicon.listed(word) else _ORDINARY)
        return (likely or self._lexicon.fits(word)) and word.lower() not in _BESIDE_A_NAME

    def _threshold(self, reading: Reading, occurrences: list[Run]) -> float:
        name = occurrences[0]
        if len(name) == 1:
            words = [run[0] for run in occurrences]
            return threshold(reading.text, words, self._lexicon, in_prose=reading.in_prose(name))
        if name[0].text.lower() in PRODUCTS and name[0].text.lower() not in WORD_NAMES:
            return inf
        return _SEVERAL if self._may_hold_name(name, name) else _ORDINARY


def _with_suffix(text: str, name: Finding) -> Finding:
    return Finding(name.start, suffix.end(), name.type) if (suffix := _SUFFIX.match(text, name.end)) else name


def _rejoined(text: str, names: list[Finding]) -> list[Finding]:
    """Makes one name of two single words that only a space or a line break parts, and of two around a nickname."""
    single = [name for name in names if " " not in text[name.start : name.end]]
    near = ((one, other) for one, other in pairwise(single) if other.start - one.end <= 2)
    parted = ((one, other) for one, other in near if text[one.end : other.start] in (" ", "\n", " \n"))
    pairs = [(one, other) for one, other in parted if not _fills_line(text, one)]
    pairs += (pair for pair in pairwise(names) if _NICKNAME.fullmatch(text, pair[0].end, pair[1].start))
    return names + [Finding(one.start, other.end, "PERSON") for one, other in pairs]


def _fills_line(text: str, name: Finding) -> bool:
    """A list has one name a line."""
    return text[name.end] == "\n" and (not name.start or text[name.start - 1] == "\n")
