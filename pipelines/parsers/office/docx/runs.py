"""Rewrites what stands within paragraphs as plain runs, whose text carries the formatting that has a meaning."""

from typing import Any

from lxml import etree

from pipelines.parsers.embedded.equations import MATH, formula
from pipelines.parsers.embedded.package import Part, reference
from pipelines.parsers.office.docx.markup import W, is_on, new_run, new_text, number, text_of, value
from pipelines.parsers.office.docx.styles import Properties, Styles
from pipelines.parsers.structure import marks, symbols

_UNSEEN = ("del", "moveFrom", "sdtEndPr", "lastRenderedPageBreak", "pPrChange", "rPrChange", "tcPrChange", "rt")
_WRAPPERS = ("ins", "moveTo", "sdt", "sdtContent", "smartTag", "customXml", "fldSimple", "dir", "bdo", "hyperlink")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEAST_RISE = 6  # half-points; less is only alignment


def simplify(root: Any, part: Part, styles: Styles) -> None:
    _accept_changes(root)
    _write_controls(root)
    _write_fields(root)
    for run in list(root.iter(f"{W}r")):
        _format(run, styles.of_run(run))
    for link in root.iter(f"{W}hyperlink"):
        if (target := part.link(reference(link))) and (texts := list(link.iter(f"{W}t"))):
            written = marks.link(text_of(link), target)
            for text in texts:
                text.text, written = written, ""
    etree.strip_tags(root, f"{MATH}oMathPara", *(W + name for name in _WRAPPERS))
    for equation in list(root.iter(f"{MATH}oMath")):
        equation.getparent().replace(equation, new_run(formula(equation)))


def _accept_changes(root: Any) -> None:
    removals = [mark.getparent() for mark in root.iter(f"{W}del", f"{W}moveFrom")]
    rows = [each.getparent() for each in removals if each.tag == f"{W}trPr"]
    ends = [each.getparent() for each in removals if each.tag == f"{W}rPr" and each.getparent().tag == f"{W}pPr"]
    # Word stores each text box twice, the second time as a fallback for old versions.
    for fallback in root.iterfind(".//{*}Choice/../{*}Fallback"):
        fallback.tag = f"{W}del"
    etree.strip_elements(root, *(W + name for name in _UNSEEN))
    for row in dict.fromkeys(rows):
        row.getparent().remove(row)
    for properties in dict.fromkeys(ends):  # the paragraph's end is deleted, so it runs on into the next
        paragraph = properties.getparent()
        if (following := paragraph.getnext()) is not None and following.tag == f"{W}p":
            start = int(following.find(f"{W}pPr") is not None)
            following[start:start] = [each for each in paragraph if each is not properties]
            paragraph.getparent().remove(paragraph)


def _write_controls(root: Any) -> None:
    for control in root.iter(f"{W}sdtPr"):
        box = control.find("{*}checkbox")
        if box is None and not is_on(control.find(f"{W}showingPlcHdr")):
            continue
        runs = list(control.getparent().iter(f"{W}r"))
        for run in runs:  # "Click here to enter text" was not written by anyone
            run.clear()
        if box is not None and runs:
            is_ticked = any(state in {"1", "true"} for each in box.iterfind("{*}checked") for state in each.values())
            runs[0].append(new_text(marks.checkbox(is_ticked)))
    etree.strip_elements(root, f"{W}sdtPr")


def _write_fields(root: Any) -> None:
    instruction = ""
    for element in list(root.iter(f"{W}fldChar", f"{W}instrText")):
        if element.tag == f"{W}instrText":
            instruction += element.text or ""
            continue
        drawn = symbols.field_symbol(instruction) if element.get(f"{W}fldCharType") == "end" else ""
        if shown := drawn or _form_field(element):
            element.addnext(new_text(shown))
        instruction = ""


def _form_field(start: Any) -> str:
    if (box := start.find(f"{W}ffData/{W}checkBox")) is not None:
        state = box.find(f"{W}checked")
        return marks.checkbox(is_on(box.find(f"{W}default") if state is None else state))
    if (choice := start.find(f"{W}ffData/{W}ddList")) is not None:
        chosen = number(choice, "result", default=number(choice, "default"))
        return "".join(map(value, choice.findall(f"{W}listEntry")[chosen : chosen + 1]))
    return ""


def _format(run: Any, properties: Properties) -> None:
    if is_on(properties.get("vanish")):
        run[:] = run.findall(f"{W}commentReference")
        return
    fonts = properties.get("rFonts")
    font = "" if fonts is None else fonts.get(f"{W}ascii", "")
    is_struck = is_on(properties.get("strike")) or is_on(properties.get("dstrike"))
    for child in list(run):
        name = child.tag.removeprefix(W)
        if (text := _characters(child, name, font)) is not None:
            run.replace(child, new_text(marks.struck(text) if is_struck else _shifted(text, properties)))
        elif is_struck and name in {"footnoteReference", "endnoteReference"}:
            run.remove(child)


def _characters(child: Any, name: str, font: str) -> str | None:
    if name == "t":
        return symbols.translated(child.text or "", font)
    if name == "sym":
        return symbols.translated(chr(max(int(child.get(f"{W}char", "20"), 16), 32)), child.get(f"{W}font", ""))
    return _CHARACTERS.get(name)


def _shifted(text: str, properties: Properties) -> str:
    alignment, rise = value(properties.get("vertAlign")), number(properties.get("position"))
    if alignment == "superscript" or (rise >= _LEAST_RISE and text.strip().isdigit()):
        return marks.superscript(text)
    return marks.subscript(text) if alignment == "subscript" else text
