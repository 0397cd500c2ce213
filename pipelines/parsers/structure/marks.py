"""Formatting within a line that carries meaning. Parsers say what they saw, and `resolved` decides how it reads.

Until then a mark is a Unicode noncharacter, which no document's own text holds.
"""

import re
from urllib.parse import unquote

from pipelines.parsers.normalise import one_line

#: Where a new page starts within a paragraph.
NEW_PAGE = "\ufde0"
STRUCK = "\ufde1"
_RAISED, _LOWERED, _END_RAISED, _END_LOWERED = "\ufde2", "\ufde3", "\ufde4", "\ufde5"

LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]+\)")

_ANY = re.compile("[\ufde1-\ufde5]")
_SHIFTED = re.compile(f"([{_RAISED}{_LOWERED}])([^\ufde2-\ufde5]*)[{_END_RAISED}{_END_LOWERED}]")
_STRUCK_RUN = re.compile(f" ?(?:{STRUCK} ?)+")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|e|er|re|ème|[oaºª]", re.IGNORECASE)
_SIGN = re.compile(r"[®™©°*†‡]+|\[.*\]|TM")
_ONE_TERM = re.compile(r"[-+−]?[^\W_]+[-+−]?|[-+−]|\(.*\)")


def struck(text: str) -> str:
    """Struck text is not in force, and any part of what is indexed may be quoted alone. So only its place is kept."""
    return STRUCK if text.strip() else text


def superscript(text: str) -> str:
    return _wrapped(text, _RAISED, _END_RAISED)


def subscript(text: str) -> str:
    return _wrapped(text, _LOWERED, _END_LOWERED)


def shifted(text: str, rise: float) -> str:
    """Text that stands above the line, below it (a negative rise) or on it."""
    return text if not rise else superscript(text) if rise > 0 else subscript(text)


def footnote(label: object) -> str:
    """The mark in the text. The note itself is `blocks.footnote`."""
    return f"[^{label}]"


def checkbox(is_ticked: bool) -> str:
    return " ☒ " if is_ticked else " ☐ "


def link(text: str, target: str) -> str:
    # Percent escapes would hide a name or mail address from the scrubber.
    target = one_line(unquote(target))
    label = text.strip()
    if not resolved(label) or not target or target.lower().startswith(("#", "data:", "javascript:")):
        return text
    if label in (target, target.partition(":")[2]):
        return text
    target = target.replace(" ", "%20").replace("(", "%28").replace(")", "%29")
    return text.replace(label, f"[{label}]({target})", 1)


def resolved(text: str) -> str:
    """One line as it is indexed."""
    if text.isascii() or not _ANY.search(text):
        return text
    text = _STRUCK_RUN.sub(_gap, text)
    text = text.replace(_END_RAISED + _RAISED, "").replace(_END_LOWERED + _LOWERED, "")
    return _ANY.sub("", _SHIFTED.sub(_shifted, text)).strip()


def on_the_line(text: str) -> str:
    """Without its superscripts and subscripts."""
    return text if text.isascii() else _SHIFTED.sub("", text)


def superscripts(text: str) -> list[str]:
    return [] if text.isascii() else [words for start, words in _SHIFTED.findall(text) if start == _RAISED]


def count_struck(text: str) -> int:
    return len(_STRUCK_RUN.findall(text)) if STRUCK in text else 0


def _wrapped(text: str, start: str, end: str) -> str:
    words = text.strip()
    return text.replace(words, f"{start}{words}{end}", 1) if words else text


def _gap(run: re.Match[str]) -> str:
    before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    would_fuse = before.isdigit() and after.isdigit()
    return " " if would_fuse or (" " in run[0] and after not in ".,;:") else ""


def _shifted(match: re.Match[str]) -> str:
    """10⁶ must not read 106, nor $250¹ $2501. But 1st, ™ and H2O read best as they are."""
    text, is_raised = match[2], match[1] == _RAISED
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    if not text or _SIGN.fullmatch(text) or (is_raised and before.isdigit() and _ORDINAL_ENDING.fullmatch(text)):
        return text
    if not is_raised and before.isalpha() and text.isdigit() and not after.isdigit():
        return text
    written = ("^" if is_raised else "_") + (text if _ONE_TERM.fullmatch(text) else f"({text})")
    return f"{written} " if after.isascii() and after.isalnum() else written
