"""RTF as a tree of groups, control words and undecoded text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}]+)", re.S)
_SYMBOLS = {b"\n": "par", b"\r": "par", b"~": "emspace", b"_": "hyphen", b"*": "*"}
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
_CODE_PAGES |= {186: 1257, 204: 1251, 222: 874, 238: 1250, 77: 10000}


class Word(NamedTuple):
    name: str
    number: int | None = None


class Binary(NamedTuple):
    data: bytes


class Font(NamedTuple):
    name: str
    encoding: str


class Group(list["Group | Word | Binary | bytearray"]):
    @property
    def name(self) -> str:
        """Its first control word, which says what the group is."""
        return next((each.name for each in self[:2] if isinstance(each, Word) and each.name != "*"), "")

    @property
    def is_optional(self) -> bool:
        """A reader that does not know it must skip it."""
        return self[:1] == [Word("*")]

    def groups(self, *names: str) -> Iterator["Group"]:
        """The outermost groups of these names within it."""
        for each in self:
            if isinstance(each, Group):
                yield from [each] if each.name in names else each.groups(*names)

    def words(self) -> Iterator[Word]:
        for each in self:
            yield from each.words() if isinstance(each, Group) else [each] if isinstance(each, Word) else []

    def own_text(self) -> bytes:
        return b"".join(each for each in self if isinstance(each, bytearray))


def parse(data: bytes) -> Group:
    stack, position = [Group()], 0
    while match := _TOKEN.match(data, position):
        name, number, code, symbol, brace, text = match.groups()
        position, group = match.end(), stack[-1]
        if name == b"bin":
            position += max(int(number or 0), 0)
            group.append(Binary(data[match.end() : position]))
        elif name or symbol in _SYMBOLS:
            group.append(Word(name.decode(), int(number) if number else None) if name else Word(_SYMBOLS[symbol]))
        elif brace == b"{":
            group.append(inner := Group())
            stack.append(inner)
        elif brace:
            del stack[max(len(stack) - 1, 2) :]  # what follows a brace too many is still the document's
        elif symbol is None or symbol in b"\\{}":
            _add(group, bytes.fromhex(code.decode()) if code else symbol or text.translate(None, b"\r\n\0"))
    return next(stack[0].groups("rtf"))


def _add(group: Group, text: bytes) -> None:
    """Neighbouring bytes are kept together, because one character may take several."""
    if group and isinstance(last := group[-1], bytearray):
        last += text
    elif text:
        group.append(bytearray(text))


def fonts(root: Group) -> dict[int | None, Font]:
    """By number. None stands for the document's own encoding, which is empty where it names none."""
    stated = {each.name: each.number for each in root if isinstance(each, Word) and each.name in {"ansicpg", "deff"}}
    found: dict[int | None, Font] = {None: Font("", _encoding(stated.get("ansicpg")))}
    for table in root.groups("fonttbl"):
        number = None
        for each in (part for entry in table for part in (entry if isinstance(entry, Group) else [entry])):
            if isinstance(each, Word) and each.name == "f":
                found[number := each.number or 0] = found[None]
            elif number is not None and isinstance(each, Word) and each.name == "fcharset":
                page = 28591 if each.number == 2 else _CODE_PAGES.get(each.number or 0)
                found[number] = found[number]._replace(encoding=_encoding(page) or found[None].encoding)
            elif number is not None and isinstance(each, bytearray) and not found[number].name:
                found[number] = found[number]._replace(name=each.decode("latin-1").strip("; "))
    return found | {None: found.get(stated.get("deff"), found[None])}


def heading_styles(root: Group) -> dict[int | None, int]:
    """The level of each, from 0, by the style's number."""
    styles = [each for sheet in root.groups("stylesheet") for each in sheet if isinstance(each, Group)]
    named = ((style, re.match(rb"(?i)\s*heading (\d)", style.own_text())) for style in styles if style.name == "s")
    return {dict(style.words())["s"]: int(level[1]) - 1 for style, level in named if level}


def _encoding(page: int | None) -> str:
    with suppress(LookupError):
        return codecs.lookup({936: "gb18030", 10000: "mac-roman", 28591: "latin-1"}.get(page or 0, f"cp{page}")).name
    return ""
