"""Mail with its attachments, and web archives, which use the same container."""

import mimetypes
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urljoin

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.containers.attached import file_blocks
from pipelines.parsers.dates import moment
from pipelines.parsers.decoding import decode
from pipelines.parsers.email.headers import decoded, header
from pipelines.parsers.embedded import pictures
from pipelines.parsers.markup.html import fragment_blocks
from pipelines.parsers.markup.style_sheets import inlined
from pipelines.parsers.markup.text import text_blocks
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document

_LARGEST_LOGO_BYTES = 20_000


class Attachment(NamedTuple):
    name: str
    data: bytes
    media_type: str = ""
    is_inline: bool = False


@dataclass(frozen=True, slots=True)
class Mail:
    subject: str
    people: dict[str, str]
    sent: datetime | None
    body: list[Block]
    attachments: Iterable[Attachment]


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
    sheets = dict(_style_sheets(leaves))
    body = [block for part in leaves if _is_body(part) for block in _body(part, sheets)]
    attachments = _attachments(part for part in leaves if not _is_body(part))
    return written(Mail(headers.get("subject", ""), people, sent, body, attachments), limits)


def written(mail: Mail, limits: ReadLimits) -> Document:
    date = mail.sent.isoformat(" ", "minutes") if mail.sent else ""
    people = [(name, header(value)) for name, value in mail.people.items()]
    content: list[Block] = [blocks.heading(1, header(mail.subject)), blocks.record([*people, ("Date", date)])]
    content += blocks.nested(mail.body, 1)
    files = []
    for each in mail.attachments:
        if each.media_type.startswith("image/") and (each.is_inline or len(each.data) < _LARGEST_LOGO_BYTES):
            content += pictures.read(each.data)
        elif not each.media_type.endswith("-signature"):
            files.append(each)
    for number, file in enumerate(files, 1):
        content.append(blocks.heading(2, f"Attachment: {file.name}"))
        content += blocks.nested(file_blocks(file.name, partial(bytes, file.data), limits), 2, f"attachment {number}")
    return Document(content, "mail", moment(mail.sent))


def _leaves(part: Any) -> Iterator[Any]:
    """Every part that a mail program shows, with one version of each set of alternatives."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        versions = [list(_leaves(child)) for child in part.iter_parts()]
        readable = [leaves for leaves in versions if any(_is_body(leaf) and any(_body(leaf, {})) for leaf in leaves)]
        yield from (readable or versions or [[]])[-1]
    else:
        for child in part.iter_parts():
            yield from _leaves(child)


def _is_body(part: EmailMessage) -> bool:
    is_text = part.get_content_type() in {"text/plain", "text/html"} or part.get_content_maintype() == "multipart"
    return is_text and not part.is_attachment() and not part.get_filename()


def _body(part: Any, sheets: dict[str, str]) -> list[Block]:
    if part.get_content_subtype() != "html":
        return list(text_blocks(_text(part)))
    base = str(part.get("Content-Location", ""))
    page = inlined(_text(part), lambda address: sheets.get(address) or sheets.get(_joined(base, address)))
    return fragment_blocks(page)


def _style_sheets(parts: Iterable[Any]) -> Iterator[tuple[str, str]]:
    """Those of a saved page, by their addresses."""
    for part in parts:
        if part.get_content_type() == "text/css":
            yield str(part.get("Content-Location") or f"cid:{part.get('Content-ID', '').strip('<>')}"), _text(part)


def _joined(base: str, address: str) -> str:
    with suppress(ValueError):
        return urljoin(base, address)
    return address


def _text(part: Any) -> str:
    return decoded(part.get_payload(decode=True) or b"", part.get_content_charset())


def _attachments(parts: Iterable[Any]) -> Iterator[Attachment]:
    for part in parts:
        kind = part.get_content_type()
        if kind == "message/rfc822":
            message = part.get_payload(0).as_bytes(policy=policy.default.clone(refold_source="none"))
            yield Attachment("message.eml", message, kind)
        elif kind.startswith("image/") or not part.get("Content-Location"):  # not a saved page's styles and scripts
            name = part.get_filename() or "unnamed"
            name += "" if "." in name else mimetypes.guess_extension(kind) or ""
            is_inline = not part.is_attachment() and bool(part.get("Content-ID") or part.get("Content-Location"))
            yield Attachment(name, part.get_payload(decode=True) or b"", kind, is_inline)
