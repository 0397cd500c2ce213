"""Phone numbers: by their shape alone where it is unmistakable, else by the words around them."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from privacy.detection.finding import Finding, merged, outside
from privacy.detection.identifiers import END, GAP, START, label, other_code, other_number
from privacy.detection.layout import Layout

EXTENSION = r"(?: ?(?:x|ext\.? ?|转|分机) ?[0-9]{1,6})"
_CHINESE_MOBILE = (
    rf"(?:\(?(?:\+|00)?86\)?{GAP}?)?1[3-9][0-9](?:{GAP}?[0-9]{{4}}{GAP}?[0-9]{{4}}|[0-9] [0-9]{{3}} [0-9]{{4}})"
)
_SHAPES = (
    _CHINESE_MOBILE,
    r"(?:\(0[0-9]{2,3}\) ?|0[0-9]{2,3}[- ])[2-9][0-9]{2,3}[- ]?[0-9]{4}",  # a Chinese landline
    rf"(?:(?:\+|00)?1[-. ]?)?(?:\([0-9]{{3}}\)(?:{GAP})?[0-9]{{3}}(?:{GAP}"
    rf"|\.)?|[0-9]{{3}}(?:-\n?|\.)[0-9]{{3}}(?:-\n?|\.))[0-9]{{4}}",
    rf"\+1{GAP}[0-9]{{3}}{GAP}[0-9]{{3}}{GAP}[0-9]{{4}}",
    r"\+[1-9](?:[-. ]?[0-9]){1,7} ?\n[0-9](?:[-. ]?[0-9]){2,8}",
    r"(?<![0-9] )[2-9][0-9]{2} [2-9][0-9]{2} [0-9]{4}(?! [0-9])",
    r"(?:\+[1-9]|\(\+[1-9][0-9]{0,2}\))(?:(?:[-. ]| ?\(|\)[ -]?)?[0-9]){7,14}",
    r"09[0-9]{2}-[0-9]{3}-?[0-9]{3}|0[2-8]-[0-9]{3,4}-[0-9]{4}",  # Taiwanese
    r"0[1-9](?:(?: [0-9]{2}){4}|(?:\.[0-9]{2}){4})",
    r"\(0[1-9][0-9]{0,3}\) ?[0-9]{3,4}[- ]?[0-9]{3,4}"
    r"|0[1-9][0-9]{1,2} [0-9]{3,4} [0-9]{3,4}|0[1-9][0-9]{3} [0-9]{3} ?[0-9]{3}",
)
_UNMISTAKABLE = re.compile(rf"(?=[0-9(+]){START}(?:{'|'.join(_SHAPES)}){EXTENSION}?{END}")
_INTERNATIONAL = re.compile(rf"(?=[+0]){START}(?:\+|00(?=[1-9][0-9]{{0,2}}[ -]))[0-9 ()./-]{{7,32}}")
_POSSIBLE = re.compile(
    rf"(?=[0-9(]){START}(?<![$€£¥#+])(?:\([0-9]{{1,5}}\)[ -]?)?[0-9](?:(?:[-. /]"
    rf"| ?\(|\) ?)?[0-9]){{4,14}}{EXTENSION}?{END}(?![:%,][0-9])"
)
_DATE_OR_AMOUNT = re.compile(
    r"(?:19|20)\d\d[-./]\d\d?[-./]\d\d?(?![-./]?\d)"
    r"|\d\d?[-./]\d\d?[-./](?:19|20)\d\d\b|(?:19|20)\d\d[-/ ](?:19|20)\d\d$"
    r"|\d+\.\d+$|\d{1,3}(?:\.\d{1,3}){3}$|[1-9]\d?(?:[ .]?000){2,}$|\d\d?[.]\d\d-\d\d?[.]\d\d$"
)
_TELEPHONY = (
    r"(?:tele|cell)?phon(?:e[sd]?|ing)|tel|mob|mobile|cell|fax|landline|hotline|helpline|voicemail|whatsapp|sms"
    r"|call(?:s|ed|ing)?|dial(?:led|ed)?|r[ia]ng|text(?:s|ed|ing)"
)
_TOPIC = re.compile(rf"\b(?:{_TELEPHONY})\b", re.IGNORECASE)
_DEVICE = re.compile(r"\b(?:(?:tele|cell)?phone|mobile|fax|landline|voicemail)\b", re.IGNORECASE)
_NAMED = label(
    rf"\b(?:{_TELEPHONY}|(?:text|contact) (?:me|us|him|her|them)|reach(?:ed|able)?"
    r"|(?:my|his|her|contact) (?:\w+ )?number|tél|telefoo?n[eo]?|teléfono|téléphone|mobil|handy)\b"
    r"|\b(?:office|home|work|direct|contact|ph|[tmpf]) ?:"
    r"|电话|手机|手提|座机|传真|热线|致电|来电|回电|拨打|联[系络]"
)
_NAMED_AFTER = re.compile(r" ?\((?:office|fax|mobile|cell|home|work|phone)\)", re.IGNORECASE)
_GROUPED = re.compile(rf"(?:\([0-9]{{1,5}}\)[ -]?)?[0-9]{{1,5}}(?:[-. ][0-9]{{2,8}}){{1,5}}{EXTENSION}?")
# Much of Europe dials three groups of three, and an amount that large is mostly rounded.
_FIGURES = re.compile(
    r"(?!\d{3} \d{3} (?!000)\d{3}$)[1-9]\d{0,2}(?:[ .]\d{3})+|\d+[05]-\d+[05]|\d{5}-\d{4}"
    r"|\d+\.\d+[ -]\d+\.\d+.*|(?:19|20)\d\d [01]\d [0-3]\d"
)
_REACHED_BY = re.compile(r"\b(?:at|on|to|via|number(?: \w+){0,3} is):? $")
_BESIDE = 120
_SENTENCE_END = re.compile(r"[.?!]\s|[\n|]")
LARGE_REGIONS = ["US", "CN", "TW", "HK", "GB", "DE", "FR", "AU"]
_SHORT_LINE = re.compile(r"[^\w\n|]{0,4}(?:[^\W\d]{1,12}[.:]? )?\0(?:[ ,(-]{1,3}[^\W\d]{1,12}\)?)?[ ,.;\\]{0,3}")
_UNIT_AFTER = re.compile(
    r" ?(?:[元%]|[次个条行万](?![人业])|(?:times|ms|bytes|rows|users|calls|dollars|euros|USD|EUR)\b)"
)


def phones(layout: Layout, contacts: Iterable[Finding]) -> list[Finding]:
    """`contacts` are the text's mail and postal addresses."""
    text = layout.text
    found = [_balanced(match) for match in _UNMISTAKABLE.finditer(text) if not _is_excused(layout, match)]
    for run in _INTERNATIONAL.finditer(text):
        if not _UNMISTAKABLE.match(text, run.start()):
            found += (Finding(run.start(), run.start() + end, "PHONE_NUMBER") for end, _ in _valid(run[0]))
    unnamed = []
    for match, labelled in layout.labelled(filter(_may_be_dialled, _POSSIBLE.finditer(text)), _NAMED):
        if labelled or _NAMED_AFTER.match(text, match.end()):
            found += [] if other_number(layout, match.start()) else [_balanced(match)]
        elif not other_code(layout, match) and not _quantity(match):
            unnamed.append(match)
    near = merged(Finding(each.start - _BESIDE, each.end + _BESIDE, "") for each in (*contacts, *found))
    alone = [_balanced(match) for match in unnamed if _fills_line(match) or _is_listed(match)]
    reached = (_balanced(match) for match in unnamed if _is_reached(layout, match) or _is_spoken_of(match))
    return [*found, *reached, *sorted(set(alone) - set(outside(alone, near)))]


