"""What a document says of its own time: from when and until when it holds, and what it replaces or amends."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time
from functools import lru_cache

import sqlalchemy as sa

from catalog.schema.knowledge import contents
from catalog.store import Catalog
from ragtrail.common.text import markdown
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.sentences import sentences
from retrieval.passages import Passage
from retrieval.wording.specifics import days

# In characters. Such statements open a document, or close it, as Chinese regulations have them.
_OPENING, _ENDING = 1500, 500
_DOCUMENTS_KEPT = 2000


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


_KIND = """document|page|policy|procedure|guide(?:line)?|handbook|manual|edition|version|notice|amendment|addendum
          |rule|rate|list|term|standard|article"""
_ITSELF = rf"""(?:\b(?:this|these)\ (?:\w+\ ){{0,2}}?(?:{_KIND})s?\b
    | [本此](?:文[件档檔]|[办辦]法|制度|[规規][定则則范範]|通知
            |政策|手[册冊]|[细細][则則]|[标標][准準]|版本?|[页頁]面?))"""
_START = _pattern(
    rf"""(?: ^\W*(?:(?:effective|valid)(?:\ date|\ from)?|(?:with\ effect\ from|from|as\ of)(?=\ (?:\w+\ )?\d)
                    |(?:生效|施行|[实實]施)日期)
           | {_ITSELF}.{{0,30}}?(?:effective|effect|force|valid\ from|appl(?:y|ies)\ from)
           | (?:^|{_ITSELF})[自于於](?=.{{8,16}}(?:起|生效|施行)) )(?!\ (?:until|through|to)\b)(?P<rest>.{{1,32}})"""
)
_END = _pattern(
    rf"""(?: ^\W*(?:expire[sd]|expiry\ date|valid\ (?:.{{0,30}}\ )?(?:until|through|to)|失效日期|有效期.{{0,16}}至)
           | {_ITSELF}.{{0,50}}?(?:expire[sd]|until|through|有效期.{{0,16}}至) )(?P<rest>.{{1,32}})"""
)
_VOID = """expired|superseded|replaced|obsolete|deprecated|archived|withdrawn|retired|revoked|outdated|out\\ of\\ date
          |no\\ longer\\ (?:valid|current|in\\ (?:force|effect|use)|appl(?:y|ies))"""
_VOID_ZH = "[废廢]止|失效|[过過]期|作[废廢]|停止[执執]行|不再[适適]用"
_WITHDRAWN = _pattern(
    rf"""{_ITSELF}\ (?:(?:is|are|was|has|have|been|now)\ )*(?:{_VOID})\b
       | {_ITSELF}(?:[现現]?已[经經]?(?:{_VOID_ZH}|[被由].{{0,40}}(?:取代|替代))|不再[适適]用)
       | ^(?:status:\ |[状狀][态態][:：])(?:{_VOID}|已?(?:{_VOID_ZH})) | ^(?:superseded|replaced)\ by\b
       | ^\W*(?=(?-i:[A-Z]{{5}}))(?:{_VOID})(?:$|\W\W)"""
)
_WITHDRAWN_TITLE = _pattern(rf"[(\[（【](?:{_VOID}|已?(?:{_VOID_ZH}))[)\]）】]")
_DRAFT_TITLE = _pattern(r"[(\[（【](?:draft|草案|征求意见稿)[)\]）】]")
_REPLACES = _pattern(r"\b(?:supersedes?|replaces)\b|同[时時][废廢]止|(?<![被由])(?:取代|替代)(?=.)")
_AMENDS = _pattern(r"\b(?:amends|amendment|addendum|(?:changes?|update)\ to)\b|修[订訂改]|[补補]充|[调調]整")
_ABOUT_ITSELF = _pattern(rf"{_ITSELF}|本(?:法|条例|[实實]施)")
_YEAR = r"(?<![\d.])(?:19|20)\d\d(?!\d)"
_VERSION = _pattern(r"(?:\b(?:v|version\ |rev\.?\ |revision\ |edition\ |amendment\ )|第(?=\d+版))(\d{1,3}(?:\.\d+)*)\b")
_YEAR_AND_MONTH = re.compile(rf"({_YEAR})(?:[-./年](1[0-2]|0?[1-9])(?!\d))?")


@dataclass(frozen=True, slots=True)
class Validity:
    title: str
    start: date | None  # when it takes effect
    end: date | None  # its last day
    dated: date | None  # `start`, or else the date in its title, file name or front matter
    version: tuple[int, ...]
    is_withdrawn: bool
    is_draft: bool
    replaces: str  # the words in which it says so
    amends: str

    def has_ended(self, day: date) -> bool:
        return self.is_withdrawn or (self.end is not None and self.end < day)

    def is_to_come(self, day: date) -> bool:
        return self.is_draft or (self.start is not None and self.start > day)


def of_documents(catalog: Catalog, passages: Iterable[Passage]) -> dict[str, Validity]:
    """By document id, for passages that the asker has loaded."""
    if not (wanted := {each.document_id: each for each in passages}):
        return {}
    text = contents.c.text
    ends = sa.func.substr(text, 1, _OPENING), sa.func.substr(text, sa.func.length(text) - _ENDING)
    query = sa.select(contents.c.id, *ends).where(contents.c.id.in_({each.content for each in wanted.values()}))
    texts = {content: f"{opening}\n{ending}" for content, opening, ending in catalog.execute(query)}
    return {key: _read(texts.get(each.content, ""), file_title(each), _own_date(each)) for key, each in wanted.items()}


def tells_of_itself(sentence: str) -> bool:
    return bool(_ABOUT_ITSELF.match(sentence))


def file_title(passage: Passage) -> str:
    return re.sub(r"(?<!\d)[-_]|[-_](?!\d)", " ", passage.document.rpartition("/")[2].rsplit(".", 1)[0])


def _own_date(passage: Passage) -> date | None:
    """A date of its own has no time of day, and a file's has."""
    return passage.modified.date() if passage.modified.time() == time() else None


