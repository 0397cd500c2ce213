"""Markdown, with its front matter."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import too_deep
from pipelines.parsers.dates import moment
from pipelines.parsers.decoding import decode
from pipelines.parsers.normalise import characters, join
from pipelines.parsers.structure import blocks, marks, patterns
from pipelines.parsers.structure.blocks import Block, Document
from pipelines.parsers.structure.tables import Table

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_SETTING = re.compile(r"(?m)^([\w.-]+) *[:=](.*)")
_DATE_KEYS = ("lastmod", "last_modified", "last_modified_at", "last_updated", "updated", "modified", "date")
_URL_KEYS = ("url", "canonical_url", "source_url", "permalink", "link", "source")
_SUMMARY_KEYS = ("description", "summary")
# These become part of the text, under one label each, so that readers and answers can tell whether it is in force.
_VALIDITY_KEYS = {
    "Effective": ("effective", "effectivedate", "effectivefrom", "validfrom", "生效日期", "施行日期"),
    "Expires": ("expires", "expiry", "expirydate", "expirationdate", "validuntil", "validto", "失效日期", "有效期至"),
    "Supersedes": ("supersedes", "replaces", "替代", "取代"),
    "Superseded by": ("supersededby", "replacedby"),
    "Amends": ("amends",),
}
_NOT_IN_FORCE = (
    "draft",
    "expired",
    "superseded",
    "obsolete",
    "deprecated",
    "archived",
    "withdrawn",
    "已废止",
    "已失效",
)
# Anything else in angle brackets, such as <your-name>, is a placeholder that the writer meant to be seen.
_TAG = re.compile(
    r"</?(?:a|abbr|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figure|font|h[1-6]|hr|i|iframe"
    r"|img|ins|kbd|li|mark|ol|p|pre|s|script|section|small|span|strong|style|sub|summary|sup|svg|table|tbody|td|th"
    r"|thead|tr|tt|u|ul|video)[\s/>]|<!|(?-i:</[A-Z]|<[A-Z][a-z]+[A-Z]\w*[\s/>]|<\w+ +[\w-]+=)",
    re.I,
)
_DIRECTIVE = re.compile(r"(?m)^(?:\{\{[<%].*[>%]\}\}|\{%.*%\}|\[TOC\]|:::+)$")  # a site generator's, alone on its line
_ANCHOR = re.compile(r"\{ ?#[\w-]+ ?\}$")
_STRONG = re.compile(r"\*\*(?=[^\s*])([^*\n]{0,200}[^\x00-\x7f][^*\n]{0,200})\*\*")
_INLINE_MARKUP = re.compile(r"[\\`*_\[<&]")
_DEEPEST = 100
_CONTAINERS = {"list_item_open", "blockquote_open"}


def read(data: bytes, limits: ReadLimits) -> Document:
    matter, text = _front_matter(characters(decode(data)))
    body = list(_blocks(text))
    summary = next((matter[key] for key in _SUMMARY_KEYS if isinstance(matter.get(key), str)), "")
    body = blocks.titled(str(matter.get("title") or ""), body)
    top = 1 if body and isinstance(body[0], blocks.Heading) else 0
    body[top:top] = [each for each in (blocks.paragraph(summary), _validity(matter)) if each not in body]
    dates = (moment(str(matter[key])) for key in _DATE_KEYS if key in matter)
    urls = (str(matter[key]) for key in _URL_KEYS if re.fullmatch(r"https?://\S+", str(matter.get(key))))
    return Document(body, "markdown", next(filter(None, dates), None), next(urls, None))


def _validity(matter: dict[str, str]) -> Block:
    values = {re.sub("[-_]", "", key): value for key, value in matter.items() if value not in ("null", "~", "false")}
    fields = [(label, values[key]) for label, keys in _VALIDITY_KEYS.items() for key in keys if key in values]
    states = [values.get("status", ""), values.get("状态", ""), *(key for key in values if values[key] == "true")]
    fields += [("Status", each) for each in states if each.lower() in _NOT_IN_FORCE]
    return blocks.lines(f"{label}: {value}" for label, value in fields if value.strip())


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    match = _FRONT_MATTER.match(text)
    if not match or not _SETTING.match(re.sub(r"(?m)^#.*", "", match[2]).lstrip()):
        return {}, text
    # Only plain top-level values matter, and people write many that YAML refuses, such as `title: Pay: 2025`.
    folded = re.sub(r"(?: [>|][-+]?)?\n[ \t]+", " ", match[2])
    return {key.lower(): _unquoted(value.strip()) for key, value in _SETTING.findall(folded)}, text[match.end() :]


def _unquoted(value: str) -> str:
    if quoted := re.fullmatch(r"""(["'])(.*)\1(?: +#.*)?""", value):
        return quoted[2].replace("''", "'").replace('\\"', '"')
    return value.partition(" #")[0].rstrip()


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


@cache
def _parser(deepest: int) -> MarkdownIt:
    # Inline markup is parsed apart, and only where there is any: it is most of the cost.
    parser = _Parser("commonmark", {"maxNesting": deepest}).enable("table").disable(["inline", "text_join"])
    parser.parse("*a*")  # compiles the rules, which is not safe to do from two threads
    parser.inline.parse("*a*", parser, {}, [])
    return parser


def _tokens(text: str, references: EnvType) -> list[Token]:
    tokens = _parser(_DEEPEST).parse(re.sub(r"(?m)^\[\^([^\]\n]+)\]:", r"\n\\[^\1]:", text), references)
    # At its limit the parser skips the rest, and does not say so.
    if any(token.type in _CONTAINERS and token.level + 1 >= _DEEPEST for token in tokens):
        raise too_deep("lists or quotations")
    return tokens


def _blocks(text: str) -> Iterator[Block]:
    references: EnvType = {}
    tokens = iter(_tokens(text, references))
    depth, marker = 0, ""
    for token in tokens:
        if token.type == "list_item_open":
            depth, marker = depth + 1, f"{token.info}." if token.info else "-"
        elif token.type == "list_item_close":
            depth, marker = depth - 1, ""
        elif token.type == "inline" and marker:
            yield blocks.item(_inline(token.content, references), depth - 1, marker)
            marker = ""
        else:
            yield from _block(token, tokens, references)


def _block(token: Token, following: Iterator[Token], references: EnvType) -> Iterator[Block]:
    if token.type == "heading_open":
        yield blocks.heading(int(token.tag[1]), _ANCHOR.sub("", _inline(next(following).content, references)))
    elif token.type == "inline":
        yield _paragraph(_inline(token.content, references))
    elif token.type in {"fence", "code_block"}:
        yield blocks.code(token.content, token.info.strip().partition(" ")[0])
    elif token.type == "table_open":
        yield _table(following, references)
    elif token.type == "html_block":
        yield from _html(token.content, references)


def _paragraph(text: str) -> Block:
    groups: list[list[str]] = []
    for line in filter(None, map(str.strip, _DIRECTIVE.sub("", text).split("\n"))):
        if not groups or (patterns.FIELD.match(line) and patterns.FIELD.match(groups[-1][-1])):
            groups.append([])
        groups[-1].append(line)
    return blocks.lines(map(join, groups))


def _table(tokens: Iterator[Token], references: EnvType) -> Block:
    rows: list[list[str]] = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_inline(token.content, references))
    return Table(rows)