def _is_excused(layout: Layout, match: re.Match[str]) -> bool:
    return _quantity(match) or ("+" not in match[0] and other_code(layout, match))


def _is_reached(layout: Layout, match: re.Match[str]) -> bool:
    """Whether it follows `at`, `on` or `to`, and is grouped for dialling, in use, or stands in talk of phoning."""
    number = match[0]
    if not _REACHED_BY.search(layout.before(match.start())):
        return False
    if _is_grouped(number) or number.endswith("0000"):
        return _is_grouped(number)
    topical = _TOPIC.search(match.string, max(0, match.start() - _BESIDE), match.end() + _BESIDE)
    return bool(topical) or (len(number) > 9 and bool(_line_types(number)))


def _is_spoken_of(match: re.Match[str]) -> bool:
    """Whether it is grouped for dialling, in a sentence about a phone."""
    before = _SENTENCE_END.split(match.string[max(0, match.start() - _BESIDE) : match.start()])[-1]
    after = _SENTENCE_END.split(match.string[match.end() : match.end() + _BESIDE])[0]
    is_clause_number = "." in match[0] and "-" in match[0]
    return _is_grouped(match[0]) and not is_clause_number and bool(_DEVICE.search(f"{before} {after}"))


def _is_listed(match: re.Match[str]) -> bool:
    """Whether it is grouped for dialling, and an item of its own in a line such as `Ana, 612 34 56 78, ana@…`."""
    before, after = match.string[max(0, match.start() - 2) : match.start()], match.string[match.end() : match.end() + 2]
    return _is_grouped(match[0]) and before in {", ", "· ", "; "} and after[:1] in {",", ";", "\n", ""}


