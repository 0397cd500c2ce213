"""What paragraphs and runs inherit from their styles."""

from collections.abc import Iterator
from typing import Any

from pipelines.parsers.office.docx.markup import W, value

Properties = dict[str, Any]  # elements, by their local names


class Styles:
    def __init__(self, root: Any) -> None:
        self._styles = {style.get(f"{W}styleId"): style for style in root.iterfind(f"{W}style")}
        self._inherited: dict[tuple[str, str], Properties] = {}

    def chain(self, key: str) -> Iterator[Any]:
        """A style, and then those that it is based on."""
        for _ in range(20):  # they may be based on each other in a circle
            if key not in self._styles:
                return
            yield self._styles[key]
            key = value(self._styles[key], "basedOn")

    def holders(self, paragraph: Any) -> list[Any]:
        """Whatever may hold a paragraph's properties, the deciding one first."""
        return [paragraph, *self.chain(value(paragraph, "pPr", "pStyle"))]

    def of_run(self, run: Any) -> Properties:
        own = _properties(run)
        key = (value(own.get("rStyle")), value(next(run.iterancestors(f"{W}p"), None), "pPr", "pStyle"))
        if key not in self._inherited:
            styles = [style for each in key for style in self.chain(each)]
            self._inherited[key] = {name: it for style in reversed(styles) for name, it in _properties(style).items()}
        return self._inherited[key] | own


def _properties(holder: Any) -> Properties:
    return {each.tag.removeprefix(W): each for each in holder.iterfind(f"{W}rPr/*")}
