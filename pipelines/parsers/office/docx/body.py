"""A document's body is rewritten into plain paragraphs. Blocks that are more are set aside, and one stands in."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from catalog.settings.sources import ReadLimits
from pipelines.parsers.embedded import graphics
from pipelines.parsers.embedded.package import Part, reference
from pipelines.parsers.office.docx import headings, runs, tables
from pipelines.parsers.office.docx.markup import W, new_paragraph, new_text, text_of
from pipelines.parsers.office.docx.numbering import Numbering
from pipelines.parsers.office.docx.styles import Styles
from pipelines.parsers.structure import blocks, marks, patterns
from pipelines.parsers.structure.blocks import Block
from pipelines.parsers.structure.notes import comment
from pipelines.parsers.structure.numerals import numeral

_STAND_IN = "\ufdd0"  # a noncharacter, followed by the number of what was set aside
_NOTES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_DRAWINGS = (f"{W}drawing", f"{W}pict", f"{W}object")


class Body:
    def __init__(self, main: Part, styles: Styles, limits: ReadLimits) -> None:
        self._main, self._limits, self._body = main, limits, main.xml.find(f"{W}body")
        self._styles = styles
        self._aside: list[list[Block]] = []

    def read(self) -> list[Block]:
        runs.simplify(self._body, self._main, self._styles)
        self._lift_boxes()
        self._place_notes_and_drawings()
        self._unwrap_frames()
        self._set_aside_marked_paragraphs()
        return self._blocks_in(self._body)

    def _blocks_of(self, text: str) -> list[Block]:
        """What a simplified paragraph stands for."""
        if text.startswith(_STAND_IN):
            return self._aside[int(text[1:])]
        return [blocks.lines(part.split("\n")) for part in re.split(r"\n\s*\n", text)]

    def _blocks_in(self, parent: Any) -> list[Block]:
        return [
            block
            for each in parent.iterchildren(f"{W}p", f"{W}tbl")
            for block in (self._blocks_of(text_of(each)) if each.tag == f"{W}p" else tables.read(each, self._blocks_in))
        ]

    def _stand_in(self, content: Iterable[Block]) -> Any:
        self._aside.append(list(content))
        return new_paragraph(f"{_STAND_IN}{len(self._aside) - 1}")

    def _lift_boxes(self) -> None:
        for box in reversed(list(self._body.iter(f"{W}txbxContent"))):
            anchor = next(box.iterancestors(f"{W}p"))
            for block in reversed(box):
                anchor.addnext(block)

    def _place_notes_and_drawings(self) -> None:
        """Each follows the paragraph that refers to it, so that they land in one passage."""
        notes, counts = {kind: self._notes(kind) for kind in _NOTES.values()}, Counter[str]()
        for paragraph in list(self._body.iter(f"{W}p")):
            following: list[Block] = []
            for each in list(paragraph.iter(*_NOTES, *_DRAWINGS)):
                if (kind := _NOTES.get(each.tag)) is None:
                    following += [*_word_art(each), *graphics.read(each, self._main, self._limits)]
                elif kind == "comment":
                    following.append(comment(notes[kind].get(each.get(f"{W}id"), "")))
                else:
                    following.append(
                        blocks.footnote(_mark(each, kind, counts), notes[kind].get(each.get(f"{W}id"), ""))
                    )
            if any(following):
                paragraph.addnext(self._stand_in(following))
        for chunk in list(self._body.iter(f"{W}altChunk")):  # a page or file that Word merges in when it opens this
            if part := self._main.related(reference(chunk)):
                chunk.getparent().replace(
                    chunk, self._stand_in(graphics.embedded_file(part.name, part.data, self._limits))
                )

    def _notes(self, kind: str) -> dict[str, str]:
        part = self._main.first(f"{kind}s")
        runs.simplify(part.xml, part, self._styles)
        return {note.get(f"{W}id"): " ".join(map(text_of, note.iter(f"{W}p"))) for note in part.xml}

    def _unwrap_frames(self) -> None:
        """A table of one column is a frame around ordinary paragraphs, which may be headings."""
        for table in self._body.findall(f"{W}tbl"):
            if all(len(row.findall(f"{W}tc")) == 1 for row in table.iterfind(f"{W}tr")):
                for block in table.findall(f"{W}tr/{W}tc/*"):
                    if block.tag != f"{W}tcPr":
                        table.addprevious(block)
                self._body.remove(table)

    def _set_aside_marked_paragraphs(self) -> None:
        numbering = Numbering(self._main.first("numbering").xml, self._styles)
        levels = headings.heading_levels(self._body, self._styles)
        for paragraph in list(self._body.iter(f"{W}p")):
            listed, text = numbering.next(paragraph), text_of(paragraph)
            if headings.is_contents_entry(paragraph, self._styles):
                paragraph.clear()
            elif paragraph in levels:
                label = listed[0] if listed and not listed[0].startswith("-") else ""
                paragraph[:] = self._stand_in([blocks.heading(levels[paragraph], f"{label} {text}")])
            elif listed and listed[0]:
                paragraph[:] = self._stand_in([blocks.item(text, listed[1], listed[0])])
            elif paragraph.getparent() is self._body and (bullet := patterns.BULLET.match(text.lstrip())):
                paragraph[:] = self._stand_in([blocks.item(text.lstrip()[bullet.end() :])])


def _mark(note: Any, kind: str, counts: Counter[str]) -> str:
    """Write a note's mark into the text, and return its label."""
    own = note.getnext() if note.get(f"{W}customMarkFollows") in {"1", "true"} else None
    if own is not None and (label := marks.resolved(own.text or "").strip("^ ")):
        own.text = ""
    else:
        counts[kind] += 1
        label = numeral(counts[kind], "lowerRoman" if kind == "endnote" else "decimal")
    note.addnext(new_text(marks.footnote(label)))
    return label


def _word_art(drawing: Any) -> list[Block]:
    return [blocks.paragraph(each.get("string", "")) for each in drawing.iter("{*}textpath")]
