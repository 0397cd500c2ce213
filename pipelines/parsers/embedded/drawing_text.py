"""The text of a paragraph in DrawingML, which slides, shapes and SmartArt are written in."""

from itertools import groupby
from typing import Any

from pipelines.parsers.embedded.equations import formula
from pipelines.parsers.embedded.package import Part, reference
from pipelines.parsers.structure import marks, symbols


def paragraph_text(paragraph: Any, part: Part | None = None, *, is_struck: bool = False) -> str:
    """`part` resolves links. `is_struck` is what the runs inherit."""
    runs = groupby(paragraph, key=lambda run: _target(run, part))
    return "".join(marks.link("".join(_run(run, is_struck) for run in same), target) for target, same in runs)


def _target(run: Any, part: Part | None) -> str:
    link = run.find("{*}rPr/{*}hlinkClick")
    return part.link(reference(link)) if part and link is not None else ""


def _run(run: Any, is_struck: bool) -> str:
    name = run.tag.rpartition("}")[2]
    if name not in {"r", "fld"}:
        return {"br": "\n", "m": formula(run)}.get(name, "")
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if style is None:
        return marks.struck(text) if is_struck else text
    fonts = {font.tag.rpartition("}")[2]: font.get("typeface", "") for font in style}
    text = symbols.translated(symbols.private(text, fonts.get("sym", "")), fonts.get("latin", ""))
    if style.get("strike", "sngStrike" if is_struck else "noStrike") != "noStrike":
        return marks.struck(text)
    return marks.shifted(text, float(style.get("baseline", "0").rstrip("%")))
