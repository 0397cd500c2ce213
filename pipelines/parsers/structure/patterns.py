"""How lists, fields and sentences look where a format does not mark them."""

import re

BULLET = re.compile(r"[•●○◦▪■□◆◇►▶➢➤✓✔‣⁃·\ue000-\uf8ff]\s*|[-*+–]\s+")
NUMBER = re.compile(r"\(?(?:\d{1,3}|[a-z])[.)]\s|\d{1,3}[、．）](?!\d)|（[\d一二三四五六七八九十]{1,3}）|[①-⑳]")
FIELD = re.compile(r"[^\s:：，。,.][^:：，。,]{0,30}(?:: |：)")
SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’)）」]*$")

_NUMBER_WORD = re.compile(r"\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+[nrfxh]ty)$")


def repeats_number(before: str, line: str) -> bool:
    """Whether a line only looks like a list item, because it wraps within "five (5) days"."""
    return bool(re.match(r"\(\d+\)", line) and _NUMBER_WORD.search(before[-12:]))
