"""Web pages, and every format that is read by way of HTML."""

import re
from collections.abc import Callable
from typing import Any

from lxml import etree, html

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import too_deep
from pipelines.parsers.dates import moment
from pipelines.parsers.decoding import decode
from pipelines.parsers.markup.html_blocks import FRAME, Picture, element_blocks, inline_picture
from pipelines.parsers.markup.html_formatting import apply_styles, place_notes, write_formatting
from pipelines.parsers.markup.templates import has_tags, without_tags
from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import Block, Document

_NO_CONTENT = "script style template canvas head title rt annotation".split()  # noqa: SIM905
_NAVIGATION = (
    ".//nav | .//noscript | .//footer[not(ancestor::article | ancestor::blockquote | ancestor::section)]"
    " | .//*[@role='navigation' or @role='contentinfo' or @role='search' or @role='dialog']"
    " | .//button[not(@aria-expanded or @aria-controls or ancestor::h2 or ancestor::h3 or ancestor::h4)]"
)
_NAVIGATION_NAME = re.compile(
    r"(?<![a-z])(nav|navbar|navigation|menu|breadcrumbs?|sidebar|toc|header|footer|pagination|skip)(?![a-z])", re.I
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|mso-hide\s*:\s*all", re.I)
_CODE = re.compile(r"<(pre|code|script|style|textarea)\b.*?(?:</\1|\Z)", re.I | re.S)
_LINKED = "//link[contains(@rel, 'stylesheet')]/@href"
_CLASSED = "//body//span[@class][normalize-space()]"  # how a few words are given a style
_MODIFIED = "//meta[@property='article:modified_time' or @name='last-modified' or @name='dcterms.modified']/@content"


def read(data: bytes, limits: ReadLimits) -> Document:
    source, skipped = decode(data), list[Block]()
    if has_tags(source):
        source, skipped = without_tags(source, [match.span() for match in _CODE.finditer(source)], {})
    root = styled_tree(source)
    title = root.findtext(".//title") or ""
    if root.xpath(f"boolean({_LINKED}) and boolean({_CLASSED})"):
        skipped.append(blocks.Skipped("a linked style sheet is not in the source, so text that it strikes was kept"))
    modified = next(map(moment, root.xpath(_MODIFIED)), None)
    _simplify(root)
    content = [block for block in element_blocks(_without_navigation(root)) if not _is_link_bar(block)]
    if not any(isinstance(block, blocks.Heading) and block.level == 1 for block in content):
        content = blocks.titled(title, content)
    return Document([*content, *skipped], "html", modified)


def fragment_blocks(source: str) -> list[Block]:
    """HTML that is all content: a mail body, a chapter, a table inside Markdown."""
    return tree_blocks(styled_tree(source))


def styled_tree(source: str, style_sheet: Callable[[str], str] = lambda address: "") -> Any:
    root = _parse(source)
    apply_styles(root, map(style_sheet, root.xpath(_LINKED)))
    return root


def tree_blocks(root: Any, picture: Picture = inline_picture) -> list[Block]:
    _simplify(root)
    return element_blocks(root, picture)


def _simplify(root: Any) -> None:
    _open_frames(root)
    etree.strip_elements(root, *_NO_CONTENT, with_tail=False)
    place_notes(root)  # which are often hidden until they are clicked
    _remove_hidden(root)
    write_formatting(root)


def _open_frames(root: Any) -> None:
    """A frame's own page is read. What it holds otherwise is for browsers that cannot show it."""
    for frame in list(root.iter("iframe", "frame", "object", "embed")):
        if frame.tag != "embed":  # which the parser may leave open
            frame.text, frame[:] = None, []
        if page := frame.get("srcdoc"):
            inner = styled_tree(page)
            _open_frames(inner)
            frame.tag, frame[:] = "div", inner.findall("body")
        else:
            frame.tag = "span" if frame.get("src", frame.get("data", "")) in {"", "about:blank"} else FRAME


def _parse(source: str) -> Any:
    # The parser drops what follows an early </html>, and lets XHTML's <title/> swallow the page. Browsers show both.
    source = re.sub(r"(?i)</(?:body|html)\s*>|<(?:title|script|style)\b[^<>]*/>", "", source)
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(source.encode(errors="replace"), parser) if source.strip() else None
    if parser.error_log.filter_from_fatals():  # it gives up at 2,048 open tags, and returns what it has read so far
        raise too_deep("unclosed HTML tags")
    return html.Element("html") if root is None else root


def _remove_hidden(root: Any) -> None:
    for element in root.xpath(".//body//*[@hidden or @style]"):
        # Tabs and folded sections are hidden only until they are clicked.
        is_folded = element.get("role") in {"tabpanel", "region"} or element.get("hidden") == "until-found"
        if not is_folded and ("hidden" in element.attrib or _HIDDEN_STYLE.search(element.get("style"))):
            element.drop_tree()


def _without_navigation(root: Any) -> Any:
    mains = root.xpath(".//main | .//*[@role='main'][not(ancestor::main)]")
    content = mains[0] if len(mains) == 1 and mains[0].text_content().strip() else root
    for element in content.xpath(_NAVIGATION):
        element.drop_tree()
    for element in content.xpath(".//header | .//aside | .//body//*[@class or @id] | self::main//*[@class or @id]"):
        name = f"{element.tag} {element.get('class', '')} {element.get('id', '')}"
        if (element.tag == "aside" or _NAVIGATION_NAME.search(name)) and _is_mostly_links(element):
            element.drop_tree()
    return content


def _is_link_bar(block: Block) -> bool:
    """Old pages mark their menus in no way: they are just a row of links."""
    rest, count = marks.LINK.subn("", block.text if isinstance(block, blocks.Paragraph) else "")
    return count >= 4 and not rest.strip(" |·•>»/")


def _is_mostly_links(element: Any) -> bool:
    """A name alone proves nothing: `has-sidebar` may wrap the whole page, and `menu` may list lunches."""
    if element.xpath("boolean(descendant-or-self::h1 | ancestor-or-self::*[self::h1 or self::h2 or self::h3])"):
        return False
    linked = sum(len("".join(link.text_content().split())) for link in element.iter("a") if link.get("href"))
    return linked * 2 > len("".join(element.text_content().split()))
