"""Words become spans: stretches of one line that no wide gap or drawn line parts."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from pipelines.parsers.normalise import UNSPACED
from pipelines.parsers.pdf_and_ocr.layout import Rule, Span, is_figure
from pipelines.parsers.pdf_and_ocr.text_layer.words import Characters, Word
from pipelines.parsers.structure import marks

_UNSPACED = re.compile(f"[{UNSPACED}]")
_LEADER = re.compile(r" ?(?:[.·…] ?){6,}")
_WIDEST_SPACE = 0.95  # times the text's size
_WIDEST_SPACE_IN_A_NUMBER = 0.7
_NARROWEST_CELL_GAP = 0.42
_MOST_PARTS = 5  # more wide spaces make a justified line
_LARGEST_SHIFTED = 0.9


def in_place(words: list[Word]) -> list[Word]:
    """A symbol from another font may be drawn after the rest of its line, into a gap that was left for it."""
    result: list[Word] = []
    for word in words:
        index, slack = len(result), 0.2 * word.size
        while index and abs(result[index - 1].baseline - word.baseline) < slack and result[index - 1].left > word.left:
            index -= 1
        is_gap = 0 < index < len(result) and abs(result[index - 1].baseline - word.baseline) < slack
        fits = is_gap and result[index - 1].right - slack < word.left and word.right < result[index].left + slack
        result.insert(index if fits and not any(map(str.isalpha, word.text)) else len(result), word)
    return result


def cut_at_rules(words: Iterable[Word], uprights: list[Rule], characters: Characters) -> Iterator[Word]:
    """In narrow columns, the last character of one cell and the first of the next can be as close as in a word."""
    for word in words:
        crossing = _rules_between(word.left + 1, word.right - 1, word, uprights) if len(word.indexes) > 1 else []
        if not crossing or word.text == marks.STRUCK:
            yield word
            continue
        gaps = pairwise(characters.extent(index, word.angle) for index in word.indexes)
        cuts = [
            index
            for index, ((_, left), (right, _)) in enumerate(gaps, word.indexes[1])
            if right - left > 0.1 * word.size and any(left - 0.5 < x < right + 0.5 for x in crossing)
        ]
        yield from (part for part in characters.cut(word, cuts) if part.text)


def spans_of(words: Iterable[Word], uprights: list[Rule]) -> Iterator[Span]:
    run: list[Word] = []
    for word in words:
        if run and (not _follows(run, word) or _is_ruled_off(run[-1], word, uprights)):
            yield _with_parts(run)
            run = []
        run.append(word)
    if run:
        yield _with_parts(run)


def _follows(run: list[Word], word: Word) -> bool:
    last = run[-1]
    size = max(last.size, word.size)
    if abs(word.baseline - last.baseline) >= 0.7 * size or word.angle != last.angle:
        return False
    distance = (word.left - last.right) / size
    if word.angle % 90 or -0.7 < distance < _WIDEST_SPACE_IN_A_NUMBER:
        return True
    # Justified text stretches the space after a sentence most.
    widest = _WIDEST_SPACE * (1.4 if last.text[-1] in ".,:;?!" and len(run) > 1 else 1)
    return 0 < distance < widest and not (word.text[0].isdigit() and is_figure(last.text) and last.text[-1].isdigit())


def _is_ruled_off(last: Word, word: Word, uprights: list[Rule]) -> bool:
    slack = 1 if word.left - last.right > 0.1 * word.size else 0
    return bool(uprights and _rules_between(last.right - slack, word.left + slack, word, uprights))


def _rules_between(left: float, right: float, word: Word, uprights: list[Rule]) -> list[float]:
    between = uprights[bisect(uprights, (left,)) : bisect(uprights, (right,))]
    return [rule.position for rule in between if rule.start <= word.middle <= rule.end]


def _with_parts(run: list[Word]) -> Span:
    wide = [at for at in range(1, len(run)) if run[at].left - run[at - 1].right > _NARROWEST_CELL_GAP * run[at].size]
    if not 0 < len(wide) < _MOST_PARTS:
        return _joined(run)
    return replace(_joined(run), parts=[_joined(run[start:end]) for start, end in pairwise([0, *wide, len(run)])])


def _joined(run: list[Word]) -> Span:
    main = sorted(run, key=lambda word: word.size)[len(run) // 2]
    texts = [word.text for word in run]
    if any(word.baseline != main.baseline for word in run):
        texts, main = _with_shifts(run, main)
    parts = [texts[0]]
    for (before, word), text in zip(pairwise(run), texts[1:], strict=True):
        parts.append(f" {text}" if _is_spaced(before, word) else text)
    text = _LEADER.sub(" … ", "".join(parts)).strip()
    top, is_bold = main.baseline - 0.8 * main.size, all(word.bold for word in run)
    return Span(text, run[0].left, top, run[-1].right, top + main.size, main.size, is_bold)


def _with_shifts(run: list[Word], main: Word) -> tuple[list[str], Word]:
    """The words' texts, with superscripts and subscripts marked; and a word that stands on the line."""
    texts: list[str] = []
    base = run[1] if len(run) > 1 and _shift(run[0], run[1]) > 0 else run[0]
    for word in run:
        shift = _shift(word, base)
        if not shift or word.text == marks.STRUCK:
            base = word
            texts.append(word.text)
            continue
        main = base if word is main else main
        texts.append(marks.superscript(word.text.replace("∗", "*")) if shift > 0 else marks.subscript(word.text))
    return texts, main


def _shift(word: Word, base: Word) -> float:
    """How far a word in smaller type stands above the line, or 0."""
    rise = (base.baseline - word.baseline) / base.size
    is_smaller = 0.4 * base.size < word.size < _LARGEST_SHIFTED * base.size
    return rise if is_smaller and (rise > 0.2 or rise < -0.08) else 0


def _is_spaced(before: Word, word: Word) -> bool:
    distance = (word.left - before.right) / max(word.size, before.size)
    unspaced = len(_UNSPACED.findall(before.text[-1] + word.text[0]))
    if marks.STRUCK in (before.text, word.text) and distance < 0.1:
        return False
    return distance > (0.45 if unspaced else 0.17) or (word.follows_space and unspaced < 2 and distance > 0.03)