def _is_grouped(number: str) -> bool:
    return bool(_GROUPED.fullmatch(number)) and not _FIGURES.fullmatch(number)


def _fills_line(match: re.Match[str]) -> bool:
    """Whether it has at most a word on either side, as in a signature or on a letterhead."""
    before = match.string[max(0, match.start() - 20) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + 20].partition("\n")[0]
    dialled = _is_grouped(match[0]) or (len(match[0]) > 8 and not match[0].endswith("000"))
    return dialled and bool(_SHORT_LINE.fullmatch(f"{before}\0{after}"))


def other_forms(number: str) -> set[str]:
    """An international number's national form, or each country's international form of one that begins with 0."""
    return {form for _, form in _valid(number)} if number.lstrip("(").startswith(("+", "0")) else set()


def line_type(number: str) -> Literal["service", "mobile", "other"]:
    if not re.fullmatch(r"[\d\s()+./-]+", number):
        return "other"
    from phonenumbers import PhoneNumberType

    types = _line_types(number)
    if types & {PhoneNumberType.TOLL_FREE, PhoneNumberType.SHARED_COST}:
        return "service"
    return "mobile" if PhoneNumberType.MOBILE in types else "other"


def _line_types(number: str) -> set[int]:
    """By its country code, or else by the numbering plans of a few large countries. None if no plan has it."""
    from phonenumbers import PhoneNumberMatcher, number_type

    regions = ["CN"] if re.fullmatch(_CHINESE_MOBILE, number) else LARGE_REGIONS
    return {number_type(match.number) for region in regions for match in PhoneNumberMatcher(number, region)}


def _valid(run: str) -> Iterator[tuple[int, str]]:
    """The end and the other form of each valid number that the run may begin with, whatever its punctuation."""
    from phonenumbers import SUPPORTED_REGIONS, PhoneNumberFormat, PhoneNumberMatcher, format_number

    national = re.match(r"\(?0[1-9]", run)
    form = PhoneNumberFormat.E164 if national else PhoneNumberFormat.NATIONAL
    for region in SUPPORTED_REGIONS if national else ["GB"]:  # any region where 00 leads abroad
        first = (match for match in PhoneNumberMatcher(run, region) if match.start == 0)
        yield from ((match.end, format_number(match.number, form)) for match in first)


def _may_be_dialled(match: re.Match[str]) -> bool:
    counts = _DATE_OR_AMOUNT.match(match[0]) or _UNIT_AFTER.match(match.string, match.end())
    return sum(map(str.isdigit, match[0])) >= 7 and not counts


def _quantity(match: re.Match[str]) -> bool:
    """A signed decimal, or a size or limit such as 17179869184 (16 GiB) or 2147483647."""
    return (int(match[0]) + 1) % 2**20 < 2 if match[0].isdigit() else bool(re.fullmatch(r"\+\d+\.\d{1,6}", match[0]))


def _balanced(match: re.Match[str]) -> Finding:
    """Leaves out a bracket that is around the number, or a link's, rather than in it."""
    stray = match[0].startswith("(") and ")" not in match[0]
    return Finding(match.start() + stray, match.end(), "PHONE_NUMBER")
