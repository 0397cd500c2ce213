"""Small words for WordprocessingML."""

from typing import Any

from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def value(element: Any, *path: str) -> str:
    found = None if element is None else element.find("/".join(W + name for name in path) or ".")
    return "" if found is None else found.get(f"{W}val", "")


def number(element: Any, *path: str, default: int = 0) -> int:
    text = value(element, *path)
    return int(text) if text.removeprefix("-").isdecimal() else default


def is_on(switch: Any) -> bool:
    return switch is not None and switch.get(f"{W}val") not in {"0", "false", "off"}


def text_of(element: Any) -> str:
    return "".join(text.text or "" for text in element.iter(f"{W}t"))


def new_text(text: str) -> Any:
    element = etree.Element(f"{W}t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"})
    element.text = text
    return element


def new_run(text: str) -> Any:
    run = etree.Element(f"{W}r")
    run.append(new_text(text))
    return run


def new_paragraph(text: str) -> Any:
    paragraph = etree.Element(f"{W}p")
    paragraph.append(new_run(text))
    return paragraph
