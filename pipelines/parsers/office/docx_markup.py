"""Rewrites a Word document into the plain paragraphs and tables that unstructured reads.

Left alone, it skips text boxes, footnotes, tracked insertions, content controls, fields and equations, and knows a
heading only by the English name of its style.
"""

import posixpath
import re
from collections import Counter
from typing import Any

from lxml import etree

from pipelines.parsers.archive import parse_xml
from pipelines.parsers.structure import blocks, marks, patterns

#: Followed by the level, this noncharacter carries a heading through unstructured.
HEADING_MARK = "\ufdd0"

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_UNSEEN = ("del", "moveFrom", "sdtPr", "sdtEndPr", "lastRenderedPageBreak", "pPrChange", "rPrChange", "rt")
_WRAPPERS = ("ins", "moveTo", "sdt", "sdtContent", "smartTag", "customXml", "fldSimple", "dir", "bdo", "hyperlink")


def simplify(parts: dict[str, bytes]) -> None:
    main = next(target for kind, target in _relations(parts, "").values() if kind == "officeDocument").lstrip("/")
    relations = _relations(parts, main)
    related = {kind: parts.get(_resolved(main, target)) for kind, target in relations.values()}
    document = parse_xml(parts[main])
    body = document.find(f"{_W}body")
    _remove_unseen(body)
    _write_links(body, relations)
    for kind in ("footnote", "endnote"):
        _place_notes(body, kind, related.get(f"{kind}s"))
    etree.strip_tags(body, *(_W + name for name in _WRAPPERS))
    _write_equations(body)
    _lift_boxes(body)
    styles = {style.get(f"{_W}styleId"): style for style in parse_xml(related.get("styles") or b"<none/>")}
    _remove_contents_list(body, styles)
    _mark_headings(body, styles)
    parts[main] = etree.tostring(document)


def _relations(parts: dict[str, bytes], part: str) -> dict[str, tuple[str, str]]:
    folder, name = posixpath.split(part)
    listed = parse_xml(parts.get(posixpath.join(folder, "_rels", f"{name}.rels"), b"<none/>"))
    return {entry.get("Id"): (entry.get("Type").rpartition("/")[2], entry.get("Target")) for entry in listed}


def _resolved(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), target)).lstrip("/")


def _remove_unseen(root: Any) -> None:
    # Word stores each text box twice, the second time as a fallback for old versions.
    etree.strip_elements(root, "{*}Fallback", *(_W + name for name in _UNSEEN))
    for run in [mark.getparent().getparent() for mark in root.iter(f"{_W}vanish") if _is_on(mark)]:
        if run.tag == f"{_W}r":
            run.clear()
    for line_break in root.iter(f"{_W}br"):  # unstructured splits paragraphs at page breaks
        line_break.attrib.clear()


def _write_links(body: Any, relations: dict[str, tuple[str, str]]) -> None:
    for link in list(body.iter(f"{_W}hyperlink")):
        if link.get(_RELATION) in relations:
            link[:] = [_run(marks.link(_text(link), relations[link.get(_RELATION)][1]))]


def _place_notes(body: Any, kind: str, part: bytes | None) -> None:
    """Each note follows the paragraph that refers to it, so that they land in one passage."""
    root = parse_xml(part or b"<none/>")
    _remove_unseen(root)
    notes = {note.get(f"{_W}id"): " ".join(map(_text, note.iter(f"{_W}p"))).strip() for note in root}
    for number, reference in reversed(list(enumerate(body.iter(f"{_W}{kind}Reference"), 1))):
        if text := notes.get(reference.get(f"{_W}id")):
            reference.addnext(_run(marks.footnote(number))[0])
            next(reference.iterancestors(f"{_W}p")).addnext(paragraph := etree.Element(f"{_W}p"))
            paragraph.append(_run(blocks.footnote(number, text).text))


def _write_equations(body: Any) -> None:
    etree.strip_tags(body, f"{_MATH}oMathPara")
    for equation in list(body.iter(f"{_MATH}oMath")):
        equation.getparent().replace(equation, _run(_formula(equation)))


