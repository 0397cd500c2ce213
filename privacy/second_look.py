"""Looks for what the detector missed in a scrubbed text, by other means than its own and with none of its excuses.

It is too slow for whole sources and too suspicious to mask by, so it reads samples, and only ever leads to a warning.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from phonenumbers import PhoneNumberMatcher

from catalog.settings.pii import PiiPolicy
from inference.tagger import Tagger
from privacy.detection import canonical
from privacy.detection.layout import Layout
from privacy.detection.phones import LARGE_REGIONS
from privacy.presidio import analyzer
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.scripts import simplified_in_place
from ragtrail.common.text.sentences import sentences

_SURE = 0.98
_MAIL = re.compile(r"(?<![\w.+-])(?!git@)[\w.+-]{1,64}@[A-Za-z][\w-]{0,62}(?:\.[\w-]{1,63}){1,8}")
_LONG_NUMBER = re.compile(r"(?<![\d.])[2-6](?:[ -]?\d){14,18}(?![\d.]\d)")
_DIALLED = re.compile(r"[+(].*|0\d+[ -]\d+.*|\d{3}[ .-]\d{3}[ .-]\d{4}|1[3-9]\d{9}")
_ID_LIKE = re.compile(r"[A-Z] ?\d\d ?\d|\d{3}[A-Z]")
_IDS = ("IBAN_CODE", "UK_NINO", "ES_NIF", "ES_NIE", "IT_FISCAL_CODE", "FI_PERSONAL_IDENTITY_CODE", "SG_NRIC_FIN")
_FIELDS = {
    "DATE_OF_BIRTH": re.compile("birth|生日|出生日期"),
    "PASSPORT": re.compile("passport|护照"),
    "PHONE_NUMBER": re.compile("phone|mobile|电话|手机"),
    "LOCATION": re.compile("home address|住址"),
    "BANK_ACCOUNT": re.compile("bank|iban|银行"),
}


def suspected(text: str, policy: PiiPolicy, model: str) -> set[str]:
    """The types of which the text may still hold a value that its policy does not let stay."""
    text = PLACEHOLDER.sub("…", text)
    values = [*_numbers(text), *_in_fields(text), *(() if policy.keeps("PERSON") else _names(text, model))]
    values += (("EMAIL_ADDRESS", match[0]) for match in _MAIL.finditer(text))
    return {kind for kind, value in values if not policy.keeps(kind) and not _is_allowed(kind, value, policy)}


def _is_allowed(kind: str, value: str, policy: PiiPolicy) -> bool:
    return any(canonical(kind, value) in canonical(kind, phrase) for phrase in policy.allow)


def _numbers(text: str) -> Iterator[tuple[str, str]]:
    dialled = (match.raw_string for region in LARGE_REGIONS for match in PhoneNumberMatcher(text, region))
    yield from (("PHONE_NUMBER", number) for number in dialled if _DIALLED.fullmatch(number))
    cards = (re.sub(r"\D", "", number) for number in _LONG_NUMBER.findall(text))
    yield from (("CREDIT_CARD", number) for number in cards if analyzer.accepts("CREDIT_CARD", number))
    for start, end, kind, context in analyzer.analyze(_IDS, text) if _ID_LIKE.search(text) else ():
        if not context:
            yield kind if kind == "IBAN_CODE" else "NATIONAL_ID", text[start:end]


def _in_fields(text: str) -> Iterator[tuple[str, str]]:
    """A short value with several digits, in a field whose name has a personal word anywhere in it."""
    for start, end, label in Layout(simplified_in_place(text)).fields:
        if end - start < 60 and sum(map(str.isdigit, value := text[start:end])) >= 6:
            yield from ((kind, value) for kind, words in _FIELDS.items() if words.search(label))


def _names(text: str, model: str) -> Iterator[tuple[str, str]]:
    """The model reads each sentence that has two capitalised words in a row, however ordinary they are."""
    spans = (span for line in re.finditer(r"[^\n|]+", text) for span in sentences(text, *line.span()))
    shown = [text[start:end] for start, end in spans if re.search(r"[A-Z]\w+ [A-Z]\w", text[start:end])]
    for sentence, words in zip(shown, Tagger(model).tag(shown), strict=True):
        for one, other in pairwise(words):
            if min(one.person, other.person) > _SURE and sentence[one.end : other.start] == " ":
                yield "PERSON", sentence[one.start : other.end]
