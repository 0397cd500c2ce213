"""Word documents. This module is the only one that touches unstructured."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from catalog.settings.sources import ReadLimits
from pipelines.parsers.archive import ZIP, office_parts, packed, parse_xml
from pipelines.parsers.markup.html import fragment_blocks
from pipelines.parsers.office.docx_markup import HEADING_MARK, simplify
from pipelines.parsers.office.legacy import read_document
from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Document

_MARKED = re.compile(f"{HEADING_MARK}(\\d)")


def read(data: bytes, limits: ReadLimits) -> Document:
    if not data.startswith(ZIP):
        return read_document(data, limits)
    parts = office_parts(data, limits)
    simplify(parts)
    elements = _partition()(file=packed(parts), include_page_breaks=False, languages=[""])
    content = [block for element in elements for block in _blocks(element)]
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


def _blocks(element: Any) -> Iterator[Block]:
    if element.category in {"Header", "Footer"}:
        return
    if element.category == "Table" and element.metadata.text_as_html:
        yield from fragment_blocks(element.metadata.text_as_html)
    elif mark := _MARKED.search(element.text):
        yield blocks.heading(int(mark[1]), _MARKED.sub("", element.text))
    elif element.category == "ListItem":
        yield blocks.item(element.text, element.metadata.category_depth or 0)
    else:
        yield from (blocks.lines(part.split("\n")) for part in re.split(r"\n\s*\n", element.text))
