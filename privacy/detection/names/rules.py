"""Alphabetic names that need no model: those that a field or a title announces, and mentions of known ones."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, takewhile

from privacy.detection.dictionary import PRODUCTS
from privacy.detection.finding import Finding
from privacy.detection.layout import Field, Layout
from privacy.detection.names.lexicon import PARTICLES, TITLES, Lexicon
from privacy.detection.names.runs import LETTER, WORD, Run, Word, inside_sentence, runs, span
from privacy.detection.view import MASK

_NAME_FIELD = re.compile(
    "(?:(?:first|last|full|given|family|middle|maiden|employee|contact|patient) ?|sur|fore)names?|姓名"
)
_PERSON_FIELD = re.compile(
    r"name|owner|author|contact|assignee|reporter|manager|employee|attendees?|participants?|approver|reviewer|attn"
    r"|patient|student|candidate|applicant|customer|tenant|passenger|witness|signed"
    r"|(?:approved|signed|written|prepared|reviewed|requested) by|.{0,4}[人者员]"
)
_MAIL_HEADER = re.compile(r"from|to|b?cc|reply to|sender|[发收]件人|抄送")
_MAILBOX = re.compile(rf"(?:^|(?<=[>,;])) *\"?([{LETTER}][{LETTER} .,'-]{{1,60}}?)\"? ?[<(\[]?{MASK}")
_PLAIN_VALUE = re.compile(rf"[ *\"]*+[{LETTER}][{LETTER} .,'-]{{1,60}}+[ *\",]*+")
_INVERTED = re.compile(rf" *+[{LETTER}'-]{{2,30}}, [{LETTER}'-]{{2,30}} *+")
_NO_VALUE = re.compile("(?i)string|text|required|optional|yes|no|none|null|unknown|tbd|varchar|the|your|first|last")
_MY_NAME = re.compile(r"\b(?:my|his|her|first|last|maiden|full) name(?: is|'s| was):? $", re.IGNORECASE)


def in_fields(layout: Layout, lexicon: Lexicon) -> Iterator[Run]:
    text = layout.text
    for field in layout.fields:
        if _NAME_FIELD.fullmatch(field.label):
            yield from _whole_value(text, field, lexicon)
        if _MAIL_HEADER.fullmatch(field.label):
            yield from _display_names(text, field, lexicon)
        if _PERSON_FIELD.fullmatch(field.label):
            yield from _family_first(text, field, lexicon)
            for run in runs(text, field.start, field.end):
                if 1 < len(run) <= 4 and all(lexicon.fits(word.text) for word in run):
                    yield run


def in_columns(layout: Layout, names: list[Run], lexicon: Lexicon) -> list[Run]:
    """Where most of a column's cells are names, so are those like `Hope Long` that could be."""
    starts = {word.start for name in names for word in name}
    columns: dict[str, list[Run]] = defaultdict(list)
    for cell in layout.cells if names else ():
        if value := _words(layout.text, cell.start, cell.end):
            columns[cell.label].append(value)
    named = (values for values in columns.values() if 2 * sum(each[0].start in starts for each in values) > len(values))
    return [value for values in named for value in values if _could_be_name(layout.text, value, lexicon)]


def _could_be_name(text: str, value: Run, lexicon: Lexicon) -> bool:
    start, end = value[0].start, value[-1].end
    single = _INVERTED.fullmatch(text, start, end) or re.fullmatch(f"[{LETTER} '-]+", text[start:end])
    words = [word.text.title() for word in value if not word.text.islower()]
    return bool(single) and 1 < len(words) == len(value) <= 3 and all(map(lexicon.allows, words))


def _words(text: str, start: int, end: int) -> Run:
    return tuple(Word(*match.span(), match[0]) for match in WORD.finditer(text, start, end))


def _whole_value(text: str, field: Field, lexicon: Lexicon) -> Iterator[Run]:
    if _PLAIN_VALUE.fullmatch(text, field.start, field.end):
        value = _words(text, field.start, field.end)
        named = all(word.text[0].isupper() or lexicon.allows(word.text.title()) for word in value)
        if 0 < len(value) <= 5 and named and not _NO_VALUE.fullmatch(value[0].text):
            yield value


def _family_first(text: str, field: Field, lexicon: Lexicon) -> Iterator[Run]:
    """`Ruiz, Ana` is one person where the field is for one."""
    if field.label in ("name", "employee", "patient", "student") and _INVERTED.fullmatch(text, field.start, field.end):
        name = _words(text, field.start, field.end)
        if name and all(lexicon.rare(word.text) for word in name):
            yield name


def _display_names(text: str, field: Field, lexicon: Lexicon) -> Iterator[Run]:
    """`Ana Ruiz <address>` is a person; `Help Desk <address>` and `Acme Billing <address>` are not."""
    for match in _MAILBOX.finditer(text[field.start : field.end]):
        name = _words(text, field.start + match.start(1), field.start + match.end(1))
        titled = [word.text.title() for word in name]
        if any(map(lexicon.fits, titled)) and all(map(lexicon.allows, titled)):
            yield name


def announced(text: str, run: Run, lexicon: Lexicon) -> Iterator[Run]:
    """The words after a title, or after "my name is"."""
    if titles := [index for index, word in enumerate(run[:-1]) if word.text.lower() in TITLES and word.text.istitle()]:
        run = run[titles[-1] + 1 :]
        if not (lexicon.allows(run[0].text) or (run[0].text.istitle() and len(run) == 1)):
            return
    elif not _MY_NAME.search(text[max(0, run[0].start - 20) : run[0].start]):
        return
    yield (run[0], *takewhile(lambda word: lexicon.allows(word.text), run[1:]))


def mentions(text: str, every: list[Run], names: list[Run], lexicon: Lexicon) -> Iterator[Finding]:
    """A word of a known name alone, and two of its words together in any case and order, as in `smith_john`."""
    parts = {word.text.lower() for name in names for word in name if len(word.text) > 1} - PARTICLES
    for word, alone in ((word, len(run) == 1) for run in every for word in run if word.text.lower() in parts):
        stands_out = word.text.lower() in PRODUCTS or (alone and inside_sentence(text, word))
        if lexicon.rare(word.text.title()) or (word.text.istitle() and stands_out):
            yield span((word,))
    neighbours = (pair for name in names for pair in (*pairwise(name), (name[0], name[-1])))
    pairs = {frozenset((one.text.lower(), other.text.lower())) for one, other in neighbours if one != other}
    for one, other in pairwise(re.finditer(rf"[{LETTER}]+", text) if pairs else ()):
        joined = text[one.end() : other.start()] in tuple(" _.+-\n")
        if joined and frozenset((one[0].lower(), other[0].lower())) in pairs:
            yield Finding(one.start(), other.end(), "PERSON")
