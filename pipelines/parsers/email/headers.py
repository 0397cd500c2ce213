"""Decoding what mail programs write."""

import re
from contextlib import suppress
from email.header import decode_header

from pipelines.parsers.decoding import decode

# Mail programs name the smaller of these and write the larger.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso-8859-1": "cp1252", "shift_jis": "cp932"}


def header(raw: str) -> str:
    """Decoded here because the standard policy garbles unlabelled bytes and mislabelled Chinese."""
    has_bytes = re.search("[\udc80-\udcff]", raw)
    text = " ".join((decode(raw.encode(errors="surrogateescape")) if has_bytes else raw).split())
    return re.sub(r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*", _encoded_words, text)


def decoded(data: bytes, charset: str | None) -> str:
    with suppress(LookupError, UnicodeError):
        if charset:
            return data.decode(_SUPERSETS.get(charset, charset))
    return decode(data)


def _encoded_words(match: re.Match[str]) -> str:
    return "".join(decoded(data, charset) for data, charset in decode_header(match[0]) if isinstance(data, bytes))