def _html(source: str, references: EnvType) -> list[Block]:
    if not re.search(r"<(?:table|h[1-6]|li|pre|script|style|svg)\b", source, re.I):
        return [_paragraph(_inline(source, references))]
    from pipelines.parsers.markup.html import fragment_blocks

    return fragment_blocks(source)


def _inline(source: str, references: EnvType) -> str:
    if not _INLINE_MARKUP.search(source):
        return source
    parts: list[str] = []
    start, target = 0, ""
    parser = _parser(6)  # a run of open brackets costs its length times this
    for token in parser.inline.parse(source, parser, references, []):
        if token.type == "link_open":
            start, target = len(parts), str(token.attrs["href"])
        elif token.type == "link_close":
            parts[start:] = [marks.link("".join(parts[start:]), target)]
        else:
            parts.append(_piece(token))
    return "".join(parts)


def _piece(token: Token) -> str:
    if token.type in {"softbreak", "hardbreak"}:
        return "\n"
    if token.type == "code_inline":
        return f"`{token.content}`"
    if token.type == "html_inline" and _TAG.match(token.content):
        return " " if re.match(r"</?(br|p|li|div|td)\b", token.content, re.I) else ""
    # CommonMark leaves `**注意：**请` unparsed, because of the punctuation before the closing marks.
    return _STRONG.sub(r"\1", token.content) if "**" in token.content else token.content
