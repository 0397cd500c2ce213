"""Asks the model how likely each word of a run is to be part of a name.

It first reads a run with a few words around it, which rules out most products and terms. What might be a name is read
again in its whole sentence, where the model judges better.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain

from inference import tagger
from privacy.detection.finding import Finding
from privacy.detection.names.lexicon import Lexicon
from privacy.detection.names.runs import MARKUP, Run, context
from privacy.detection.view import HAN, MASK, View

Tag = Callable[[Sequence[str]], list[list[tagger.Word]]]
Scores = dict[Run, list[float]]

_POSSIBLE, _WORTH_READING = 0.01, 0.08  # for a second glance, and for reading the sentence
_IN_LINE = rf"(?:[^\n|{HAN}。]|\n(?=[a-z]))"
# A very short sentence says little, so it is read with the next.
_SENTENCE = re.compile(rf"{_IN_LINE}{{30,300}}?(?<=[a-z]{{3}}[.!?]) (?={_IN_LINE}{{20}})|{_IN_LINE}{{1,300}}(?!\w)")
_NOISE = re.compile(rf"{MASK}|{MARKUP.pattern}")
_PROSE = re.compile(r"(?:^| )[a-z]{2,}(?![\w:/@])")
_SOMEONE = re.compile(r"\b(?:[Hh](?:e|is|im|er)|[Ss]he)\b")
_IN_TARGET = re.compile(r"\]\([^)]*$|://\S*$")


class Reading:
    def __init__(self, text: str, tag: Tag, lexicon: Lexicon) -> None:
        self.text, self._tag, self._lexicon = text, tag, lexicon

    def scores(self, groups: Sequence[Sequence[Run]], others: Sequence[Run]) -> Scores:
        """For one or two runs of each group, and for any run in a sentence that was read anyway."""
        glanced = dict(self._glance([group[0] for group in groups]))
        glanced |= self._glance([run for group in groups if max(glanced[group[0]]) > _POSSIBLE for run in group[1:2]])
        sentences = {self._sentence(run) for run, scores in glanced.items() if max(scores) > _WORTH_READING}
        read = self._read([each for each in sentences if each])
        placed = ((run, self._sentence(run)) for run in chain(*groups, others) if read)
        return glanced | {run: _of_words(run, read[sentence]) for run, sentence in placed if sentence in read}

    def in_prose(self, run: Run) -> bool:
        return self._sentence(run) is not None

    def tells_of_someone(self, run: Run) -> bool:
        """Whether its sentence has a word such as `he` or `her`. Manuals and policies seldom do."""
        sentence = self._sentence(run)
        return bool(sentence and _SOMEONE.search(self.text, *sentence))

    def _glance(self, shown: Sequence[Run]) -> Iterator[tuple[Run, list[float]]]:
        windows = [self._window(run) for run in shown]
        for run, (before, *_), tagged in zip(shown, windows, self._tag(list(map("".join, windows))), strict=True):
            shift = run[0].start - len(before)
            yield run, _of_words(run, [(tag.start + shift, tag.person) for tag in tagged])

    def _window(self, run: Run) -> tuple[str, str, str]:
        before, after = context(self.text, run)
        if not before and not after and len(run) > 1 and all(self._lexicon.fits(word.text) for word in run):
            before = "By "  # alone on a line or in a cell, unknown names look like firms to the model
        return before, self.text[run[0].start : run[-1].end].replace("_", " "), after

    def _read(self, sentences: list[tuple[int, int]]) -> dict[tuple[int, int], list[tuple[int, float]]]:
        views = [_without_markup(self.text[start:end]) for start, end in sentences]
        tagged = zip(sentences, views, self._tag([view.text for view in views]), strict=True)
        return {
            span: [(span[0] + view.in_source(Finding(tag.start, tag.end, "")).start, tag.person) for tag in tags]
            for span, view, tags in tagged
        }

    def _sentence(self, run: Run) -> tuple[int, int] | None:
        """The sentence that holds the run. A title, a cell or a link's target is none."""
        index = bisect_right(self._sentences, run[0].start, key=lambda sentence: sentence[0]) - 1
        if index < 0 or (sentence := self._sentences[index])[1] < run[-1].end:
            return None
        in_target = _IN_TARGET.search(self.text, sentence[0], run[0].start)
        return None if in_target else sentence

    @cached_property
    def _sentences(self) -> list[tuple[int, int]]:
        return [match.span() for match in _SENTENCE.finditer(self.text) if _PROSE.search(match[0])]


def _without_markup(sentence: str) -> View:
    replacements = {MASK: "someone", "_": " "}
    return View(sentence, ((*match.span(), replacements.get(match[0], "")) for match in _NOISE.finditer(sentence)))


def _of_words(run: Run, tags: list[tuple[int, float]]) -> list[float]:
    return [max((score for at, score in tags if word.start <= at < word.end), default=0.0) for word in run]
