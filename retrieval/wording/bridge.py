"""A question in the documents' words.

A first search with every `guess` finds passages that the asker may read. Only what those say is then added to the
question, so a forbidden document's words can change nothing.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ragtrail.common.text.characters import HAN
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.scripts import simplified
from retrieval.model_text import embeddable, searchable
from retrieval.passages import Passage
from retrieval.terms import STOP_WORDS
from retrieval.wording import phrases, specifics, spelling, thesaurus
from retrieval.wording.glossary import Glossary
from retrieval.wording.thesaurus import Synonyms

#: How many passages lend their words.
SAMPLE = 40
_MOST_SYNONYMS = 3  # after one phrase; more would drown the question
# Chinese has no spaces, so its small words must be taken out before characters are paired.
_SMALL_WORDS = re.compile(
    "为什么|什么|怎么[办样]?|如何|多少|是否|可以|请问|没有|[我你他她的了吗呢吧啊呀么啥咋哪谁几是有能要还就都在和]"
)
_WORD = re.compile(rf"([{HAN}]+)|[^\W_{HAN}]+(?:['’][a-z]+)?")


class Concept(NamedTuple):
    """One thing that a question mentions."""

    keys: Sequence[str]  # of the phrases that say it
    weight: float  # the fewer passages have it, the more


@dataclass(frozen=True, slots=True)
class Wording:
    corrected: str  # without slips, in Simplified characters
    plain: str  # the same, with what abbreviations and the glossary's terms mean
    expanded: str  # with the thesaurus's terms too, which find more but may be of another sense of a word
    concepts: Sequence[Concept]

    @property
    def forms(self) -> list[str]:
        """What to search for."""
        return list(dict.fromkeys((self.expanded, self.plain)))

    @property
    def is_reworded(self) -> bool:
        return self.expanded not in (self.corrected, _with_days(self.corrected))

    @property
    def weight(self) -> float:
        return sum(each.weight for each in self.concepts)

    def share_in(self, text: str) -> float:
        """How much of the question the text mentions."""
        key = phrases.key(text)
        return sum(each.weight for each in self.concepts if any(phrase in key for phrase in each.keys)) / (
            self.weight or 1
        )


class _Phrase(NamedTuple):
    start: int
    end: int
    synonyms: list[str]


def guess(question: str) -> str:
    """The question, followed by every word that a document might have in place of one of its own."""
    text = " ".join([simplified(question), *spelling.guesses(question)])
    terms = (term for each in _known_phrases(text, thesaurus.for_question(text)) for term in each.synonyms)
    return _with_days(" ".join([text, *dict.fromkeys(terms)]))


def bridged(question: str, sample: Sequence[Passage], glossary: Glossary) -> Wording:
    """`sample` is what a search for the `guess` found. None of its personal values gets into the wording."""
    texts = [embeddable(searchable(each.heading, each.context, each.text)) for each in sample]
    keys = [phrases.key(text) for text in texts]
    groups = [(term, *others) for term, others in glossary.items()]
    groups += (pair for text in texts for pair in thesaurus.abbreviations_in(text))
    defined = thesaurus.of_groups((group, ()) for group in groups)
    sources = [defined, *thesaurus.for_question(question)]
    counts = Counter(token for key in keys for token in key.split())
    names = phrases.key(" ".join(value for each in sample for value in each.originals.values()))

    def commonness(word: str) -> int:
        return counts[phrases.key(word).strip()] + any(phrases.entry(word) in each for each in sources)

    text = spelling.corrected(simplified(question), commonness, lambda word: phrases.key(word) in names)
    text = specifics.with_codes_as_in(text, "\n".join(texts))
    known = _in_use(_known_phrases(text, sources), keys)
    concepts = [
        Concept(each, math.log((SAMPLE + 1) / (_frequency(each, keys) + 0.5))) for each in _concepts(text, known)
    ]
    plain = _spelt_out(text, [defined, thesaurus.short_forms()], keys)
    return Wording(text[:LONGEST_QUESTION], _with_days(plain), _with_days(_expanded(text, known)), concepts)


def _spelt_out(text: str, sources: Sequence[Synonyms], keys: Sequence[str]) -> str:
    """A term that no passage has gives way to one that some have, since brackets puzzle the reranker.

    One with a digit stays: it names one thing, such as a form, and its synonyms only the topic.
    """
    for each in reversed(_in_use(_known_phrases(text, sources), keys)):
        term = text[each.start : each.end]
        if each.synonyms and not any(map(str.isdigit, term)) and not _frequency([phrases.key(term)], keys):
            commonest = max(each.synonyms, key=lambda other: _frequency([phrases.key(other)], keys))
            text = f"{text[: each.start]}{commonest}{text[each.end :]}"
    return _expanded(text, _in_use(_known_phrases(text, sources), keys))


def _in_use(known: Iterable[_Phrase], keys: Sequence[str]) -> list[_Phrase]:
    """Each with only those synonyms that some passage has."""
    return [
        each._replace(synonyms=[term for term in each.synonyms if _frequency([phrases.key(term)], keys)])
        for each in known
    ]


def _with_days(text: str) -> str:
    """Spreadsheets' dates are read as ISO dates."""
    return " ".join([text, *sorted(day for day in specifics.days(text) if day not in text)])[:LONGEST_QUESTION]


def _frequency(wanted: Sequence[str], keys: Sequence[str]) -> int:
    return sum(any(phrase in key for phrase in wanted) for key in keys)


def _known_phrases(text: str, sources: Sequence[Synonyms]) -> Iterator[_Phrase]:
    """A single Chinese character says too little, and a short form such as IT reads like a small word."""

    def synonyms(entry: str) -> list[str]:
        is_telling = len(entry) > 1 and entry not in STOP_WORDS
        return list(dict.fromkeys(term for each in sources for term in each.get(entry, ()))) if is_telling else []

    for start, end in phrases.find(text, synonyms):
        yield _Phrase(start, end, synonyms(phrases.entry(text[start:end])))


def _expanded(text: str, known: Sequence[_Phrase]) -> str:
    said = phrases.key(text)
    for each in reversed(known):
        if new := [term for term in each.synonyms if phrases.key(term) not in said]:
            text = f"{text[: each.end]} ({', '.join(new[:_MOST_SYNONYMS])}){text[each.end :]}"
    return text


def _concepts(text: str, known: Sequence[_Phrase]) -> list[tuple[str, ...]]:
    """The known phrases, and the words between them; in Chinese, the pairs of characters."""
    found = [(text[each.start : each.end], *each.synonyms) for each in known]
    for each in reversed(known):
        text = f"{text[: each.start]} {text[each.end :]}"
    for match in _WORD.finditer(_SMALL_WORDS.sub(" ", text)):
        if han := match[1]:
            found += ((han[start : start + 2],) for start in range(max(len(han) - 1, 1)))
        elif re.split("['’]", match[0])[0].casefold() not in STOP_WORDS:
            found.append((match[0],))
    return list(dict.fromkeys(tuple(map(phrases.key, each)) for each in found))
