"""What stands within a line of Markdown."""

import re
from collections.abc import Callable
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from pipelines.parsers.embedded import pictures
from pipelines.parsers.structure import marks
from pipelines.parsers.structure.blocks import Block

# Anything else in angle brackets, such as <your-name>, is a placeholder that the writer meant to be seen.
_TAG = re.compile(
    r"</?(?:a|abbr|b|big|blockquote|br|center|cite|code|dd|del|details|div|dl|dt|em|figure|font|h[1-6]|hr|i|iframe"
    r"|img|ins|kbd|li|mark|ol|p|pre|s|script|section|small|span|strike|strong|style|sub|summary|sup|svg|table|tbody|td"
    r"|th|thead|tr|tt|u|ul|video)[\s/>]|<!|(?-i:</[A-Z]|<[A-Z][a-z]+[A-Z]\w*[\s/>]|<\w+ +[\w-]+=)",
    re.I,
)
_TAG_NAME = re.compile(r"<(/?)(\w*)")
_BOX = re.compile(r"<input\b[^>]*type=[\"']?(?:checkbox|radio)", re.I)
_PICTURE = re.compile(r"<img\b[^>]*?src=[\"'](data:[^\"']*)", re.I)
# CommonMark leaves `**注意：**请` unparsed, because of the punctuation before the closing marks.
_STRONG = re.compile(r"\*\*(?=[^\s*])([^*\n]{0,200}[^\x00-\x7f][^*\n]{0,200})\*\*")
_STRUCK = re.compile(r"~~[^\s~](?:[^~\n]{0,400}[^\s~])?~~")
_MARKUP = re.compile(r"[\\`*_\[<&]|~~")

_Change = Callable[[str], str]
_CHANGES: dict[str, _Change] = {"sup": marks.superscript, "sub": marks.subscript}
_CHANGES |= dict.fromkeys(["s", "del", "strike"], marks.struck)


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


@cache
def parser(deepest: int) -> MarkdownIt:
    # Inline markup is parsed apart, and only where there is any: it is most of the cost.
    made = _Parser("commonmark", {"maxNesting": deepest}).enable(["table", "strikethrough"])
    made.disable(["inline", "text_join"])
    made.parse("*a*")  # compiles the rules, which is not safe to do from two threads
    made.inline.parse("*a*", made, {}, [])
    return made


class Inline:
    def __init__(self) -> None:
        self.references: EnvType = {}
        self.following: list[Block] = []  # the text of pictures, for the caller to take

    def text(self, source: str) -> str:
        if not _MARKUP.search(source):
            return source
        parts: list[str] = []
        opened: dict[str, list[tuple[int, _Change]]] = {}
        shallow = parser(6)  # a run of open brackets costs its length times this
        for token in shallow.inline.parse(source, shallow, self.references, []):
            name, change = _span(token)
            if name and change:
                opened.setdefault(name, []).append((len(parts), change))
            elif opened.get(name):
                start, change = opened[name].pop()
                parts[start:] = [change("".join(parts[start:]))]
            parts.append(self._piece(token))
        return "".join(parts)

    def _piece(self, token: Token) -> str:
        if token.type in {"softbreak", "hardbreak"}:
            return "\n"
        if token.type == "code_inline":
            return f"`{token.content}`"
        if token.type == "image":
            self.following += pictures.read_url(str(token.attrs["src"]))
        if token.type == "html_inline" and _BOX.match(token.content):
            return marks.checkbox(bool(re.search(r"\schecked\b", token.content, re.I)))
        if token.type == "html_inline" and _TAG.match(token.content):
            self.following += [block for url in _PICTURE.findall(token.content) for block in pictures.read_url(url)]
            return " " if re.match(r"</?(br|p|li|div|td)\b", token.content, re.I) else ""
        text = _STRONG.sub(r"\1", token.content) if "**" in token.content else token.content
        return _STRUCK.sub(marks.STRUCK, text) if "~~" in text else text


def _span(token: Token) -> tuple[str, _Change | None]:
    """The name of the span that a token opens or closes; and for an opening, what becomes of its text."""
    if token.type == "link_open":
        return "link", partial(marks.link, target=str(token.attrs["href"]))
    if token.type in {"link_close", "s_open", "s_close"}:
        return token.type.partition("_")[0], marks.struck if token.nesting > 0 else None
    if token.type != "html_inline" or not (tag := _TAG_NAME.match(token.content)):
        return "", None
    name = tag[2].lower()
    return f"<{name}", None if tag[1] else marks.struck if "line-through" in token.content else _CHANGES.get(name, str)
