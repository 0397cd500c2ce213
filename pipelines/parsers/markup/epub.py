"""EPUB books: their chapters, in reading order."""

import posixpath
from urllib.parse import unquote

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import open_archive, parse_xml
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.decoding import decode
from pipelines.parsers.markup.html import fragment_blocks
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Document


def read(data: bytes, limits: ReadLimits) -> Document:
    archive = open_archive(data, limits)
    package_path = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    package = parse_xml(archive.read(package_path))
    files = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(package_path), unquote(item.get("href"))))
        for item in package.iterfind(".//{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    chapters = [files[key] for entry in package.iterfind(".//{*}itemref") if (key := entry.get("idref")) in files]
    if "META-INF/encryption.xml" in archive.namelist():  # which may also list only fonts
        locked = archive.read("META-INF/encryption.xml").decode(errors="replace")
        if any(chapter in unquote(locked) for chapter in chapters):
            raise UnreadableError("protected by DRM; use a copy without it")
    content = [block for chapter in chapters for block in fragment_blocks(decode(archive.read(chapter)))]
    return Document(blocks.titled(package.findtext(".//{*}title") or "", content), "epub")
