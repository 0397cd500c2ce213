"""Printing results, errors and progress. Documents' text stays text: no markup or control code in it has effect."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.table import Table
    from rich.text import Text
    from rich.tree import Tree

    from ragtrail.results import Result

R = TypeVar("R", bound="Result")
Draw = Callable[[R], "RenderableType | None"]
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def text(*parts: object | tuple[object, str]) -> "Text":
    """Join values, each optionally paired with a style."""
    from rich.text import Text

    pairs = (part if isinstance(part, tuple) else (part, "") for part in parts)
    return Text.assemble(*((_CONTROL.sub("", str(value)), style) for value, style in pairs))


def line(*parts: object | tuple[object, str], indent: int = 0) -> None:
    if indent:
        indented(text(*parts), indent)
    else:
        console().print(text(*parts), soft_wrap=True)


def indented(drawn: "RenderableType", columns: int = 2) -> None:
    from rich.padding import Padding

    console().print(Padding(drawn, (0, 0, 0, columns), expand=False))


def tree(label: "Text") -> "Tree":
    from rich.tree import Tree

    return Tree(label, guide_style="dim")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> "Table":
    from rich import box
    from rich.table import Column, Table

    drawn = Table(*(Column(text(each), overflow="fold") for each in headers), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        drawn.add_row(*(text("" if cell is None else cell) for cell in row))
    return drawn


def emit(result: R, as_json: bool, draw: Draw[R]) -> None:
    """Print a result as one line of JSON, or as `draw` shows it to people."""
    if as_json:
        is_unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        print(json.dumps(result.to_json(), ensure_ascii=not is_unicode), flush=True)
    elif (drawn := draw(result)) is not None:
        console().print(drawn)


def fail(message: str, *, as_json: bool = False) -> None:
    message = _CONTROL.sub("", " ".join(message.split("\n")))
    print(f"Error: {message}", file=sys.stderr)
    if as_json:
        print(json.dumps({"error": message}))


def age(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, size in (("year", 31536000), ("month", 2592000), ("day", 86400), ("hour", 3600), ("minute", 60)):
        if (count := int(seconds // size)) > 0:
            return f"{count} {unit}{'s' if count > 1 else ''} ago"
    return "just now"
