"""Values that only a label tells from others of their shape: dates of birth, bank accounts and national ids."""

import re
from collections.abc import Iterator

from privacy.detection.finding import Finding
from privacy.detection.identifiers import END, START, other_number
from privacy.detection.layout import Layout

_LINK = r"(?:[\s:#.,=*`\"'()-]|\b(?:numbers?|no|nr|is|was|on)\b|号码?|是|为){0,12}$"
_MONTH = r"[^\W\d_]{3,10}\.?"
_DAY = r"[0-3]?[0-9](?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?:19|20)[0-9]{2}"
_CHINESE_MONTH = r"(?:民国 ?)?[0-9〇零一二三四五六七八九]{2,4} ?年 ?[0-9一二三四五六七八九十]{1,2} ?月"
_DATE = re.compile(
    rf"{START}(?:[0-9]{{1,4}}[-./][0-9]{{1,2}}[-./][0-9]{{2,4}}|{_YEAR}[-./][0-9]{{1,2}}[-./][0-9]|{_YEAR}[01][0-9][0-3][0-9]"
    rf"|{_DAY}[ -]?(?:of |de )?{_MONTH},?[ -]?(?:de )?(?:19|20)?[0-9]{{2}}|[A-Za-z]{{3,9}}\.? {_DAY},? {_YEAR}"
    rf"|{_CHINESE_MONTH} ?[0-9一二三四五六七八九十]{{1,3}} ?[日号]"
    rf"|(?P<month>{_CHINESE_MONTH}|{_YEAR}[-./][01]?[0-9]|[01]?[0-9][./]{_YEAR})){END}"
)
_BIRTH = (
    r"\b(?:birth(?: ?date|day)?|d[. ]?o[. ]?b|born(?: in [^\d\n]{1,30} on)?|geburtsdatum|geboren am|naissance"
    r"|nacimiento|nascita)\b|出生(?:日期|年月日?|时间|于)?|生日|生于"
)
_BIRTH_LABEL = re.compile(rf"(?:{_BIRTH})(?: ?\([^()]{{1,12}}\))?{_LINK}")
_BORN_AFTER = re.compile("出生|生(?![\u4e00-\u9fff])")
_BOUND = re.compile(r" ?(?:[及或]?[以之]?[前后]|至|到|or (?:later|earlier|after|before))")
_NAME_LABEL = re.compile(r"name|姓 *名")

_ACCOUNT = re.compile(rf"{START}[0-9]{{2,20}}(?:[ ./-][0-9]{{1,12}}){{0,5}}{END}")
_ACCOUNT_LABEL = re.compile(
    r"(?:\b(?:(?:bank|salary|savings|checking|current|deposit) account|account(?= ?(?:number|no\b|nr\b|#))|acct|a/c"
    rf"|sort code|routing|bsb|konto(?:nummer)?)\b|[账帐]号|(?:银行|收款|工资|储蓄)[账帐]户|户口号){_LINK}"
)
NATIONAL_ID = re.compile(
    rf"{START}(?:[A-Z]{{1,2}} )?[A-Z]{{0,6}}[0-9][A-Z0-9]{{0,19}}(?:[ ./-][0-9][A-Z0-9]{{0,11}}){{0,6}}"
    rf"(?: [A-D]\b(?! [a-z])| ?\([0-9A]\))?{END}"
)
_ID_LABEL = re.compile(
    r"(?:\b(?:(?:national|social) insurance|(?:national|personal|citizen|resident|government|tax(?:payer)?) id\w*"
    r"|id(?:entity)? card|identity(?= n)|(?:ni|nhs|tax file|medicare|personal)(?= n[uo])|driv(?:ing|er'?s?) licen[cs]e"
    r"|nino|hkid|nric|aadhaar|pesel|bsn|dni|nif|cpf|personnummer|codice fiscale|steuer[ -]?id\w*)\b"
    rf"|身[份分]证(?:字|统一编)?|(?:居留|驾驶)证|证件号|社保卡?号){_LINK}"
)
_HONG_KONG = re.compile(r"([A-Z]{1,2}[0-9]{6}) ?\(([0-9A])\)")
_TAIWAN = re.compile(r"[A-Z][1289][0-9]{8}")
_TAIWAN_LETTERS = "ABCDEFGHJKLMNPQRSTUVXYWZIO"  # they count from 10
_AMOUNT_OR_DATE = re.compile(rf"[0-9]+\.[0-9]{{1,2}}|{_YEAR}[-./][0-9]{{1,2}}[-./][0-9]{{1,2}}")


def labelled(layout: Layout) -> Iterator[Finding]:
    for find in (_dates_of_birth, _bank_accounts, _national_ids):
        yield from find(layout)


def _dates_of_birth(layout: Layout) -> Iterator[Finding]:
    """A rule's dates stay: a bound, as in `born 6 April 1960 or later`, and months in a text with no name field."""
    text = layout.text
    if not re.search(r"birth|born|d[. ]?o[. ]?b|geb[ou]|na(?:iss|cim|sci)|生", text.lower()):
        return
    has_names = any(_NAME_LABEL.search(field.label) for field in layout.fields)
    for match in _DATE.finditer(text):
        named = _BORN_AFTER.match(text, match.end()) or _BIRTH_LABEL.search(layout.before(match.start()))
        if named and (has_names or not match["month"]) and not _BOUND.match(text, match.end()):
            yield Finding(*match.span(), "DATE_OF_BIRTH")


def _bank_accounts(layout: Layout) -> Iterator[Finding]:
    for match, named in layout.labelled(filter(is_long, _ACCOUNT.finditer(layout.text)), _ACCOUNT_LABEL):
        if named:
            yield Finding(*match.span(), "BANK_ACCOUNT")


def _national_ids(layout: Layout) -> Iterator[Finding]:
    for match, named in layout.labelled(filter(is_long, NATIONAL_ID.finditer(layout.text)), _ID_LABEL):
        checked = _valid_in_hong_kong(match[0]) or _valid_in_taiwan(match[0])
        if named or (checked and not other_number(layout, match.start())):
            yield Finding(*match.span(), "NATIONAL_ID")


def is_long(match: re.Match[str]) -> bool:
    return len(match[0]) >= 6 and sum(map(str.isdigit, match[0])) >= 6 and not _AMOUNT_OR_DATE.fullmatch(match[0])


def _valid_in_hong_kong(value: str) -> bool:
    if not (match := _HONG_KONG.fullmatch(value)):
        return False
    values = [36, *(int(character, 36) for character in match[1] + match[2])][-9:]  # 36 stands for no second letter
    return sum(each * (9 - place) for place, each in enumerate(values)) % 11 == 0


def _valid_in_taiwan(value: str) -> bool:
    if not _TAIWAN.fullmatch(value):
        return False
    digits = map(int, f"{10 + _TAIWAN_LETTERS.index(value[0])}{value[1:]}")
    return sum(each * weight for each, weight in zip(digits, (1, 9, 8, 7, 6, 5, 4, 3, 2, 1, 1), strict=True)) % 10 == 0
