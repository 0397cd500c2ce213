"""Runs the recognisers under a policy."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from catalog.settings.pii import PiiPolicy
from privacy.detection.addresses import addresses
from privacy.detection.finding import NEVER_KEPT, Finding, merged, outside
from privacy.detection.identifiers import identifiers
from privacy.detection.labelled import labelled
from privacy.detection.layout import Layout
from privacy.detection.phones import phones
from privacy.detection.secrets import secrets
from privacy.detection.values import canonical
from privacy.detection.view import HAN, MASK, View, plain, plain_pattern
from privacy.presidio import analyzer
from ragtrail.common.text.scripts import simplified_in_place

if TYPE_CHECKING:
    from privacy.detection.names.alphabetic import AlphabeticNames
    from privacy.detection.names.chinese import ChineseNames

# Masking a value changes its neighbours' context, so the text is read again until nothing more is found. Real text
# settles in a few rounds. The bound keeps the time linear, and lets a question or a path take as many as it can need.
_ROUNDS, _CHARACTERS = 32, 2**22
_EXTENSION = re.compile(r"(?i)\.(?:eml|msg|pdf|docx?|xlsx?|pptx?|txt|md|html?|csv|jsonl?|rtf|odt|png|jpe?g)$")
_UNMASKED = re.compile(rf"[^{MASK}\s](?:[^{MASK}]*[^{MASK}\s])?")

_Recogniser = Callable[[str], Iterable[Finding]]


class Detector:
    """Thread-safe. Models and Presidio are loaded when a text first needs them."""

    def __init__(self, model: str) -> None:
        self.model = model  # the one that finds names

    def find(self, text: str, policy: PiiPolicy) -> list[Finding]:
        """Sorted, disjoint findings. Once they are replaced by placeholders, the text holds no more."""
        return _settle(text, policy, lambda rest: self._alphabetic.find(rest) + self._chinese_names(rest))

    def find_patterns(self, text: str, policy: PiiPolicy) -> list[Finding]:
        """Like `find`, for every type but names."""
        return _settle(text, policy, lambda rest: [])

    def find_file_name(self, path: str, policy: PiiPolicy) -> list[Finding]:
        """Like `find`, for a path, where case means little and `_`, `-` and `.` stand for spaces."""
        stem = _EXTENSION.sub("", path)  # the extension would pass for the end of a mail address
        return _settle(stem, policy, lambda rest: self._alphabetic.find_in_path(rest) + self._chinese_names(rest))

    def _chinese_names(self, text: str) -> list[Finding]:
        return self._chinese.find(simplified_in_place(text)) if re.search(f"[{HAN}]", text) else []

    @cached_property
    def _alphabetic(self) -> "AlphabeticNames":
        from privacy.detection.names.alphabetic import AlphabeticNames

        return AlphabeticNames(self.model)

    @cached_property
    def _chinese(self) -> "ChineseNames":
        from privacy.detection.names.chinese import ChineseNames

        return ChineseNames()


def _settle(text: str, policy: PiiPolicy, names: _Recogniser) -> list[Finding]:
    if "all" in policy.keep:
        return []
    base = plain(text, policy.patterns)
    found: list[Finding] = []
    for _ in range(max(_ROUNDS, _CHARACTERS // (len(text) + 1))):
        view = View(base.text, ((finding.start, finding.end, MASK) for finding in found))
        if not (new := _round(view.text, policy, names)):
            return [base.in_source(finding) for finding in found]
        found = sorted([*found, *map(view.in_source, new)])
    raise RecursionError("Each value that is masked in this text exposes another.")


def _round(text: str, policy: PiiPolicy, names: _Recogniser) -> list[Finding]:
    """Names are sought only once the other values are masked, which spares the models a second reading."""
    layout = Layout(simplified_in_place(text))
    built_in = _built_in(layout)
    values = [*_own(text, policy), *(_optional(layout, policy, built_in) if policy.detect else ()), *built_in]
    kept = {value for value in merged(values) if _stays(value.type, text[value.start : value.end], policy)}
    # An address may run on over another value, which must not be kept with it.
    shields = [*(value for value in kept if value.type != "LOCATION"), *_allowed_phrases(text, policy)]
    wanted = [value for value in outside(values, shields) if not policy.keeps(value.type) and value not in kept]
    if not (found := _between_masks(text, wanted)) and not policy.keeps("PERSON"):
        return _between_masks(text, outside(names(text), [*shields, *kept]))
    return found


def _built_in(layout: Layout) -> list[Finding]:
    found = [*secrets(layout), *identifiers(layout), *labelled(layout), *addresses(layout)]
    return found + phones(layout, (each for each in found if each.type in ("EMAIL_ADDRESS", "LOCATION")))


def _between_masks(text: str, findings: list[Finding]) -> list[Finding]:
    """Merges the findings, and cuts them where they would cover a placeholder."""
    pieces = ((each, match) for each in merged(findings) for match in _UNMASKED.finditer(text, each.start, each.end))
    return [Finding(*match.span(), each.type) for each, match in pieces]


def _own(text: str, policy: PiiPolicy) -> Iterator[Finding]:
    for kind, pattern in policy.patterns.items():
        yield from (Finding(*match.span(), kind) for match in re.finditer(plain_pattern(pattern), text) if match[0])


def _optional(layout: Layout, policy: PiiPolicy, built_in: list[Finding]) -> Iterator[Finding]:
    """Presidio is shown no card or secret: as part of another value, such as a URL, it would reach the vault."""
    hidden = {at for each in built_in if each.type in NEVER_KEPT for at in range(each.start, each.end)}
    text = "".join(MASK if at in hidden else character for at, character in enumerate(layout.text))
    for start, end, kind, context in analyzer.analyze(policy.detect, text):
        words = "|".join(map(re.escape, context)).lower()
        if not words or re.search(rf"(?<![a-z])(?:{words})s?(?![a-z])", layout.before(start)):
            yield from _between_masks(text, [Finding(start, end, kind)])


def _stays(kind: str, value: str, policy: PiiPolicy) -> bool:
    return policy.keeps(kind) or (bool(policy.allow) and canonical(kind, value) in _spellings(kind, policy.allow))


@lru_cache(maxsize=256)
def _spellings(kind: str, allow: tuple[str, ...]) -> frozenset[str]:
    return frozenset(canonical(kind, phrase) for phrase in allow)


def _allowed_phrases(text: str, policy: PiiPolicy) -> Iterator[Finding]:
    for phrase in policy.allow:
        if words := plain(phrase).text.split():
            pattern = r"[\s_-]".join(map(re.escape, words))
            yield from (Finding(*match.span(), "") for match in re.finditer(pattern, text, re.IGNORECASE))
