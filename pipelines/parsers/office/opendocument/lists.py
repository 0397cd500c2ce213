"""The numbers of OpenDocument's list items and headings."""

import re
from typing import Any

from pipelines.parsers.markup.html_lists import MARKER
from pipelines.parsers.office.opendocument.styles import Styles, attributes, local
from pipelines.parsers.structure import symbols
from pipelines.parsers.structure.numerals import Count, Level, style_of


class Lists:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._by_id: dict[str, Count] = {}
        self._by_style: dict[str, Count] = {}
        self._outline, self._headings = self._levels(styles.outline), Count()

    def number(self, element: Any) -> None:
        for child in element:
            if local(child) == "list":
                name = self._style_name(child)
                self._items(child, self._levels(self._styles.lists.get(name)), self._count(child, name), 0)
                continue
            if local(child) == "h" and local(element) != "list-item":
                self._heading(child)
            self.number(child)

    def _heading(self, heading: Any) -> None:
        given = attributes(heading)
        if given.get("is-list-header") != "true" and self._styles.of(heading).get("list-style-name") != "":
            restart = int(given.get("start-value", 1)) if given.get("restart-numbering") == "true" else None
            heading.set(MARKER, self._headings.next(self._outline, int(given.get("outline-level", 1)) - 1, restart))

    def _items(self, element: Any, levels: dict[int, Level], count: Count, depth: int) -> None:
        for item in element:
            # An item that opens with a list only holds that list at its depth.
            if local(item) == "list-item" and len(item) and local(item[0]) != "list":
                start = attributes(item).get("start-value")
                item.set(MARKER, count.next(levels, depth, int(start) if start else None) if levels else "-")
            for child in item:
                if local(child) == "list":
                    self._items(child, levels, count, depth + 1)
                else:
                    self.number(child)

    def _style_name(self, element: Any) -> str:
        first = next(element.iter("{*}p", "{*}h"), element)
        return attributes(element).get("style-name") or self._styles.of(first).get("list-style-name", "")

    def _count(self, element: Any, style: str) -> Count:
        given = attributes(element)
        continued = self._by_style.get(style) if given.get("continue-numbering") == "true" else None
        count = self._by_id.get(given.get("continue-list", "none")) or continued or Count()
        self._by_id[given.get("id", "")] = self._by_style[style] = count
        return count

    def _levels(self, style: Any) -> dict[int, Level]:
        return {
            int(attributes(each).get("level", 1)) - 1: self._level(each) for each in (() if style is None else style)
        }

    def _level(self, level: Any) -> Level:
        given = attributes(level)
        if local(level) in {"list-level-style-bullet", "list-level-style-image"}:
            fonts = [self._styles.font(attributes(each)) for each in level.iterfind("{*}text-properties")]
            return Level(symbols.bullet(given.get("bullet-char", ""), "".join(fonts)), "none")
        last = int(given.get("level", 1))
        counters = ".".join(f"%{each + 1}" for each in range(max(last - int(given.get("display-levels", 1)), 0), last))
        template = given.get("num-prefix", "") + counters + given.get("num-suffix", "")
        template = re.sub(r"(%\d)%", r"\1", given.get("num-list-format", "")) or template
        style = style_of(given.get("num-format", "").partition(",")[0])
        return Level(
            template if last < 10 else "", style, int(given.get("start-value", 1)), given.get("is-legal") == "true"
        )
