"""Follows RTF's control words through the tree."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from pipelines.parsers.embedded import graphics, pictures
from pipelines.parsers.office.rtf.story import Layout, Story
from pipelines.parsers.office.rtf.syntax import Binary, Group, Word, fonts, heading_styles
from pipelines.parsers.structure import blocks, marks, symbols
from pipelines.parsers.structure.blocks import Block, Skipped
from pipelines.parsers.structure.notes import comment

_UNSEEN = re.compile(
    r"(font|color|file|rev)tbl|stylesheet|info|(head|foot)er[lrf]?|nonshppict|nonesttables|shprslt|xe|tc"
    r"|a?ftn(sep|sepc|cn)|pn|list(override)?table|fldinst"
)
_READ_THOUGH_OPTIONAL = {"shppict", "ud", "moMath"}
_CHARACTERS = {"tab": "\t", "line": "\n", "emspace": " ", "enspace": " ", "hyphen": "-", "emdash": "—", "endash": "–"}
_CHARACTERS |= {"bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_SWITCHES = {"strike": "struck", "striked": "struck", "v": "hidden", "deleted": "deleted", "b": "bold"}
_RISES = {"super": 1, "sub": -1, "nosupersub": 0}
_NO_STATE = 25  # of a form's box: its default applies


@dataclass(slots=True)
class _State:
    """What holds until the end of a group."""

    on: frozenset[str] = frozenset()
    rise: int = 0
    font: int | None = None
    fallback: int = 1  # how many bytes repeat a Unicode character for old readers
    nesting: int = 0
    heading: int | None = None
    depth: int = 0


class Reader:
    def __init__(self, root: Group) -> None:
        self._fonts, self._story, self._layout = fonts(root), Story(), Layout()
        self._headings = heading_styles(root)
        self._notes = self._to_skip = 0
        self._special: dict[str, Callable[[Group, _State], None]] = {
            **dict.fromkeys(["listtext", "pntext"], self._marker),
            **dict.fromkeys(["pict", "shp", "shpgrp", "do", "object"], self._drawing),
            **dict.fromkeys(["footnote", "annotation"], self._note),
            "field": self._field,
        }

    def blocks(self, group: Group) -> list[Block]:
        return self._apart(group, _State()).finish()

    def _apart(self, group: Group, state: _State) -> Story:
        outer, self._story = self._story, Story()
        self._walk(group, state)
        inner, self._story = self._story, outer
        return inner

    def _walk(self, group: Group, outer: _State) -> None:
        state = replace(outer)
        for each in group:
            if isinstance(each, Word):
                self._word(each, state)
            elif isinstance(each, bytearray):
                text, self._to_skip = each[self._to_skip :], 0
                self._write(self._decoded(bytes(text), state), state)
            elif isinstance(each, Group):
                self._group(each, state)
        self._to_skip = 0

    def _group(self, group: Group, state: _State) -> None:
        name, self._to_skip = group.name, 0
        if name in self._special:
            self._special[name](group, state)
        elif name == "upr":  # the same text twice, the second time in Unicode
            self._walk(Group(group.groups("ud")), state)
        elif name == "nesttableprops":  # an inner row's layout must not replace that of the row around it
            outer = self._layout
            self._walk(group, state)
            self._layout = outer
        elif name in _READ_THOUGH_OPTIONAL or not (group.is_optional or _UNSEEN.fullmatch(name)):
            self._walk(group, state)

    def _decoded(self, text: bytes, state: _State) -> str:
        encoding = self._fonts.get(state.font, self._fonts[None]).encoding
        return text.decode(encoding or "cp1252", "replace")

    def _write(self, text: str, state: _State) -> None:
        if state.on.isdisjoint({"hidden", "deleted"}):
            text = symbols.translated(text, self._fonts.get(state.font, self._fonts[None]).name)
            self._story.text.append(marks.struck(text) if "struck" in state.on else marks.shifted(text, state.rise))
            self._story.is_bold &= "bold" in state.on or not text.strip()

    def _word(self, word: Word, state: _State) -> None:
        name, number = word
        if name == "u":
            self._write(chr((number or 0) % 0x10000), state)
            self._to_skip = state.fallback
        elif name in _CHARACTERS:
            self._write(_CHARACTERS[name], state)
        elif name in {"par", "sect"} and "deleted" not in state.on:
            self._story.end_paragraph(state.nesting, state.heading, state.depth)
        elif name in {"cell", "nestcell"}:
            self._story.end_paragraph(1 if name == "cell" else max(state.nesting, 2), None, state.depth)
            self._story.end_cell()
        elif name in {"row", "nestrow"}:
            self._story.end_row(1 if name == "row" else max(state.nesting, 2), self._layout)
        elif name == "s":
            state.heading = self._headings.get(number)
        else:
            _change(state, name, number)
            self._lay_out(name, number or 0)

    def _lay_out(self, name: str, number: int) -> None:
        layout = self._layout
        if name == "trowd":
            self._layout = Layout()
        elif name == "trleft":
            layout.left = number
        elif name == "trhdr":
            layout.is_header = True
        elif name in {"clmrg", "clvmrg"}:
            layout.words.add(name)
        elif name == "cellx":
            layout.cells.append((number, layout.words))
            layout.words = set()

    def _marker(self, group: Group, state: _State) -> None:
        text = marks.resolved("".join(self._apart(group, state).text)).strip()
        self._story.marker = text if any(map(str.isalnum, text)) and text != "o" else symbols.bullet(text)

    def _note(self, group: Group, state: _State) -> None:
        if state.on & {"struck", "deleted"}:
            return
        text = " ".join(map(blocks.words, self.blocks(group)))
        if group.name == "annotation":
            self._story.following.append(comment(text))
        else:
            self._notes += 1
            self._story.text.append(marks.footnote(self._notes))
            self._story.following.append(blocks.footnote(self._notes, text))

    def _drawing(self, group: Group, state: _State) -> None:
        found: list[Block] = [graphics.OBJECT] if group.name == "object" else []
        for each in Group([group]).groups("pict", "shptxt", "dptxbxtext", "shprslt", "nonshppict"):
            if each.name == "pict":
                found += pictures.read(_picture(each))
            elif each.name in {"shptxt", "dptxbxtext"}:
                found += self.blocks(each)
        self._story.following += [] if "deleted" in state.on else found

    def _field(self, group: Group, state: _State) -> None:
        source = next(group.groups("fldinst"), Group())
        instruction = marks.resolved("".join(self._apart(source, _State()).text))
        story, start = self._story, len(self._story.text)
        if "FORMCHECKBOX" in instruction and not _box(source):
            story.following.append(Skipped("the file does not say whether a box is ticked"))
        if drawn := _box(source) if "FORMCHECKBOX" in instruction else symbols.field_symbol(instruction):
            self._write(drawn, replace(state, font=None))
            return
        text = story.text
        self._walk(group, state)
        if (link := re.match(r'\s*HYPERLINK\s+"([^"]+)"', instruction)) and story.text is text:
            text[start:] = [marks.link("".join(text[start:]), link[1])]


def _change(state: _State, name: str, number: int | None) -> None:
    if switch := _SWITCHES.get(name):
        state.on = state.on - {switch} if number == 0 else state.on | {switch}
    elif name in _RISES:
        state.rise = _RISES[name]
    elif name == "plain":
        state.on, state.rise, state.font = frozenset(), 0, None
    elif name == "pard":
        state.nesting, state.heading, state.depth = 0, None, 0
    elif name == "intbl":
        state.nesting = max(state.nesting, 1)
    elif name == "outlinelevel":
        state.heading = number if number is not None and number < 9 else None
    elif attribute := {"f": "font", "uc": "fallback", "itap": "nesting", "ilvl": "depth"}.get(name):
        setattr(state, attribute, (number or 0) if name == "f" else min(max(number or 0, 0), 20))


def _box(instruction: Group) -> str:
    given = dict(instruction.words())
    state = given.get("ffres", _NO_STATE)
    return marks.checkbox(bool(given.get("ffdefres") if state == _NO_STATE else state)) if "fftype" in given else ""


def _picture(group: Group) -> bytes:
    digits = re.sub(rb"[^0-9a-fA-F]", b"", group.own_text()).decode()
    return b"".join(each.data for each in group if isinstance(each, Binary)) or bytes.fromhex(
        digits[: len(digits) // 2 * 2]
    )
