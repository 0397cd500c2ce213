"""Word documents. This module is the only one that touches unstructured.

Left alone, that skips text boxes, notes, tracked insertions, content controls, fields, equations and all formatting.
So the other modules here first rewrite the document into plain paragraphs, and set aside what is no paragraph.
"""

import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from lxml import etree

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import ZIP, office_parts, open_archive, packed, parse_xml
from pipelines.parsers.embedded.package import Part
from pipelines.parsers.office.docx.body import Body
from pipelines.parsers.office.legacy import read_document
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document


def read(data: bytes, limits: ReadLimits) -> Document:
    if not data.startswith(ZIP):
        return read_document(data, limits)
    parts, main = office_parts(data, limits), Part(open_archive(data, limits)).first("officeDocument")
    body = Body(main, limits)
    body.simplify()
    parts[main.name] = etree.tostring(main.xml)
    elements = _partition()(file=packed(parts), include_page_breaks=False, languages=[""])
    content = [block for element in elements for block in _blocks(element, body)]
    if not any(isinstance(block, blocks.Heading) for block in content) and "docProps/core.xml" in parts:
        title = parse_xml(parts["docProps/core.xml"]).findtext("{*}title") or ""
        # Templates leave stale titles behind, so one counts only where the text opens with it.
        if blocks.paragraph(title) in content[:1]:
            content = blocks.titled(title, content)
    return Document(content, "docx")


@cache
def _partition() -> Callable[..., list[Any]]:
    """unstructured without its usage reports, and without the spaCy model that it would fetch from GitHub."""
    os.environ["DO_NOT_TRACK"] = os.environ["UNSTRUCTURED_DISABLE_NOTICE"] = "1"
    import spacy
    from unstructured.nlp import tokenize
    from unstructured.partition.docx import partition_docx

    language = spacy.blank("en")
    language.add_pipe("sentencizer")
    tokenize._get_nlp = lambda: language  # type: ignore[assignment]
    return partition_docx


def _blocks(element: Any, body: Body) -> Iterator[Block]:
    if element.category == "ListItem":
        yield blocks.item(element.text, element.metadata.category_depth or 0)
    elif element.category not in {"Header", "Footer"}:
        yield from body.blocks_of(element.text)
