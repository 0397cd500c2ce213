"""One spelling for each value, and the runs of a question that might be values. Neither needs a model."""

import ipaddress
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress

from privacy.detection.finding import Finding
from privacy.detection.identifiers import EMAIL, IBAN, IP, PASSPORT, compact, shortenings
from privacy.detection.labelled import NATIONAL_ID, is_long
from privacy.detection.phones import EXTENSION
from privacy.detection.view import HAN, plain
from privacy.presidio import analyzer

_DIGIT_GROUP = re.compile(rf"\(?\+?[0-9]+(?:{EXTENSION}|[Xx](?![A-Za-z]))?")
_BETWEEN_GROUPS = re.compile(r"[\s()./-]{0,3}")
_LENGTHS = {
    "PHONE_NUMBER": range(7, 22),
    "CREDIT_CARD": range(12, 20),
    "CN_ID": (15, 18),
    "US_SSN": (9,),
    "BANK_ACCOUNT": range(6, 25),
}
_TOKEN = re.compile(r"[!#-&(-_a-~]{4,}")


def canonical(kind: str, value: str) -> str:
    """Equal for the same value however it is spaced, punctuated or capitalised. Secrets keep their case."""
    value = unicodedata.normalize("NFKC", plain(value).text).strip()
    match kind:
        case "SECRET":
            return "".join(value.split())
        case "PHONE_NUMBER":
            return _phone(value)
        case "EMAIL_ADDRESS":
            return "".join(value.split()).replace("[at]", "@").casefold()
        case "IP_ADDRESS":
            with suppress(ValueError):
                return ipaddress.ip_address(value).compressed
        case "PERSON":
            family, comma, given = re.sub(r"^([A-Z][a-z]{2,})([A-Z][a-z]{2,})$", r"\1 \2", value).partition(",")
            words = " ".join(re.findall(r"[^\W_]+", (f"{given} {family}" if comma else family).replace("'", "")))
            return re.sub(rf"(?<=[{HAN}]) (?=[{HAN}])", "", words).casefold()
    return compact(value) or value


def _phone(value: str) -> str:
    """Chinese and North American numbers lose their country code; all lose the prefixes that are only dialled."""
    digits = re.sub(r"[^0-9]", "", value.replace("(0)", ""))
    if value.lstrip("(").startswith(("+", "00")):
        return re.sub(r"^(?:86|1)", "", digits.lstrip("0")).lstrip("0")
    if re.match(r"1[-. ]?\(?[0-9]{3}[-. )]{1,2}[0-9]{3}[-. ][0-9]{4}", value):
        return digits[1:]
    return re.sub(r"^(?:86(?=1[3-9][0-9]{9}$)|0)", "", digits)


def candidates(question: str, detect: Sequence[str] = ()) -> Iterator[Finding]:
    """Every run that could be a value of a type other than a name, with or without context. They may overlap."""
    view = plain(question)
    chosen = (Finding(each.start, each.end, each.type) for each in analyzer.analyze(detect, view.text))
    return map(view.in_source, (*_numbers(view.text), *_tokens(view.text), *chosen))


def _numbers(text: str) -> Iterator[Finding]:
    groups = list(_DIGIT_GROUP.finditer(text))
    for index, first in enumerate(groups):
        length, end = 0, first.start()
        for group in groups[index : index + 10]:
            if not _BETWEEN_GROUPS.fullmatch(text, end, group.start()):
                break
            length, end = length + len(re.findall("[0-9]|[Xx]$", group[0])), group.end()
            yield from (Finding(first.start(), end, kind) for kind, lengths in _LENGTHS.items() if length in lengths)


def _tokens(text: str) -> Iterator[Finding]:
    for kind, pattern in (("EMAIL_ADDRESS", EMAIL), ("IP_ADDRESS", IP), ("PASSPORT", PASSPORT)):
        yield from (Finding(*match.span(), kind) for match in pattern.finditer(text))
    yield from (Finding(*match.span(), "NATIONAL_ID") for match in NATIONAL_ID.finditer(text) if is_long(match))
    for match in IBAN.finditer(text):
        yield from (Finding(match.start(), match.start() + len(value), "IBAN_CODE") for value in shortenings(match[1]))
    for match in _TOKEN.finditer(text):
        if len(token := match[0].rstrip(".,;:?)")) >= 16 or (token and not token.isalpha()):
            yield Finding(match.start(), match.start() + len(token), "SECRET")