def _formula(element: Any) -> str:
    name = element.tag.removeprefix(_MATH)
    text = (element.text or "") if name == "t" else "".join(map(_formula, element))
    if text and name in {"sup", "sub", "num", "den", "d", "rad"}:
        grouped = text if text.isalnum() and name != "d" else f"({text})"
        return {"sup": "^", "sub": "_", "den": "/", "rad": "√"}.get(name, "") + grouped
    return text


def _lift_boxes(body: Any) -> None:
    for box in reversed(list(body.iter(f"{_W}txbxContent"))):
        anchor = next(box.iterancestors(f"{_W}p"))
        for block in reversed(box):
            anchor.addnext(block)
    # A table of one column is a frame around ordinary paragraphs, which would otherwise run together.
    for table in body.findall(f"{_W}tbl"):
        if all(len(row.findall(f"{_W}tc")) == 1 for row in table.iterfind(f"{_W}tr")):
            for block in table.findall(f"{_W}tr/{_W}tc/*"):
                if block.tag != f"{_W}tcPr":
                    table.addprevious(block)
            body.remove(table)


def _remove_contents_list(body: Any, styles: dict[str, Any]) -> None:
    """It would match every search for a heading, and answer none."""
    listing = {key for key, style in styles.items() if re.fullmatch(r"(?i)toc \d", _value(style, "name"))}
    for paragraph in body.findall(f"{_W}p"):
        if _value(paragraph, f"pPr/{_W}pStyle") in listing and _text(paragraph)[-1:] in "0123456789ivx":
            body.remove(paragraph)


def _mark_headings(body: Any, styles: dict[str, Any]) -> None:
    paragraphs = [paragraph for paragraph in body.iterfind(f"{_W}p") if 0 < len(_text(paragraph).strip()) <= 200]
    levels = [_outline_level(paragraph, styles) for paragraph in paragraphs]
    has_title = -1 in levels
    if all(level in {None, -1} for level in levels):  # many people make headings with the bold button
        levels = [level or (0 if _is_bold_line(line) else None) for level, line in zip(levels, paragraphs, strict=True)]
        if Counter(levels)[0] > len(body) * 0.6:
            levels = [level or None for level in levels]
    for paragraph, level in zip(paragraphs, levels, strict=True):
        if level is not None:
            paragraph.append(_run(f"{HEADING_MARK}{min(level + 1 + has_title, 6)}"))


def _outline_level(paragraph: Any, styles: dict[str, Any]) -> int | None:
    """From 0, as Word counts; -1 for the document's title."""
    holder, style_id = paragraph, _value(paragraph, f"pPr/{_W}pStyle")
    for _ in range(20):  # styles may be based on each other in a circle
        name = _value(holder, "name").lower()
        if name == "title":
            return -1
        if level := _value(holder, f"pPr/{_W}outlineLvl"):
            return int(level) if int(level) < 9 else None
        if match := re.fullmatch(r"heading ?([1-9])", name):
            return int(match[1]) - 1
        if not style_id or style_id not in styles:
            break
        holder, style_id = styles[style_id], _value(styles[style_id], "basedOn")
    return None


def _is_bold_line(paragraph: Any) -> bool:
    text = _text(paragraph).strip()
    if len(text) > 80 or text[-1] in ".。,，;；" or patterns.FIELD.match(text):
        return False
    marks = [run.find(f"{_W}rPr/{_W}b") for run in paragraph.iterfind(f"{_W}r") if _text(run).strip()]
    return all(mark is not None and _is_on(mark) for mark in marks)


def _is_on(switch: Any) -> bool:
    return switch.get(f"{_W}val") not in {"0", "false", "off"}


def _value(element: Any, path: str) -> str:
    found = element.find(_W + path)
    return "" if found is None else found.get(f"{_W}val", "")


def _text(element: Any) -> str:
    return "".join(text.text or "" for text in element.iter(f"{_W}t"))


def _run(text: str) -> Any:
    run = etree.Element(f"{_W}r")
    etree.SubElement(run, f"{_W}t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}).text = text
    return run
