"""Numbers that identify a person or an account, mail addresses and IP addresses.

Every repetition in these patterns is bounded, so that a scan is linear in the text.
"""

import ipaddress
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from privacy.detection.finding import Finding
from privacy.detection.layout import Layout
from privacy.presidio import analyzer

# Not `\b`: a value may touch Chinese characters, but may not be part of a longer number, a decimal or a hash.
START = r"(?<![A-Za-z0-9])(?<![0-9][-.])"
END = r"(?![A-Za-z0-9])(?![-.][0-9])"
GAP = r"(?: ?\n ?|-\n| {1,2}|-)"

_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏ"
EMAIL = re.compile(
    rf"(?<![{_LETTER}])[{_LETTER}](?:[{_LETTER}._+%-]|(?<=[A-Za-z])'(?=[A-Za-z])){{0,63}}+\n?(?:@\n?|\[at\]| \[at\] )"
    rf"(?:[{_LETTER}](?:[{_LETTER}]|-\n?){{0,62}}+(?:\.|\.\n(?=(?:com|org|net|edu|gov|cn)\b))){{1,8}}[A-Za-z]{{2,24}}+"
)
_NOT_MAIL = re.compile(r"^git@|\.(?:png|jpe?g|gif|svg|webp|js|css|service)$", re.IGNORECASE)
_URL_LOGIN = re.compile(r"://[^\s/]*:[^\s/]*$")
IP = re.compile(
    rf"(?=[0-9A-Fa-f])(?:{START}(?:[0-9]{{1,3}}\.){{3}}[0-9]{{1,3}}(?![A-Za-z0-9]|\.[0-9])"
    r"|(?<![A-Za-z0-9])(?<![0-9A-Fa-f]:)[0-9A-Fa-f]{1,4}(?::{1,2}[0-9A-Fa-f]{1,4}){2,7}(?![A-Za-z0-9]))"
)
_NUMBERED = re.compile(r"(?:\b(?:ver(?:sion)?|release|build|oid|v)|版本号?)\W{0,4}(?:is |为|是)? ?$")
_NETWORK = re.compile(r"\b(?:ip(?:v4)?s?|address(?:es)?|host|server|dns|ping|ssh)\b|://|@$|地址|服务器")
_LONGEST_OUTLINE = 40  # no part of a clause's number is higher
IBAN = re.compile(
    rf"(?<![A-Za-z0-9])(?=([A-Za-z]{{2}}[0-9]{{2}}(?:{GAP}?[A-Za-z0-9]{{4}}){{2,7}}(?:{GAP}?[A-Za-z0-9]{{1,3}})?))"
)

_RESIDENT_ID = re.compile(
    rf"{START}[1-9][0-9]{{5}}{GAP}?(?:[0-9]{{4}}{GAP}?[0-9]{{4}}{GAP}?[0-9]{{3}}[0-9Xx]|[0-9]{{9}}){END}"
)
_CARD = re.compile(
    rf"(?=[0-9]){START}(?=([0-9]{{12,19}}|[0-9]{{4}}(?:{GAP}[0-9]{{4}}){{2,3}}(?:{GAP}[0-9]{{1,3}})?"
    rf"|[0-9]{{4}}{GAP}[0-9]{{6}}{GAP}[0-9]{{4,5}}|[0-9]{{6}}{GAP}[0-9]{{13}}){END})"
)
_ISSUED = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|6\d|35|81)\d{14}|(?:3[47]\d\d|1800|2131)\d{11}|3[0689]\d{12}|62\d{15,17}"
)
_SSN = re.compile(rf"{START}[0-9]{{3}}(?:-\n?[0-9]{{2}}-\n?|[ .]?[0-9]{{2}}[ .]?)[0-9]{{4}}{END}")
PASSPORT = re.compile(rf"{START}(?:[A-Z]{{1,2}} |(?=[A-Za-z0-9]{{6}})[A-Za-z]{{0,3}})[0-9][A-Za-z0-9]{{4,8}}{END}")


def label(words: str, reach: int = 24) -> re.Pattern[str]:
    """Matches the words before a value, if they name it and no other number or sentence comes between."""
    return re.compile(rf"(?:{words})(?:[^0-9。;!?.]|\.(?! [a-z])){{0,{reach}}}$")


_THING = (
    r"\b(?:order|invoice|ticket|tracking|serial|trace|transaction|ref|part|item|model|drawing|bulletin|catalog(?:ue)?"
    r"|lot|batch|sku|isbn|case|build|po|p/n|sb|timestamp)"
)
_SEPARATOR = r"[ :#.*`=-]{0,4}"
_OTHER_NUMBER = re.compile(
    rf"(?:(?:{_THING}|\breference)(?:\W{{0,2}}(?:(?:number|no|id)\b|#))(?: is)?"
    r"|(?:订单|单|流水|发票|序列|批次|工单|型|料|零件|(?<!证件)(?<!身份证)(?<!统一)编)号码?[为是]?|时间戳)"
    rf"{_SEPARATOR}$"
)
_OTHER_THING = re.compile(
    rf"(?:(?:^|\n)\W{{0,4}}(?:\w+ )?{_THING}{_SEPARATOR}"
    rf"|(?<!the )(?<!this )(?<!my )(?<!your ){_THING} |订单|工单|发票)$"
)
_CARD_LABEL = label(r"\b(?:cards?|cc|visa|mastercard|amex|maestro|unionpay)\b|卡|[账帐][号户]")
_RESIDENT_LABEL = label(r"身[份分]证|身份号|证件号|\b(?:resident|national|citizen) id|\bid (?:card|number|no)\b", 12)
_SSN_LABEL = label(r"\b(?:ssns?|social security|itin)\b|\bss#|社会?安全?号")
_PASSPORT_LABEL = label(r"\bpassports?\b|护照|通行证")


