"""A chart of any type, as its title and a table of the data that the file keeps with it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from typing import Any

from pipelines.parsers.structure import blocks
from pipelines.parsers.structure.blocks import Block, Skipped
from pipelines.parsers.structure.tables import Table
from pipelines.parsers.tabular.workbooks import number_formats

NO_DATA = Skipped("a chart keeps its data in another file, and was not read")

_Column = dict[int, str]  # by the number of the point


@dataclass(frozen=True, slots=True)
class _Series:
    labels: list[_Column]  # the outermost level of categories first
    values: list[tuple[str, _Column]]


def read(chart: Any) -> list[Block]:
    """`chart` is the root of a chart part: the classic kind, or the later one for waterfalls, treemaps and so on."""
    axis = _title(next(chart.iter("{*}catAx", "{*}dateAx"), None))
    units = [_title(each) for each in chart.iter("{*}valAx", "{*}axis")]
    if chart.find(".//{*}xVal") is not None and units:  # a scatter chart's first axis of values is the horizontal one
        axis = units.pop(0)
    series = [*map(_classic, chart.iter("{*}ser")), *_extended(chart)]
    tables: list[Block] = [_table(axis, labels, list(same)) for labels, same in groupby(series, lambda one: one.labels)]
    has_data = any(column for one in series for _, column in one.values)
    return [blocks.lines([_title(chart.find("{*}chart")), *units]), *(tables if has_data else [NO_DATA])]


def _title(holder: Any) -> str:
    return "" if holder is None else _words(holder.find("{*}title"))


def _words(element: Any) -> str:
    if element is None:
        return ""
    stored = " ".join(value.text or "" for value in element.iter("{*}v"))
    return stored or " ".join("".join(run.text or "" for run in line.iter("{*}t")) for line in element.iter("{*}p"))


def _classic(series: Any) -> _Series:
    name = _words(series.find("{*}tx"))
    labels = [level for tag in ("cat", "xVal") for level in _levels(series.find(f"{{*}}{tag}"))]
    names = {"val": name, "yVal": name, "bubbleSize": f"{name} (size)"}
    return _Series(labels, [(names[tag], each) for tag in names for each in _levels(series.find(f"{{*}}{tag}"))])


def _extended(chart: Any) -> Iterator[_Series]:
    data = {each.get("id"): each for each in chart.iterfind("{*}chartData/{*}data")}
    for source in chart.iterfind(".//{*}series/{*}dataId"):
        name, dimensions = _words(source.getparent().find("{*}tx")), data.get(source.get("val"), ())
        labels = [level for each in dimensions if each.get("type") == "cat" for level in _levels(each)]
        values = [(name, level) for each in dimensions if each.get("type") != "cat" for level in _levels(each)]
        yield _Series(labels, values)


def _levels(source: Any) -> list[_Column]:
    if source is None:
        return []
    *outer, inner = [_points(level) for level in list(source.iter("{*}lvl"))[::-1] or [source]]
    for level in outer:  # a group's name stands only at its first point
        name = ""
        for index in sorted(inner):
            name = level[index] = level.get(index) or name
    return [*outer, inner] if inner else []


def _points(level: Any) -> _Column:
    code = level.get("formatCode") or level.findtext(".//{*}formatCode")
    is_number = code is not None or level.find(".//{*}numCache") is not None
    texts = {int(point.get("idx")): "".join(point.itertext()).strip() for point in level.iter("{*}pt")}
    return {index: _shown(text, code or "") for index, text in texts.items()} if is_number else texts


def _shown(text: str, code: str) -> str:
    with suppress(ValueError, ArithmeticError):
        if re.search("[yd]|mmm", re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", code.lower())):
            return (date(1899, 12, 30) + timedelta(float(text))).isoformat()
        return number_formats.shown(number_formats.exact(float(text)), code)
    return text


def _table(axis: str, labels: list[_Column], series: list[_Series]) -> Table:
    names, columns = [name for one in series for name, _ in one.values], [c for one in series for _, c in one.values]
    header = [*[""] * (len(labels) - 1), axis][: len(labels)] + names
    points = sorted(set[int]().union(*columns))
    rows = [[column.get(point, "") for column in (*labels, *columns)] for point in points]
    return Table([header, *rows], header_rows=int(any(header)))
