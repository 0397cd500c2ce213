"""The text as recognisers read it, with a way back to the offsets of the input."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from catalog.settings.pii import OPTIONAL_TYPES, PII_TYPES
from privacy.detection.finding import Finding
from ragtrail.common.text.characters import PLACEHOLDER

#: Stands for a placeholder, whatever its code: findings then cannot depend on the tenant's key.
MASK = "\ufffc"
HAN = "\u3400-\u4dbf\u4e00-\u9fff"

_NARROW = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "\t\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"), ord(" ")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), ord("-")),
    **dict.fromkeys(map(ord, "\u2022\u2027\u30fb"), ord("·")),
    ord("’"): ord("'"),
}
_DISGUISED = re.compile(
    rf"(?P<placeholder>{PLACEHOLDER.pattern}|<ERASED>)"
    r"|(?P<login>://[^\s/:@<]{0,64}:[^\s/@<]{1,128}@)"  # decoding a password could split it
    r"|(?P<percent>%[2-7][0-9A-Fa-f]|%[C-Dc-d][0-9A-Fa-f]%[0-9A-Fa-f]{2}|%[Ee][0-9A-Fa-f](?:%[0-9A-Fa-f]{2}){2})"
    r"|(?P<accented>[A-Za-z][\u0300-\u036f]{1,3})"
    r"|[\r\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]|\\(?=[_@.+-])"
)
_TYPES = frozenset({*PII_TYPES, *OPTIONAL_TYPES})
_CODE = re.compile(r"(?!.*[0-9]{7}).{6,8}")  # a code grows past six characters only where it is taken


class View:
    """A text in which some spans, given in order, are each replaced by one character or by nothing."""

    def __init__(self, source: str, edits: Iterable[tuple[int, int, str]]) -> None:
        parts: list[str] = []
        self._ends = [0]  # where each edit ends, here
        self._source_ends = [0]  # and in the source
        self._deletions: set[int] = set()
        for start, end, replacement in edits:
            if not replacement:
                self._deletions.add(len(self._ends))
            parts.append(source[self._source_ends[-1] : start] + replacement)
            self._ends.append(self._ends[-1] + len(parts[-1]))
            self._source_ends.append(end)
        self.text = "".join(parts) + source[self._source_ends[-1] :]

    def in_source(self, finding: Finding) -> Finding:
        first = bisect_right(self._ends, finding.start) - 1
        last = bisect_left(self._ends, finding.end)
        if last == len(self._ends) or self._ends[last] != finding.end or last in self._deletions:
            last -= 1
        return Finding(self._shift(finding.start, first), self._shift(finding.end, last), finding.type)

    def _shift(self, offset: int, edit: int) -> int:
        return self._source_ends[edit] + offset - self._ends[edit]


def plain(text: str, own_types: Collection[str] = ()) -> View:
    """Undoes full width, percent-encoding, escapes and invisible characters, and masks placeholders."""
    narrow = PLACEHOLDER.sub(lambda match: _unless_lookalike(match, own_types), text.translate(_NARROW))
    edits = ((*match.span(), _undisguised(match)) for match in _DISGUISED.finditer(narrow) if not match["login"])
    return View(narrow, edits)


def _unless_lookalike(match: re.Match[str], own_types: Collection[str]) -> str:
    """What has a pseudonym's form, but room for a value in its type or its code, is read as words."""
    genuine = (match["type"] in _TYPES or match["type"] in own_types) and _CODE.fullmatch(match["code"])
    return match[0] if genuine else match[0].replace("_", " ")


def plain_pattern(pattern: str) -> str:
    """A regular expression that finds in a plain view what the given one finds in the text."""
    return re.sub(r"\\?([^\x00-\x7f])", lambda match: re.escape(match[1].translate(_NARROW)), pattern)


def _undisguised(match: re.Match[str]) -> str:
    if match["percent"]:
        return unquote(match[0])[:1].translate(_NARROW)
    if match["accented"]:
        return unicodedata.normalize("NFC", match[0])[0]
    return MASK if match["placeholder"] else ""
