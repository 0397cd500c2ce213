"""Bytes to text."""

import re
from contextlib import suppress
from functools import partial

from pipelines.parsers.base import UnreadableError

# What offices save. Left to choose among all that it knows, a detector takes short files for rare code pages.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5hkscs cp932 cp949 cp1251 cp1252"
# So any other encoding must fit this much better.
_CLEAR_LEAD = 0.05
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")  # as in binary data, UTF-16 and ISO-2022


def decode(data: bytes) -> str:
    encoding = _encoding(data.replace(b"\x1b[", b""))  # a terminal's colour codes would pass for binary data
    if not encoding:
        raise UnreadableError("not text in a known encoding; save it as UTF-8")
    text = data.decode(encoding, errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str | None:
    with suppress(UnicodeDecodeError):  # the detector would also guess the language, which takes longer than parsing
        if data.decode() and not _CONTROL.search(data):
            return "utf-8"
    import chardet

    detect = partial(chardet.detect, data, max_bytes=len(data) or 1, prefer_superset=True)
    usual = detect(include_encodings=_ENCODINGS.split())
    best = detect() if usual["confidence"] + _CLEAR_LEAD < 1 else usual
    return (best if best["confidence"] > usual["confidence"] + _CLEAR_LEAD else usual)["encoding"]
