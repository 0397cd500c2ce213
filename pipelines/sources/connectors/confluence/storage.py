"""A page's storage format, as the HTML that a reader sees."""

import re
from collections.abc import Callable, Collection, Mapping
from html import escape
from html.entities import html5
from typing import Any

from lxml import etree

from pipelines.sources.connecting import UnreadableError

#: Raise this when a change alters the HTML, so that pages are fetched again.
VERSION = 1

_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(\w+;)", re.S)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NAMESPACES = 'xmlns:ac="ac" xmlns:ri="ri" xmlns:at="at"'
_KEPT_ATTRIBUTES = {"href", "colspan", "rowspan", "start", "style"}
_UNSEEN = {"parameter", "placeholder", "task-id", "task-uuid", "task-status", "adf-attribute", "adf-parameter"}
# The page's title is the one heading of the first level.
_TAGS = {f"h{level}": f"h{level + 1}" for level in range(1, 6)} | {
    "{ac}task-list": "ul",
    "{ac}layout-cell": "div",
    "{ac}adf-content": "div",
    "{ac}caption": "div",
}
_SIGNS = {"tick": "✓", "cross": "✗", "warning": "⚠", "plus": "+", "minus": "-", "question": "?"}
_TARGET_NAMES = ("{ri}content-title", "{ri}filename", "{ri}value", "{ri}space-key")
# Their text is another page's, with other readers. The parser reports a frame as unread.
_INCLUDING = {"include", "excerpt-include", "multiexcerpt-include"}
_FRAME = '<iframe src="included"></iframe>'
_AUDIENCE = re.compile(r"(show|hide)-?(if|to|from)|users?|(user)?groups?", re.I)


def to_html(title: str, storage: str, names: Callable[[Collection[str]], Mapping[str, str]]) -> bytes:
    """`names` looks up the people whom the page mentions."""
    try:
        root = _parse(storage)
        mentioned = sorted({id for each in root.iter("{ri}user") if (id := _account(each))})
        body = _Writer(names(mentioned) if mentioned else {}).inside(root)
    except (etree.XMLSyntaxError, RecursionError):
        raise UnreadableError("its markup is damaged or too deep; edit and save the page in Confluence") from None
    return f'<!doctype html><meta charset="utf-8"><body><h1>{_text(title)}</h1>{body}</body>'.encode()


def _parse(storage: str) -> Any:
    """It is XML, but uses HTML's entities and its own prefixes without declaring them."""
    source = _ENTITY.sub(_numbered, _NOT_XML.sub(" ", storage))
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(f"<page {_NAMESPACES}>{source}</page>".encode(errors="replace"), parser)


def _numbered(match: re.Match[str]) -> str:
    return "".join(f"&#{ord(each)};" for each in html5.get(match[1], match[0])) if match[1] else match[0]


class _Writer:
    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = names
        self._special: dict[str, Callable[[Any], str]] = {
            "{ac}structured-macro": self._macro,
            "{ac}macro": self._macro,
            "{ac}link": self._link,
            "{ac}task": self._task,
            "{ac}image": self._image,
            "{ac}adf-extension": self._extension,
            "{ac}emoticon": _emoticon,
            "time": lambda element: _text(element.get("datetime")),
            "br": lambda _: "<br>",
        }

    def inside(self, element: Any) -> str:
        if element is None:
            return ""
        return _text(element.text) + "".join([self._element(child) + _text(child.tail) for child in element])

    def _element(self, element: Any) -> str:
        if write := self._special.get(element.tag):
            return write(element)
        if (tag := _TAGS.get(element.tag, element.tag)).startswith("{"):
            return "" if tag.partition("}")[2] in _UNSEEN else self.inside(element)
        attributes = "".join(f' {key}="{_text(value)}"' for key, value in element.items() if key in _KEPT_ATTRIBUTES)
        return f"<{tag}{attributes}>{self.inside(element)}</{tag}>"

    def _macro(self, macro: Any) -> str:
        name = macro.get("{ac}name", "")
        given = {each.get("{ac}name", ""): self._value(each) for each in macro.iterfind("{ac}parameter")}
        rich, plain = macro.find("{ac}rich-text-body"), macro.findtext("{ac}plain-text-body")
        if name in _INCLUDING:
            return _FRAME
        if given.get("hidden") == "true":
            return ""
        if rich is None and plain is None:
            return _without_body(name, given)
        if any(map(_AUDIENCE.fullmatch, [name, *given])):  # an app that shows a part of a page to some readers
            return "<p>[A part for certain readers is left out.]</p>"
        title = f"<p><b>{given['title']}</b></p>" if given.get("title") else ""
        if name == "html":
            return f'<iframe srcdoc="{_text(plain)}"></iframe>'
        body = f"<pre><code>{_text(plain)}</code></pre>" if rich is None else self.inside(rich)
        return f"<div>{title}{body}</div>"

    def _value(self, parameter: Any) -> str:
        return self.inside(parameter).strip() or self._target(parameter)

    def _link(self, link: Any) -> str:
        return self.inside(link).strip() or self._target(link) or _text(link.get("{ac}anchor"))

    def _target(self, element: Any) -> str:
        if (target := element.find("{ri}*")) is None:
            return ""
        if target.tag == "{ri}user":
            return _text("@" + (self._names.get(_account(target)) or target.get("{ri}username", "unknown user")))
        return _text(next(filter(None, map(target.get, _TARGET_NAMES)), ""))

    def _task(self, task: Any) -> str:
        checked = " checked" if task.findtext("{ac}task-status") == "complete" else ""
        return f'<li><input type="checkbox"{checked}> {self.inside(task.find("{ac}task-body"))}</li>'

    def _image(self, image: Any) -> str:
        """The picture itself is an attachment, and so a document of its own."""
        return f'<img alt="{_text(image.get("{ac}alt"))}">{self.inside(image)}'

    def _extension(self, extension: Any) -> str:
        """It holds its text twice: for the new editor, and for everything else."""
        return self.inside(extension.find("{ac}adf-fallback")) or self.inside(extension.find("{ac}adf-node"))


def _without_body(name: str, given: Mapping[str, str]) -> str:
    """Most of these show lists that are made when the page is opened."""
    if name == "status":
        return f" {given.get('title') or given.get('colour', '')} "
    if name == "jira":
        return given.get("key", "")
    if name == "profile":
        return given.get("user", "")
    return given.get("name", "") if name.startswith("view") or name == "multimedia" else ""


def _emoticon(element: Any) -> str:
    name, emoji = element.get("{ac}name", ""), element.get("{ac}emoji-fallback", "")
    return _text(_SIGNS.get(name) or emoji or f":{name}:")


def _account(user: Any) -> str:
    return str(user.get("{ri}account-id") or user.get("{ri}userkey", ""))


def _text(text: str | None) -> str:
    """Bare braces would be taken for the tags of a site generator."""
    return escape(text or "").replace("{", "&#123;")
