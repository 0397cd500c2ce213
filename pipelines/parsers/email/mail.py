"""Mail with its attachments, and web archives, which use the same container."""

import mimetypes
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email import message_from_bytes, policy
from email.header import decode_header
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from typing import Any

from catalog.settings.sources import ReadLimits
from pipelines.parsers import formats
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.dates import moment
from pipelines.parsers.decoding import decode
from pipelines.parsers.markup.html import fragment_blocks
from pipelines.parsers.markup.text import text_blocks
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document

# Mail programs name the smaller of these and write the larger.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso-8859-1": "cp1252", "shift_jis": "cp932"}
_LARGEST_LOGO_BYTES = 20_000


@dataclass(frozen=True, slots=True)
class Mail:
    subject: str
    people: dict[str, str]
    sent: datetime | None
    body: list[Block]
    attachments: Iterable[tuple[str, bytes]]


def read(data: bytes, limits: ReadLimits) -> Document:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data).encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    if re.search(r"multipart/encrypted|pkcs7-mime", message.get_content_type()):
        raise UnreadableError("an encrypted or opaquely signed message; save a plain copy")
    headers = {name.lower(): value for name, value in message.raw_items()}
    people = {name: headers.get(name.lower(), "") for name in ("From", "To", "Cc")}
    sent = None
    with suppress(ValueError):
        sent = parsedate_to_datetime(headers.get("date", ""))
    leaves = list(_leaves(message))
    body = [block for part in leaves if _is_body(part) for block in _body(part)]
    attachments = _attachments(part for part in leaves if not _is_body(part))
    return written(Mail(headers.get("subject", ""), people, sent, body, attachments), limits)


def written(mail: Mail, limits: ReadLimits) -> Document:
    date = mail.sent.isoformat(" ", "minutes") if mail.sent else ""
    people = [(name, _header(value)) for name, value in mail.people.items()]
    content: list[Block] = [blocks.heading(1, _header(mail.subject)), blocks.record([*people, ("Date", date)])]
    content += blocks.nested(mail.body, 1)
    for number, (name, data) in enumerate(mail.attachments, 1):
        content.append(blocks.heading(2, f"Attachment: {name}"))
        try:
            attached = formats.read(name, data, limits).blocks
        except UnreadableError as error:
            attached = [blocks.Skipped(str(error))]
        content += blocks.nested(attached, 2, f"attachment {number}")
    return Document(content, "mail", moment(mail.sent))


def _header(raw: str) -> str:
    """Decoded here because the standard policy garbles unlabelled bytes and mislabelled Chinese."""
    has_bytes = re.search("[\udc80-\udcff]", raw)
    text = " ".join((decode(raw.encode(errors="surrogateescape")) if has_bytes else raw).split())
    return re.sub(r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bBqQ]\?[^?]*\?=)*", _encoded_words, text)


def _encoded_words(match: re.Match[str]) -> str:
    return "".join(_decoded(data, charset) for data, charset in decode_header(match[0]) if isinstance(data, bytes))


def _decoded(data: bytes, charset: str | None) -> str:
    with suppress(LookupError, UnicodeError):
        if charset:
            return data.decode(_SUPERSETS.get(charset, charset))
    return decode(data)


def _leaves(part: Any) -> Iterator[Any]:
    """Every part that a mail program shows, with one version of each set of alternatives."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        versions = [list(_leaves(child)) for child in part.iter_parts()]
        readable = [leaves for leaves in versions if any(_is_body(leaf) and any(_body(leaf)) for leaf in leaves)]
        yield from (readable or versions or [[]])[-1]
    else:
        for child in part.iter_parts():
            yield from _leaves(child)


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in {"text/plain", "text/html"} or part.get_content_maintype() == "multipart"
    return is_text and not part.is_attachment() and not part.get_filename()


def _body(part: Any) -> list[Block]:
    text = _decoded(part.get_payload(decode=True) or b"", part.get_content_charset())
    return fragment_blocks(text) if part.get_content_subtype() == "html" else list(text_blocks(text))


def _attachments(parts: Iterable[Any]) -> Iterator[tuple[str, bytes]]:
    for part in parts:
        if part.get_content_type() == "message/rfc822":
            yield "message.eml", part.get_payload(0).as_bytes(policy=policy.default.clone(refold_source="none"))
            continue
        data = part.get_payload(decode=True) or b""
        name = part.get_filename() or "unnamed"
        if not is_decoration(part.get_content_type(), len(data)) and not part.get("Content-Location"):
            yield name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or ""), data


def is_decoration(media_type: str, size: int) -> bool:
    """Logos and digital signatures, which come with every message and say nothing."""
    return media_type.endswith("-signature") or (media_type.startswith("image/") and size < _LARGEST_LOGO_BYTES)