def identifiers(layout: Layout) -> Iterator[Finding]:
    """Where two types fit one value, the likelier comes first."""
    for find in (_mail_addresses, _ibans, _resident_ids, _cards, _social_security_numbers, _passports, _public_ips):
        yield from find(layout)


def other_number(layout: Layout, start: int) -> bool:
    """Whether the value's own label calls it the number of something else. A word that is merely near it does not."""
    return bool(_OTHER_NUMBER.search(layout.before(start)))


def other_code(layout: Layout, match: re.Match[str]) -> bool:
    """Like `other_number`, but a bare `part` or `Order:` is label enough for digits that no space or bracket parts."""
    coded = re.fullmatch("[0-9-]+", match[0]) and _OTHER_THING.search(layout.before(match.start()))
    return bool(coded) or other_number(layout, match.start())


def compact(value: str) -> str:
    return re.sub(r"[\W_]", "", value).upper()


def _mail_addresses(layout: Layout) -> Iterator[Finding]:
    text = layout.text
    for match in EMAIL.finditer(text) if "@" in text or "[at]" in text else ():
        if not _NOT_MAIL.search(match[0]) and not _URL_LOGIN.search(text[max(0, match.start() - 200) : match.start()]):
            yield Finding(*match.span(), "EMAIL_ADDRESS")


def shortenings(value: str) -> Iterator[str]:
    """A value, then the same without its last groups: a pattern of groups may have taken in the next word."""
    yield value
    for gap in reversed(list(re.finditer(r"[\s-]+", value))):
        yield value[: gap.start()]


def _ibans(layout: Layout) -> Iterator[Finding]:
    for match in IBAN.finditer(layout.text):
        for value in shortenings(match[1]):
            end, iban = match.start() + len(value), compact(value)
            whole = not re.match("[A-Za-z0-9]", layout.text[end : end + 1]) and len(re.findall("[0-9]", value)) >= 8
            # Many hashes have this shape. The checksum comes first, so that they do not start Presidio.
            checked = whole and int("".join(str(int(each, 36)) for each in iban[4:] + iban[:4])) % 97 == 1
            if checked and analyzer.accepts("IBAN_CODE", iban):
                yield Finding(match.start(), end, "IBAN_CODE")
                break


def _resident_ids(layout: Layout) -> Iterator[Finding]:
    """After a label, a mistyped number or one of the old fifteen digits identifies its holder too."""
    for match, labelled in layout.labelled(_RESIDENT_ID.finditer(layout.text), _RESIDENT_LABEL):
        if labelled or _valid_resident_id(compact(match[0])):
            yield Finding(*match.span(), "CN_ID")


def _valid_resident_id(value: str) -> bool:
    """GB 11643: a birth date in the middle, and an ISO 7064 MOD 11-2 check character."""
    checksum = sum(int(digit.replace("X", "a"), 11) * 2**place for place, digit in enumerate(reversed(value))) % 11
    with suppress(ValueError):
        return len(value) == 18 and checksum == 1 and 1900 <= date.fromisoformat(value[6:14]).year < 2100
    return False


def _cards(layout: Layout) -> Iterator[Finding]:
    reached = 0
    for match in _CARD.finditer(layout.text):
        if match.start() >= reached and (card := _card(layout, match)):
            reached = match.start() + len(card)
            yield Finding(match.start(), reached, "CREDIT_CARD")


def _card(layout: Layout, match: re.Match[str]) -> str | None:
    run, named = match[1], _CARD_LABEL.search(layout.before(match.start()))
    if run.isdigit() and not named and other_number(layout, match.start()):
        return None  # one in ten long numbers has a valid check digit
    for value in shortenings(run):
        digits = compact(value)
        if (named or _ISSUED.fullmatch(digits)) and analyzer.accepts("CREDIT_CARD", digits):
            return value
    return run if named and len(named[0]) <= 16 and len(compact(run)) >= 15 else None


def _social_security_numbers(layout: Layout) -> Iterator[Finding]:
    for match, labelled in layout.labelled(_SSN.finditer(layout.text), _SSN_LABEL):
        shaped = "-" in match[0] and not other_code(layout, match)
        if labelled or (shaped and analyzer.accepts("US_SSN", compact(match[0]))):
            yield Finding(*match.span(), "US_SSN")


def _passports(layout: Layout) -> Iterator[Finding]:
    if re.search("passport|护照|通行证", layout.text, re.IGNORECASE):
        for match, labelled in layout.labelled(PASSPORT.finditer(layout.text), _PASSPORT_LABEL):
            if labelled and sum(map(str.isdigit, match[0])) >= 4 and not other_number(layout, match.start()):
                yield Finding(*match.span(), "PASSPORT")


def _public_ips(layout: Layout) -> Iterator[Finding]:
    for match in IP.finditer(layout.text):
        with suppress(ValueError):
            address = ipaddress.ip_address(match[0])
            public = address.is_global and not (address.is_multicast or address.is_reserved)
            if public and not _is_numbering(match[0], layout.before(match.start())):
                yield Finding(*match.span(), "IP_ADDRESS")


def _is_numbering(value: str, lead: str) -> bool:
    """A version, or a clause such as 5.1.2.4. Few addresses have only small parts, so those need a word for one."""
    small = "." in value and max(map(int, value.split("."))) <= _LONGEST_OUTLINE
    return bool(_NUMBERED.search(lead) or (small and not _NETWORK.search(lead[-30:])))
