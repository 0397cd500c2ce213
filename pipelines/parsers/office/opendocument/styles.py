"""OpenDocument's styles, and the formatting in them that has a meaning."""

from typing import Any

from pipelines.parsers.structure import marks, symbols

Properties = dict[str, str]


def attributes(element: Any) -> Properties:
    return {name.rpartition("}")[2]: value for name, value in element.attrib.items()}


def local(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


class Styles:
    def __init__(self, *roots: Any) -> None:
        self.lists = {attributes(each).get("name"): each for root in roots for each in root.iter("{*}list-style")}
        self.outline = next((each for root in roots for each in root.iter("{*}outline-style")), None)
        fonts = [attributes(each) for root in roots for each in root.iter("{*}font-face")]
        self._fonts = {font.get("name", ""): font.get("font-family", "") for font in fonts}
        self._own: dict[tuple[str, str], Properties] = {}
        for style in (each for root in roots for each in root.iter("{*}style")):
            own = attributes(style)
            for text in style.iterfind("{*}text-properties"):
                own |= attributes(text)
            self._own[own.get("family", ""), own.get("name", "")] = own

    def of(self, element: Any) -> Properties:
        """Those of a paragraph's or span's style, with what the style inherits."""
        family, name = "text" if local(element) in {"span", "a"} else "paragraph", attributes(element).get("style-name")
        found: Properties = {}
        for _ in range(20):  # they may be based on each other in a circle
            if not name or (family, name) not in self._own:
                break
            found, name = self._own[family, name] | found, self._own[family, name].get("parent-style-name")
        return found

    def font(self, properties: Properties) -> str:
        return self._fonts.get(properties.get("font-name", "")) or properties.get("font-family", "")

    def format(self, element: Any, around: Properties | None = None) -> None:
        """Write formatting into the text of an element and of all in it."""
        around = {} if around is None or local(element) in {"p", "h"} else around
        properties = around | self.of(element) if local(element) in {"p", "h", "span", "a"} else around
        element.text = self._formatted(element.text, properties)
        if properties.get("font-weight") == "bold":
            element.set("style", "font-weight: bold")
        for child in element:
            self.format(child, {} if local(child) in {"image", "note", "annotation"} else properties)
            child.tail = self._formatted(child.tail, properties)

    def _formatted(self, text: str | None, properties: Properties) -> str | None:
        if not text or not properties:
            return text
        if properties.get("display") == "none":
            return None
        line = {properties.get("text-line-through-style"), properties.get("text-line-through-type")} - {None}
        if line and "none" not in line:
            return marks.struck(text)
        text = symbols.translated(text, self.font(properties))
        rise = properties.get("text-position", "0").partition(" ")[0].rstrip("%")
        return marks.shifted(text, {"super": 1, "sub": -1}.get(rise) or float(rise))
