"""A document is a list of blocks. The functions here make blocks with normalised text; an empty block is false."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from pipelines.parsers.normalise import characters, one_line
from pipelines.parsers.structure import marks
from pipelines.parsers.structure.tables import Cell, Table, text_of


@dataclass(frozen=True, slots=True)
class _Text:
    text: str  # may hold `marks`

    def __bool__(self) -> bool:
        return bool(self.text)


@dataclass(frozen=True, slots=True)
class Heading(_Text):
    level: int


@dataclass(frozen=True, slots=True)
class Paragraph(_Text):
    """One line, or several that belong together but are not one sentence, such as an address."""


@dataclass(frozen=True, slots=True)
class Item(_Text):
    depth: int
    marker: str


@dataclass(frozen=True, slots=True)
class Code(_Text):
    language: str


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON object, a SQL row, the head of a mail."""

    fields: tuple[tuple[str, Cell | str], ...]

    def __bool__(self) -> bool:
        return bool(self.fields)


@dataclass(frozen=True, slots=True)
class PageBreak:
    """Stands before each page or slide, the first too."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that was left unread, which the user is told. Equal reasons are counted."""

    reason: str  # holds no text of the document, not even a name


Block = Heading | Paragraph | Item | Code | Record | Table | PageBreak | Skipped
PAGE = PageBreak()


@dataclass(frozen=True, slots=True)
class Document:
    blocks: list[Block]
    format: str = "text"  # "markdown", "pdf", "csv", "json", "spreadsheet", ...
    modified: datetime | None = None  # a date that the document gives itself (front matter, mail), in UTC
    url: str | None = None  # a link that the document gives itself (front matter)

    @property
    def has_text(self) -> bool:
        return any(
            any(text_of(cell).strip() for row in block.rows for cell in row)
            if isinstance(block, Table)
            else words(block)
            for block in self.blocks
        )


def heading(level: int, text: str) -> Heading:
    return Heading(marks.LINK.sub(r"\1", one_line(text)), min(max(level, 1), 6))


def paragraph(text: str) -> Paragraph:
    return Paragraph(one_line(text))


def lines(texts: Iterable[str]) -> Paragraph:
    return Paragraph("\n".join(filter(None, map(one_line, texts))))


def item(text: str, depth: int = 0, marker: str = "-") -> Item:
    """One line of a list. The marker is what the document shows, such as "3." or "第一条"."""
    return Item(one_line(text), min(depth, 8), marker)


def footnote(label: object, text: str) -> Paragraph:
    """Belongs after the paragraph with its mark, so that they land in one passage."""
    return paragraph(f"{marks.footnote(label)}: {text}" if text.strip() else "")


def code(text: str, language: str = "") -> Code:
    body = "\n".join(line.rstrip() for line in characters(text).splitlines()).strip("\n")
    return Code(body, re.sub("`", "", one_line(language)))


def record(fields: Iterable[tuple[str, Cell | str]]) -> Record:
    return Record(tuple((name, value) for name, value in fields if text_of(value).strip()))


def words(block: Block) -> str:
    """A block's text without its structure, as when it stands inside a cell."""
    if isinstance(block, Item):
        return f"{block.marker} {block.text}".strip() if block else ""
    if isinstance(block, Record):
        return "\n".join(f"{name}: {text_of(value)}" for name, value in block.fields)
    if isinstance(block, Table):
        return "\n".join(filter(None, (" ".join(map(text_of, row)).strip() for row in [[block.caption], *block.rows])))
    return block.text if isinstance(block, _Text) else ""


def titled(title: str, blocks: list[Block]) -> list[Block]:
    """Put a document's own title first, unless it already opens with a top heading or with those words."""
    top = heading(1, title)
    first = next((block for block in blocks if block and not isinstance(block, PageBreak | Skipped)), None)
    if not top or top in blocks or (isinstance(first, Heading) and (first.level == 1 or first.text == top.text)):
        return blocks
    if first == Paragraph(top.text):
        return [top if block is first else block for block in blocks]
    return [top, *blocks]


def nested(blocks: Iterable[Block], levels: int, name: str = "") -> Iterator[Block]:
    """Blocks as part of another document: under its headings, without pages, and with warnings that give `name`."""
    for block in blocks:
        if isinstance(block, Heading):
            yield heading(block.level + levels, block.text)
        elif isinstance(block, Skipped):
            yield Skipped(f"{name}: {block.reason}") if name else block
        elif isinstance(block, Table):
            yield replace(block, page_starts=())
        elif isinstance(block, _Text):
            yield replace(block, text=block.text.replace(marks.NEW_PAGE, ""))
        elif not isinstance(block, PageBreak):
            yield block
