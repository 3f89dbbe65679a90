"""Small plots as inline SVG. The page's style sheet gives each class its colour."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

Point = tuple[float, float]

# In pixels. The margins leave room for ticks and titles in the page's 12-pixel font.
HALF_PAGE, WHOLE_PAGE = 460, 940
_HEIGHT = 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 20, 12, 46


class Series(NamedTuple):
    style: str
    name: str


class Axis(NamedTuple):
    title: str
    start: float
    end: float
    ticks: Mapping[float, str]
    stretch: Callable[[float], float] = float

    def fraction(self, value: float) -> float:
        start, end = self.stretch(self.start), self.stretch(self.end)
        return (self.stretch(value) - start) / (end - start)


def share_axis(title: str, messages: int, *, near_one: bool = False) -> Axis:
    """From 0 to 100%, with each tenfold step towards 0 (or 100%) as wide, down to one message."""
    decades = max(1, round(math.log10(max(1, messages))))
    gaps = [0.0, *(10.0**-power for power in range(decades + 1))]
    shares = [1 - gap if near_one else gap for gap in gaps]

    def stretch(share: float) -> float:
        return math.log10((1 - share if near_one else share) + 10.0**-decades / 3)

    ticks = {share: f"{100 * share:g}%" for share in shares}
    return Axis(title, start=0, end=1, ticks=ticks, stretch=stretch)


class Plot:
    def __init__(self, description: str, x: Axis, y: Axis, *, width: int = HALF_PAGE) -> None:
        self._description, self._x, self._y, self._width = description, x, y, width
        self._parts: list[str] = []
        for value, tick in x.ticks.items():
            self.line([(value, y.start), (value, y.end)], style="grid")
            self._text(self._place((value, y.start))[0], _HEIGHT - _BOTTOM + 17, tick, "middle")
        for value, tick in y.ticks.items():
            self.line([(x.start, value), (x.end, value)], style="grid")
            self._text(_LEFT - 7, self._place((x.start, value))[1] + 4, tick, "end")
        self._text((_LEFT + width - _RIGHT) / 2, _HEIGHT - 6, x.title, "middle")
        self._text((_BOTTOM - _TOP - _HEIGHT) / 2, 12, y.title, "middle", 'transform="rotate(-90)"')

    def line(self, points: Iterable[Point], *, style: str) -> None:
        path = " ".join("{:.1f},{:.1f}".format(*self._place(point)) for point in points)
        self._parts.append(f'<polyline class="{style}" points="{path}"/>')

    def dot(self, point: Point, *, style: str, tip: str) -> None:
        x, y = self._place(point)
        self._shape("circle", style, f'cx="{x:.1f}" cy="{y:.1f}" r="4"', tip)

    def box(self, corner: Point, opposite: Point, *, style: str, tip: str) -> None:
        (left, right), (top, bottom) = map(
            sorted, zip(self._place(corner), self._place(opposite), strict=True)
        )
        size = f'width="{right - left:.1f}" height="{max(1.5, bottom - top):.1f}"'
        self._shape("rect", style, f'x="{left:.1f}" y="{top:.1f}" {size}', tip)

    def caption(self, point: Point, text: str, *, anchor: str = "middle", lower: float = 0) -> None:
        x, y = self._place(point)
        self._text(x + {"start": 5, "middle": 0, "end": -5}[anchor], y + lower, text, anchor)

    def html(self, key: Sequence[Series] = ()) -> str:
        names = "".join(
            f'<span><i class="{each.style}"></i>{escape(each.name)}</span>' for each in key
        )
        return (
            f'<svg viewBox="0 0 {self._width} {_HEIGHT}" role="img"'
            f' aria-label="{escape(self._description)}">{"".join(self._parts)}</svg>'
        ) + (f'<p class="key">{names}</p>' if names else "")

    def _place(self, point: Point) -> Point:
        return (
            _LEFT + self._x.fraction(point[0]) * (self._width - _LEFT - _RIGHT),
            _TOP + (1 - self._y.fraction(point[1])) * (_HEIGHT - _TOP - _BOTTOM),
        )

    def _shape(self, tag: str, style: str, place: str, tip: str) -> None:
        self._parts.append(f'<{tag} class="{style}" {place}><title>{escape(tip)}</title></{tag}>')

    def _text(self, x: float, y: float, text: str, anchor: str, more: str = "") -> None:
        place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
        self._parts.append(f"<text {place} {more}>{escape(text)}</text>")
