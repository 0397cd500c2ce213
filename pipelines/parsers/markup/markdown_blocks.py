"""The body of a Markdown file, as blocks."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, takewhile

from markdown_it.token import Token
from markdown_it.utils import EnvType

from pipelines.parsers.base import too_deep
from pipelines.parsers.markup.markdown_inline import Inline, parser
from pipelines.parsers.markup.templates import has_tags, without_tags
from pipelines.parsers.normalise import join
from pipelines.parsers.structure import blocks, marks, patterns
from pipelines.parsers.structure.blocks import Block, Code, Paragraph
from pipelines.parsers.structure.tables import Table

_DIRECTIVE = re.compile(r"(?m)^(?:\[TOC\]|:::+)$")  # a site generator's, alone on its line
_ANCHOR = re.compile(r"\{ ?#[\w-]+ ?\}$")
_TASK = re.compile(r"\[([ xX])\](?=\s)")
_NOTE_MARK = re.compile(r"\[\^[^\]\n]+\]")
_DEEPEST = 100
_CONTAINERS = {"list_item_open", "blockquote_open"}
_CODE = {"fence", "code_block"}


def markdown_blocks(text: str, front_matter: Mapping[str, str]) -> list[Block]:
    skipped: list[Block] = []
    if has_tags(text):
        text, skipped = without_tags(text, _code_stretches(text), front_matter)
    inline = Inline()
    found = list(
        _blocks(iter(_tokens(re.sub(r"(?m)^\[\^([^\]\n]+)\]:", r"\n\\[^\1]:", text), inline.references)), inline)
    )
    return [*(_with_notes_at_their_marks(found) if "[^" in text else found), *skipped]


def _code_stretches(text: str) -> list[tuple[int, int]]:
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    lines = (token.map for token in _tokens(text, {}) if token.type in _CODE and token.map)
    return [(starts[first], starts[end]) for first, end in lines]


def _tokens(text: str, references: EnvType) -> list[Token]:
    tokens = parser(_DEEPEST).parse(text, references)
    # At its limit the parser skips the rest, and does not say so.
    if any(token.type in _CONTAINERS and token.level + 1 >= _DEEPEST for token in tokens):
        raise too_deep("lists or quotations")
    return tokens


def _blocks(tokens: Iterator[Token], inline: Inline) -> Iterator[Block]:
    numbers: list[int] = []  # of the last item in each open list
    marker = ""
    for token in tokens:
        if token.type.endswith("list_open"):
            numbers.append(-1)
        elif token.type.endswith("list_close"):
            numbers.pop()
        elif token.type == "list_item_open":
            numbers[-1] = max(numbers[-1] + 1, int(token.info or 0))  # writers put "1." before every item
            marker = f"{numbers[-1]}." if token.info else "-"
        elif token.type == "list_item_close":
            marker = ""
        elif token.type == "inline" and marker:
            yield blocks.item(_item_text(token.content, inline), len(numbers) - 1, marker)
            marker = ""
        else:
            yield from _block(token, tokens, inline)
        yield from inline.following
        inline.following.clear()


def _item_text(source: str, inline: Inline) -> str:
    task = _TASK.match(source)
    return marks.checkbox(task[1] != " ") + inline.text(source[task.end() :]) if task else inline.text(source)


def _block(token: Token, following: Iterator[Token], inline: Inline) -> Iterator[Block]:
    if token.type == "heading_open":
        yield blocks.heading(int(token.tag[1]), _ANCHOR.sub("", inline.text(next(following).content)))
    elif token.type == "inline":
        yield _paragraph(inline.text(token.content))
    elif token.type in _CODE:
        yield blocks.code(token.content, token.info.strip().partition(" ")[0])
    elif token.type == "table_open":
        yield _table(following, inline)
    elif token.type == "html_block":
        yield from _html(token.content, inline)


def _paragraph(text: str) -> Block:
    groups: list[list[str]] = []
    for line in filter(None, map(str.strip, _DIRECTIVE.sub("", text).split("\n"))):
        if not groups or (patterns.FIELD.match(line) and patterns.FIELD.match(groups[-1][-1])):
            groups.append([])
        groups[-1].append(line)
    return blocks.lines(map(join, groups))


def _table(tokens: Iterator[Token], inline: Inline) -> Block:
    rows: list[list[str]] = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(inline.text(token.content))
    return Table(rows)


def _html(source: str, inline: Inline) -> list[Block]:
    if not re.search(r"<(?:table|h[1-6]|li|pre|script|style|svg)\b", source, re.I):
        return [_paragraph(inline.text(source))]
    from pipelines.parsers.markup.html import fragment_blocks

    return fragment_blocks(source)


def _with_notes_at_their_marks(found: list[Block]) -> Iterator[Block]:
    """Notes are written at the end of a file, where no passage would hold them with their sentence."""
    waiting: dict[str, int] = {}
    for index, block in enumerate(found):
        if (
            isinstance(block, Paragraph)
            and (mark := _NOTE_MARK.match(block.text))
            and block.text[mark.end() :][:1] == ":"
        ):
            waiting.setdefault(mark[0], index)
    notes = set(waiting.values())
    for index, block in enumerate(found):
        if index not in notes:
            yield block
            labels = [] if isinstance(block, Code) else _NOTE_MARK.findall(blocks.words(block))
            yield from (found[waiting.pop(label)] for label in labels if label in waiting)
    yield from (found[index] for index in waiting.values())
