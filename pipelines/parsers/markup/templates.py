"""The tags of site generators (Liquid, Jinja, Hugo), which a reader of the site never sees."""

import re
from collections.abc import Mapping, Sequence

from pipelines.parsers.structure.blocks import Block, Skipped

_VARIABLE = Skipped("a template's variable was left out, because its value is not in the file")
_OPEN, _CLOSE = r"(?:\{%-?|\{\{[<%])\s*", r"(?:%\}\}?|>\}\})"
# No part runs past the next opening, so that unclosed tags take no longer than closed ones.
_INSIDE = rf"(?:(?!\{{%|\{{\{{[<%]|{_CLOSE}).){{0,2000}}+"
_TAG = re.compile(
    rf"(?P<code>(?<!`)(?P<ticks>`++)(?:(?!\n\n)[^`]){{1,1000}}+(?P=ticks))"
    rf"|{_OPEN}(?P<block>comment|raw|highlight)\b(?P<options>{_INSIDE}){_CLOSE}"
    rf"(?P<body>(?:(?!{_OPEN}(?:end|/)?(?P=block)\b).)*+){_OPEN}(?:end|/)(?P=block)[\s-]*{_CLOSE}"
    rf"|{_OPEN}(?P<tag>[/#\w]{_INSIDE}){_CLOSE}"
    r"|(?<![\^_}\\])\{\{\{?-?\s*(?P<variable>[A-Za-z_.$\"'/][^{}\n]{0,300}+)\}\}\}?"
    r"|\{:[ .#:/][^{}\n]{0,200}+\}|\{:\w+=[^{}\n]{0,200}+\}|\{:toc\}",
    re.S,
)
_SHOWN = re.compile(r"""\b(?:title|caption|content|text|label)=(?:"([^"]*)"|'([^']*)')""")
_OWN_VALUE = re.compile(r"(?:page\.|\.Params\.|\.)(\w+)")


def without_tags(text: str, code: Sequence[tuple[int, int]], values: Mapping[str, str]) -> tuple[str, list[Block]]:
    """`code` is the stretches to leave alone, in order. `values` is the page's front matter."""
    parts: list[str] = []
    skipped: list[Block] = []
    stretches, done, position = list(reversed(code)), 0, 0
    while match := _TAG.search(text, position):
        while stretches and stretches[-1][1] <= match.start():
            stretches.pop()
        if stretches and stretches[-1][0] <= match.start():
            position = stretches[-1][1]
            continue
        start, position = match.span()
        shown = _shown(match, values, skipped)
        if not shown and text[start - 1 : start] in {"", "\n"} and text[position : position + 1] == "\n":
            position += 1  # an empty line would end a table or a list
        parts += [text[done:start], shown]
        done = position
    return "".join([*parts, text[done:]]), skipped


def has_tags(text: str) -> bool:
    return "{{" in text or "{%" in text or "{:" in text


def _shown(match: re.Match[str], values: Mapping[str, str], skipped: list[Block]) -> str:
    if match["block"] == "highlight":
        language = "".join(re.findall(r"\w+", match["options"])[:1])
        return f"\n```{language}\n{match['body'].strip(chr(10))}\n```\n"
    if match["block"]:
        return match["body"] if match["block"] == "raw" else ""
    if tag := match["tag"]:
        words = " ".join(double or single for double, single in _SHOWN.findall(tag))
        return " / " if re.match(r"els(e|if)\b|elif\b", tag) else words and f"{words} "
    if name := match["variable"]:
        own = _OWN_VALUE.match(name)
        if own and own[1].lower() in values:
            return values[own[1].lower()]
        if not (name.startswith("/*") or match.string.endswith(("](", '="', "]: "), 0, match.start())):
            skipped.append(_VARIABLE)
    return match["code"] or ""
