"""Comments and footnotes, which follow the paragraph or table that they belong to."""

import re

from pipelines.parsers.structure.blocks import Block, Paragraph, paragraph

_NOTE = re.compile(r"\[\^[^\]]+\]: |Comment: ")


def comment(text: str) -> Paragraph:
    """Labelled, because what a reviewer remarks is not what the document says."""
    return paragraph(f"Comment: {text}" if text.strip() else "")


def is_note(block: Block) -> bool:
    return isinstance(block, Paragraph) and bool(_NOTE.match(block.text))
