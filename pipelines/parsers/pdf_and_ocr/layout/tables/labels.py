"""Without lines, a label for several rows stands once: in the first of them, in their middle, or in the last."""

from dataclasses import replace
from itertools import pairwise

from pipelines.parsers.pdf_and_ocr.layout.grid import Entry, Grid, header_rows, is_value

_Labels = dict[int, Entry]  # by their rows


def with_labels_spread(grid: Grid) -> Grid:
    """This is decided for the whole table, since a further page may start within a group."""
    body = range(header_rows(grid.rows), len(grid.rows))
    labels = {at: grid.rows[at][0] for at in body if grid.rows[at] and not grid.rows[at][0].column}
    if grid.is_ruled or not labels or not (groups := _centred(labels, body) or _at_the_ends(grid, labels, body)):
        return grid
    rows = [row[1:] if at in labels else row for at, row in enumerate(grid.rows)]
    for label, group in zip(labels.values(), groups, strict=True):
        rows[group.start] = [replace(label, rows=len(group)), *rows[group.start]]
    return replace(grid, rows=rows)


def _centred(labels: _Labels, body: range) -> list[range]:
    groups = [range(at + label.centred_on.start, at + label.centred_on.stop) for at, label in labels.items()]
    is_between_rows = any(label.rows > 1 for label in labels.values())
    is_sure = is_between_rows or (body[0] not in labels and body[-1] not in labels)
    return groups if is_sure and [at for group in groups for at in group] == list(body) else []


def _at_the_ends(grid: Grid, labels: _Labels, body: range) -> list[range]:
    """Only where each row has a name of its own in the second column, unlike a total or the title of a section."""
    has_names = all(any(cell.column == 1 and not is_value(cell.text) for cell in grid.rows[at]) for at in body)
    if not has_names or len(labels) < 2 or any(label.rows > 1 for label in labels.values()):
        return []
    if body[0] in labels:
        return [range(*ends) for ends in pairwise([*labels, body.stop])]
    return [range(*ends) for ends in pairwise([body.start, *(at + 1 for at in labels)])] if body[-1] in labels else []
