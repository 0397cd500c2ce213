"""Finding an erased person in a scrubbed text: in the clear, behind a pseudonym, or by a part of their name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from catalog.documents.names import ERASED
from catalog.erasures.mentions import Mentions, spelling, tokens
from pipelines.indexing.contents import Content
from privacy.detection import Finding
from privacy.detection.finding import merged
from privacy.detection.view import HAN
from privacy.scrubber import Scrubbed
from ragtrail.common.text.characters import PLACEHOLDER

_NAME = re.compile(r"[^\W\d_]+(?:(?:[\s,'’·-]|\. )+[^\W\d_]+){0,4}")
_CHINESE_NAME = re.compile(f"[{HAN}]{{3,4}}")
_ANOTHER_NAME_FOLLOWS = re.compile(r" [A-Z][a-z]")


@dataclass(frozen=True, slots=True)
class Traces:
    """By what a text knows a person, besides their whole name."""

    parts: set[str] = field(default_factory=set)  # of the names that the text holds whole
    pseudonyms: set[str] = field(default_factory=set)

    def __or__(self, other: "Traces") -> "Traces":
        return Traces(self.parts | other.parts, self.pseudonyms | other.pseudonyms)

    def find(self, text: str) -> list[Finding]:
        behind = (match for match in PLACEHOLDER.finditer(text) if match[0] in self.pseudonyms)
        return [*(Finding(*match.span(), "") for match in behind), *_in_the_clear(text, self.parts)]

    def erase(self, text: str) -> str:
        return _erased(text, self.find(text)).text


@dataclass(frozen=True, slots=True)
class Redaction:
    changed: Scrubbed
    traces: Traces


def of(content: Content, mentions: Mentions) -> Redaction:
    """A part of a name counts only in a text that has the whole name: elsewhere it may be someone else's."""
    text, originals = content.text, {name: value for name, value in content.originals.items() if value}
    spans = [Finding(*each, "") for each in mentions.find(text)]
    behind = {name: [value[a:b] for a, b in mentions.find(value, any_case=True)] for name, value in originals.items()}
    people = [each for name, found in behind.items() if name.startswith("<PERSON_") for each in found]
    parts = parts_of([*people, *(text[each.start : each.end] for each in spans)])
    theirs = {name for name, value in originals.items() if behind[name] or _is_made_of(name, value, parts)}
    traces = Traces(parts, theirs)
    return Redaction(_erased(text, [*spans, *traces.find(text)]), traces)


def holds_a_part(content: Content, parts: set[str], anywhere: Mentions) -> bool:
    """In the clear, or behind a pseudonym that is not plainly someone else's name. `anywhere` finds the parts."""
    return any(_in_the_clear(content.text, parts)) or any(
        _is_made_of(name, value, parts) if name.startswith("<PERSON_") else anywhere.occur_in(value)
        for name, value in content.originals.items()
        if value
    )


def _erased(text: str, spans: list[Finding]) -> Scrubbed:
    findings = merged(spans)
    return Scrubbed(text, findings, [ERASED] * len(findings))


def parts_of(names: Iterable[str]) -> set[str]:
    parts = set()
    for name in set(names):
        if _CHINESE_NAME.fullmatch(name):
            parts.add(name[-2:])
        elif _NAME.fullmatch(name) and len(words := tokens(name)) > 1:
            parts |= {word.title() for word in words if len(word) > 1 and not (word.islower() and len(word) < 4)}
    return parts


def _is_made_of(pseudonym: str, value: str, parts: set[str]) -> bool:
    """Such as "Berg" or "A. Berg", but not "Tom Berg"."""
    if not parts or not pseudonym.startswith("<PERSON_"):
        return False
    words = {word for word in spelling(value).split() if len(word) > 1}
    return bool(words) and words <= set(map(spelling, parts))


def _in_the_clear(text: str, parts: set[str]) -> Iterator[Finding]:
    if not parts:
        return
    spelt = {re.escape(form) for part in parts for form in (part, part.upper())}
    forms = "|".join(sorted(spelt, key=len, reverse=True))
    letter = rf"[^\W\d_{HAN}]"
    for match in re.finditer(rf"{PLACEHOLDER.pattern}|{ERASED}|(?P<part>(?<!{letter})(?:{forms})(?!{letter}))", text):
        if match["part"] and not _ANOTHER_NAME_FOLLOWS.match(text, match.end()):
            yield Finding(*match.span(), "")
