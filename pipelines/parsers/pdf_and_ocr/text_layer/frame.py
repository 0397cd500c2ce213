"""PDF's coordinates, turned so that text at some angle is upright and measured from the top of the page."""

import math
from functools import lru_cache
from typing import NamedTuple

Point = tuple[float, float]
Bounds = tuple[float, float, float, float]  # left, bottom, right and top, as PDF gives them


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


def box_around(points: list[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


class Frame(NamedTuple):
    cos: float
    sin: float
    top: float

    def place(self, x: float, y: float) -> Point:
        return x * self.cos + y * self.sin, self.top - y * self.cos + x * self.sin

    def box(self, bounds: Bounds) -> Box:
        left, bottom, right, top = bounds
        return box_around([self.place(x, y) for x in (left, right) for y in (bottom, top)])

    def on_page(self, along: float, down: float) -> Point:
        up = self.top - down
        return along * self.cos - up * self.sin, along * self.sin + up * self.cos


@lru_cache(maxsize=64)
def frame_of(page: Bounds, angle: int) -> Frame:
    cos, sin = round(math.cos(math.radians(angle)), 9), round(math.sin(math.radians(angle)), 9)
    return Frame(cos, sin, -Frame(cos, sin, 0).box(page).top)
