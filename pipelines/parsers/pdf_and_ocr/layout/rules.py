"""Drawn lines."""

import math
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

TOLERANCE = 3.5  # points; borders have a thickness, and are often drawn twice


class Rule(NamedTuple):
    """Where a line lies on one axis, and how far it runs on the other. Lists of rules are sorted."""

    position: float
    start: float
    end: float


def joined_rules(rules: list[Rule], tolerance: float = TOLERANCE) -> list[Rule]:
    """One rule for each line that the eye sees, however many strokes draw it."""
    lanes: list[list[Rule]] = []
    for rule in sorted(set(rules)):
        if lanes and rule.position - lanes[-1][0].position <= tolerance:
            lanes[-1].append(rule)
        else:
            lanes.append([rule])
    return sorted(rule for lane in lanes for rule in _end_to_end(lane, tolerance) if rule.end - rule.start > 2)


def _end_to_end(lane: list[Rule], tolerance: float) -> Iterator[Rule]:
    lane.sort(key=lambda rule: rule.start)
    position, start, end = lane[0]
    for rule in lane[1:]:
        if rule.start > end + tolerance:
            yield Rule(position, start, end)
            position, start = rule.position, rule.start
        end = max(end, rule.end)
    yield Rule(position, start, end)


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect(rules, (low,)) : bisect(rules, (high,))]


def either_side(rules: list[Rule], position: float, along: float) -> tuple[float, float]:
    """The nearest rules before and after a point; infinite where there is none."""
    index = bisect(rules, (position,))
    before, after = range(index - 1, -1, -1), range(index, len(rules))
    return _nearest(rules, before, along, -math.inf), _nearest(rules, after, along, math.inf)


def _nearest(rules: list[Rule], indexes: range, along: float, default: float) -> float:
    for index in indexes:
        position, start, end = rules[index]
        if start <= along <= end:
            return position
    return default


def edges(positions: list[float]) -> list[float]:
    """The positions, with those that are nearly the same counted once."""
    distinct: list[float] = []
    for position in sorted(positions):
        if not distinct or position - distinct[-1] > TOLERANCE:
            distinct.append(position)
    return distinct
