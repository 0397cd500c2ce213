"""Replacing personal data with pseudonyms."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate

from catalog.settings import Settings
from catalog.settings.pii import PII_TYPES, PiiPolicy
from catalog.store import Catalog
from privacy import vault
from privacy.detection import VERSION, Detector, Finding
from ragtrail.common.text.characters import printable
from ragtrail.common.text.scrubbed import ScrubbedText

detector = lru_cache(maxsize=2)(Detector)


@dataclass(frozen=True)
class Scrubbed:
    """A text with its findings replaced."""

    source: str = field(repr=False)
    findings: Sequence[Finding]
    placeholders: Sequence[str]

    @cached_property
    def text(self) -> ScrubbedText:
        if not self.findings:
            return ScrubbedText(self.source)
        from privacy.presidio.anonymizer import replaced

        return ScrubbedText("".join(replaced(self.source, self.findings, self.placeholders)))

    @property
    def spellings(self) -> list[tuple[str, str]]:
        """Each placeholder with the text that it replaced."""
        texts = (self.source[finding.start : finding.end] for finding in self.findings)
        return list(zip(self.placeholders, texts, strict=True))

    @property
    def originals(self) -> dict[str, str | None]:
        """What the vault keeps: the first spelling of each value, or nothing where its type is never kept."""
        pairs = list(zip(self.findings, self.spellings, strict=True))
        return {name: None if each.type in vault.NEVER_KEPT else text for each, (name, text) in reversed(pairs)}

    @property
    def restorable(self) -> dict[str, str]:
        return {name: value for name, value in self.originals.items() if value}

    def shift(self, offset: int) -> int:
        """Where an offset of the source lies in `text`. One inside a value moves to the placeholder's end."""
        index = bisect_right(self.findings, offset - 1, key=lambda finding: finding.start)
        return max(offset, self.findings[index - 1].end) + self._growth[index - 1] if index else offset

    @cached_property
    def _growth(self) -> list[int]:
        return list(accumulate(len(placeholder) - len(text) for placeholder, text in self.spellings))


class Scrubber:
    """Scrubs for one tenant under one policy. With `register`, new pseudonyms are reserved in the catalog."""

    def __init__(self, catalog: Catalog, tenant: str, policy: PiiPolicy | None = None, *, register: bool = False):
        self._catalog, self._tenant, self._register = catalog, tenant, register
        self.policy = policy or tenant_policy(catalog.settings, tenant)
        self.detector = detector(catalog.settings.models.names)

    @cached_property
    def key(self) -> str:
        """Changes whenever the same text could be scrubbed differently."""
        decisive = (sorted(self.policy.keep), sorted(self.policy.allow), sorted(self.policy.patterns.items()))
        parts = (VERSION, self.detector.model, repr(decisive), *self.policy.detect)
        return self._catalog.keys.digest("policy", *parts, size=8)

    def scrub(self, text: str) -> Scrubbed:
        return self.replace(text, self.detector.find(text, self.policy))

    def scrub_file_name(self, path: str) -> Scrubbed:
        return self.replace(path, self.detector.find_file_name(path, self.policy))

    def document_name(self, source: str, path: str) -> ScrubbedText:
        return ScrubbedText(f"{source}/{self.scrub_file_name(printable(path)).text}")

    def value(self, text: str, finding: Finding) -> vault.Value:
        return vault.Value.of(self._catalog.keys, self._tenant, finding.type, text[finding.start : finding.end])

    def replace(self, text: str, findings: Sequence[Finding]) -> Scrubbed:
        if not findings:
            return Scrubbed(text, (), ())
        values = [self.value(text, finding) for finding in findings]
        parts = self._name_parts(text, findings) if self._register else []
        with self._catalog.write() if self._register else self._catalog.read() as db:
            assigned = vault.assign(db, self._tenant, values + parts, register=self._register)
        return Scrubbed(text, findings, [assigned[value] for value in values])

    def _name_parts(self, text: str, findings: Sequence[Finding]) -> list[vault.Value]:
        """Registered too, so that a question which gives only a surname is recognised."""
        names = {text[each.start : each.end] for each in findings if each.type == "PERSON"}
        words = {word for name in names for word in re.findall(r"[^\W\d_]{3,}", name)}
        return [vault.Value.of(self._catalog.keys, self._tenant, "PERSON", word) for word in words]


def tenant_policy(settings: Settings, tenant: str) -> PiiPolicy:
    """The policy for text of no one source, such as a question: it keeps only what every source keeps."""
    policies = [source.pii for source in settings.sources.values() if source.tenant == tenant] or [PiiPolicy()]
    patterns: dict[str, str] = {}
    for kind, pattern in dict.fromkeys(each for policy in policies for each in policy.patterns.items()):
        patterns[kind] = f"{patterns[kind]}|{_scoped(pattern)}" if kind in patterns else pattern
    detect = tuple(kind for policy in policies for kind in policy.detect)
    return PiiPolicy(
        keep=tuple(kind for kind in (*PII_TYPES, *detect, "all") if all(policy.keeps(kind) for policy in policies)),
        allow=tuple(dict.fromkeys(phrase for policy in policies for phrase in policy.allow)),
        patterns=patterns,
        detect=detect,
    )


def _scoped(pattern: str) -> str:
    """Leading flags such as `(?i)` are only legal at the very start, so confine them to a group."""
    return re.sub(r"^(?:\(\?([aimsux]+)\))?(.*)", r"(?\1:\2)", pattern, count=1, flags=re.DOTALL)
