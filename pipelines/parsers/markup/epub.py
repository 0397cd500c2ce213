"""EPUB books: their chapters, in reading order."""

import posixpath
from functools import partial
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import html

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import open_archive, parse_xml
from pipelines.parsers.base import UnreadableError
from pipelines.parsers.decoding import decode
from pipelines.parsers.embedded import pictures
from pipelines.parsers.markup.html import styled_tree, tree_blocks
from pipelines.parsers.markup.html_blocks import inline_picture
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document


def read(data: bytes, limits: ReadLimits) -> Document:
    archive = open_archive(data, limits)
    package_path = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    package = parse_xml(archive.read(package_path))
    files = {
        item.get("id"): _resolved(package_path, item.get("href"))
        for item in package.iterfind(".//{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    chapters = [files[key] for entry in package.iterfind(".//{*}itemref") if (key := entry.get("idref")) in files]
    if "META-INF/encryption.xml" in archive.namelist():  # which may also list only fonts
        locked = archive.read("META-INF/encryption.xml").decode(errors="replace")
        if any(chapter in unquote(locked) for chapter in chapters):
            raise UnreadableError("protected by DRM; use a copy without it")
    book = html.Element("html")  # one tree, because notes often have a chapter of their own
    book.extend(_chapter(archive, name) for name in chapters)
    content = tree_blocks(book, partial(_picture, archive))
    return Document(blocks.titled(package.findtext(".//{*}title") or "", content), "epub")


def _chapter(archive: ZipFile, name: str) -> Any:
    """With ids and addresses that hold throughout the book."""
    page = decode(archive.read(name))
    root = styled_tree(page, lambda address: decode(_file(archive, _resolved(name, address)) or b" "))
    for element in root.xpath("//*[@id] | //a[@name]"):
        element.set("id", f"{name}#{element.get('id') or element.get('name')}")
    for link in root.xpath("//a[@href][not(contains(@href, ':'))]"):
        address, _, fragment = link.get("href").partition("#")
        link.set("href", f"#{_resolved(name, address) if address else name}#{fragment}")
    for picture in root.iter("img", "image"):
        address = picture.get("src") or picture.get("xlink:href") or picture.get("href") or ""
        picture.set("src", address if address.startswith("data:") else _resolved(name, address))
    return root


def _picture(archive: ZipFile, element: Any) -> list[Block]:
    return inline_picture(element) or pictures.read(_file(archive, element.get("src", "")))


def _resolved(base: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(address)))


def _file(archive: ZipFile, name: str) -> bytes:
    return archive.read(name) if name in archive.NameToInfo else b""
