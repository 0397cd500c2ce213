"""The members of a ZIP archive."""

import stat
import struct
import zlib
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import chardet

from pipelines.parsers.base import UnreadableError, needs_password
from pipelines.parsers.containers.member import Member

_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, struct.error, OverflowError)
_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNICODE_PATH = 0x7075
_DIRECTORY_ENTRY = b"PK\x01\x02"
# What Windows writes names in, by the language of the machine.
_CODE_PAGES = ["gb18030", "big5hkscs", "cp932", "cp949", "cp866", "cp850"]
_SURE = 0.2


def members(file: IO[bytes], most: int) -> list[Member] | None:
    """None if there are more than `most`."""
    try:
        # Folders have entries too. Counting marks is far quicker than parsing a directory of millions.
        archive = ZipFile(counted := _Counted(file, 2 * most + 1000))
    except _TooManyError:
        return None
    except _DAMAGE:
        raise UnreadableError("damaged, cut short or no ZIP archive; export or download it again") from None
    counted.most = None
    entries = archive.infolist()
    found = [
        _member(archive, entry, name)
        for entry, name in zip(entries, _names(entries), strict=True)
        if not name.endswith("/")
    ]
    last = {each.path: each for each in found}
    twice = "a later file in the archive has the same name"
    return (
        None
        if len(found) > most
        else [each if last[each.path] is each else replace(each, excluded=twice) for each in found]
    )


def _member(archive: ZipFile, entry: ZipInfo, name: str) -> Member:
    parts = [part for part in name.split("/") if part not in {"", "."}]
    modified = excluded = None
    with suppress(ValueError):
        modified = datetime(*entry.date_time, tzinfo=UTC)
    if ".." in parts or not parts:  # access rules would not match it
        excluded = "its name leads outside the archive"
    elif stat.S_ISLNK(entry.external_attr >> 16):
        excluded = "a link, which is never followed"
    stamp = f"{entry.file_size}:{entry.CRC}:{entry.flag_bits & _ENCRYPTED}:{entry.compress_type}"
    return Member("/".join(parts), stamp, entry.file_size, modified, partial(_load, archive, entry), excluded)


def _load(archive: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise needs_password()
    # With any other method zipfile unpacks without a bound, whatever size the archive states.
    if entry.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
        raise UnreadableError("packed by an unusual method; pack the archive again with Deflate")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGE:
        raise UnreadableError("damaged inside its archive; export or download that again", retry=True) from None


def _names(entries: list[ZipInfo]) -> list[str]:
    names = [_stated_name(entry) for entry in entries]
    encoding = _code_page(b"\n".join(name for name in names if isinstance(name, bytes)))
    decoded = (name.decode(encoding, "backslashreplace") if isinstance(name, bytes) else name for name in names)
    return [name.replace("\\", "/") for name in decoded]


def _stated_name(entry: ZipInfo) -> str | bytes:
    """Bytes, where the archive does not say how to decode them."""
    if entry.flag_bits & _UTF8:
        return entry.filename
    raw, extra = entry.orig_filename.encode("cp437"), entry.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _UNICODE_PATH and extra[5:9] == struct.pack("<I", zlib.crc32(raw)):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return raw


def _code_page(names: bytes) -> str:
    if _is_in(names, "utf-8"):  # macOS writes it without the flag
        return "utf-8"
    guess = chardet.detect(names, include_encodings=_CODE_PAGES)
    # A few short names are too little to go by, and everyday Chinese then passes for Korean.
    return "gb18030" if guess["confidence"] < _SURE and _is_in(names, "gb2312") else guess["encoding"] or "cp437"


def _is_in(data: bytes, encoding: str) -> bool:
    with suppress(UnicodeError):
        data.decode(encoding)
        return True
    return False


class _TooManyError(Exception):
    pass


class _Counted:
    """A file that refuses to hand over a directory of more than `most` entries."""

    def __init__(self, file: IO[bytes], most: int | None) -> None:
        self._file, self.most = file, most

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        if self.most is not None and data.count(_DIRECTORY_ENTRY) > self.most:
            raise _TooManyError
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
