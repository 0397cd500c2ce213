"""The numbers and bullets that Word puts before paragraphs."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pipelines.parsers.office.docx.markup import W, is_on, number, value
from pipelines.parsers.office.docx.styles import Styles
from pipelines.parsers.structure import symbols
from pipelines.parsers.structure.numerals import Count, Level


@dataclass(slots=True)
class _List:
    definition: str  # lists of one definition count together
    levels: dict[int, Level]
    depths: dict[str, int]  # of the paragraph styles that belong to a level
    restarts: dict[int, int]  # the number of this list's first item at a depth


class Numbering:
    def __init__(self, root: Any, styles: Styles) -> None:
        self._styles, self._counts = styles, defaultdict[str, Count](Count)
        definitions = {each.get(f"{W}abstractNumId"): each for each in root.iterfind(f"{W}abstractNum")}
        by_style = {value(each, "styleLink"): each for each in definitions.values() if value(each, "styleLink")}
        self._lists = {}
        for each in root.iterfind(f"{W}num"):
            if (definition := definitions.get(value(each, "abstractNumId"))) is not None:
                self._lists[each.get(f"{W}numId")] = _list(
                    each, by_style.get(value(definition, "numStyleLink"), definition)
                )

    def next(self, paragraph: Any) -> tuple[str, int] | None:
        """The marker and depth of a paragraph in a list. Call it for every paragraph, in order."""
        holders = self._styles.holders(paragraph)
        found = self._lists.get(next(filter(None, (value(each, "pPr", "numPr", "numId") for each in holders)), ""))
        if found is None:
            return None
        depths = (
            number(each, "pPr", "numPr", "ilvl", default=found.depths.get(each.get(f"{W}styleId"), -1))
            for each in holders
        )
        depth = min(next((each for each in depths if each >= 0), 0), 8)
        return self._counts[found.definition].next(found.levels, depth, found.restarts.pop(depth, None)), depth


def _list(instance: Any, definition: Any) -> _List:
    levels = {
        int(each.get(f"{W}ilvl", 0)): each for holder in (definition, instance) for each in holder.iter(f"{W}lvl")
    }
    overrides = [each for each in instance.iterfind(f"{W}lvlOverride") if value(each, "startOverride")]
    return _List(
        definition.get(f"{W}abstractNumId"),
        {depth: _level(each) for depth, each in levels.items()},
        {value(each, "pStyle"): depth for depth, each in levels.items()},
        {int(each.get(f"{W}ilvl", 0)): number(each, "startOverride") for each in overrides},
    )


def _level(level: Any) -> Level:
    style, template = value(level.find(f".//{W}numFmt")), value(level, "lvlText")
    if style == "bullet":
        fonts = level.find(f"{W}rPr/{W}rFonts")
        return Level(symbols.bullet(template, "" if fonts is None else fonts.get(f"{W}ascii", "")), "none")
    start, restarts_after = number(level, "start"), number(level, "lvlRestart", default=Level().restarts_after)
    return Level(template, style, start, is_on(level.find(f"{W}isLgl")), restarts_after)
