"""The ZIP container of office files and books."""

import io
from typing import Any
from zipfile import ZIP_STORED, ZipFile

from lxml import etree

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import needs_password, past_limit

ZIP = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"

# The libraries know only the transitional names and the plain content types. Longer names come first.
_RESPELLINGS = {
    b"purl.oclc.org/ooxml/officeDocument/relationships/extendedProperties": (
        b"schemas.openxmlformats.org/officeDocument/2006/relationships/extended-properties"
    ),
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
    b"purl.oclc.org/ooxml/wordprocessingml/": b"schemas.openxmlformats.org/wordprocessingml/2006/",
    b"purl.oclc.org/ooxml/presentationml/": b"schemas.openxmlformats.org/presentationml/2006/",
    b"purl.oclc.org/ooxml/drawingml/": b"schemas.openxmlformats.org/drawingml/2006/",
    b"ms-word.document.macroEnabled.main": b"openxmlformats-officedocument.wordprocessingml.document.main",
    b"wordprocessingml.template.main": b"wordprocessingml.document.main",
    b"presentationml.slideshow.main": b"presentationml.presentation.main",
    b"presentationml.template.main": b"presentationml.presentation.main",
}


def open_archive(data: bytes, limits: ReadLimits) -> ZipFile:
    if data.startswith(COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise needs_password()
    archive = ZipFile(io.BytesIO(data))
    # zipfile never yields more than a member's stated size, so the directory can be trusted.
    if sum(member.file_size for member in archive.infolist()) > limits.expanded_megabytes * 1e6:
        raise past_limit(f"expands to more than {limits.expanded_megabytes} MB", "expanded_megabytes")
    is_encrypted = any(member.flag_bits & 1 for member in archive.infolist())
    manifest = "META-INF/manifest.xml"
    if is_encrypted or (manifest in archive.namelist() and b"encryption-data" in archive.read(manifest)):
        raise needs_password()
    return archive


def office_parts(data: bytes, limits: ReadLimits) -> dict[str, bytes]:
    """The parts of a DOCX or PPTX file in their usual spelling, with pictures and other binary parts emptied."""
    archive = open_archive(data, limits)
    return {
        name: respelt(archive.read(name)) if name.endswith((".xml", ".rels")) else b"" for name in archive.namelist()
    }


def respelt(part: bytes) -> bytes:
    for unusual, usual in _RESPELLINGS.items():
        part = part.replace(unusual, usual)
    return part


def packed(parts: dict[str, bytes]) -> io.BytesIO:
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_STORED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    file.seek(0)
    return file


def parse_xml(content: bytes) -> Any:
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(content, parser)