@lru_cache(maxsize=_DOCUMENTS_KEPT)
def _read(text: str, file: str, own_date: date | None) -> Validity:
    said = list(_statements(text))
    title = said[0] if said and text.startswith("#") else file
    names = PLACEHOLDER.sub(" ", f"{title}\n{file}")
    start, end = _day_after(_START, said), _day_after(_END, said)
    version = _VERSION.search(names)
    return Validity(
        title=title,
        start=start,
        end=end,
        dated=start or _day_in(names) or own_date,
        version=tuple(map(int, version[1].split("."))) if version else (),
        is_withdrawn=bool(_WITHDRAWN_TITLE.search(names))
        or any(_WITHDRAWN.search(each) and not days(each) for each in said),
        is_draft=bool(_DRAFT_TITLE.search(names)) or "status: draft" in map(str.lower, said),
        replaces="\n".join(filter(_REPLACES.search, said)),
        amends="\n".join(filter(_AMENDS.search, [title, *said])),
    )


def _statements(text: str) -> Iterator[str]:
    for line in markdown.plain(text).split("\n"):
        yield from (line[start:end] for start, end in sentences(line, 0, len(line)))


def _day_after(cue: re.Pattern[str], said: Iterable[str]) -> date | None:
    """The first date that follows the cue."""
    for match in filter(None, map(cue.search, said)):
        rest = match["rest"]
        for end in range(8, len(rest) + 1):
            if not rest[end : end + 1].isdigit() and (found := days(rest[:end])):
                return date.fromisoformat(min(found))
    return None


def _day_in(names: str) -> date | None:
    if found := days(names):
        return date.fromisoformat(min(found))
    match = _YEAR_AND_MONTH.search(names)
    return date(int(match[1]), int(match[2] or 1), 1) if match else None


def undated(title: str) -> str:
    """A title without what tells its editions apart."""
    marks = rf"{_YEAR}(?:[-./年]\d\d?(?!\d)){{0,2}}[年月日]?度?版?|\b(?:old|new|edition)\b|[新旧舊]版"
    return re.sub(marks, " ", _VERSION.sub(" ", title), flags=re.IGNORECASE)
