"""Whether an element's box leaves anything to see: its size, place, clipping and transforms."""

from __future__ import annotations

import math
import re
from itertools import pairwise

from spamscore.mail.html.declarations import Properties
from spamscore.mail.html.lengths import SCREEN_HEIGHT, SCREEN_WIDTH, Basis, number, pixels
from spamscore.mail.html.syntax import by_side, functions_in, items_in

# Each lies where nobody could read the text, so that an odd design still counts as seen.
_NO_ROOM = 2.0  # pixels
_BEFORE_THE_PAGE = -999.0  # the offset that style guides use to hide text
_BEYOND_THE_PAGE = 4 * SCREEN_WIDTH
_BELOW_THE_PAGE = 9_999.0  # further, since a long page is scrolled down
# No layout is done, so a box is taken to be this large when its share is asked for.
_BOX = SCREEN_HEIGHT

_CLIPPING = ("hidden", "clip", "auto", "scroll")
_TRANSFORMS = ("transform", "scale", "translate", "rotate")
_MOVING = ("margin-left", "margin-top", "text-indent", "position", *_TRANSFORMS)
_OUT_OF_FLOW = ("absolute", "fixed")


class Box:
    def __init__(self, properties: Properties, basis: Basis, *, display: str) -> None:
        self._properties = properties
        self._basis = Basis(font=basis.font, root_font=basis.root_font, whole=_BOX)
        self._position = properties.get("position", "static")
        floats = properties.get("float") in ("left", "right")
        if floats or self._position in _OUT_OF_FLOW:
            display = "block"
        # Sizes and transforms mean nothing to a run of text, and a table grows to its content.
        self._is_inline = display in ("inline", "contents")
        self._is_sized = not (self._is_inline or display.startswith("table"))
        self.clips = self._is_sized and (
            properties.get("overflow-x") in _CLIPPING
            or properties.get("overflow-y") in _CLIPPING
            or properties.get("contain") in ("paint", "content", "strict")
        )

    def is_out_of_sight(self) -> bool:
        return self._has_no_room() or self._is_off_the_page() or self._is_clipped_away()

    def scale(self) -> float:
        """By how much its content shrinks, in the direction in which it shrinks most."""
        scale = number(self._properties.get("zoom", "")) or 1.0
        is_turned_away = False
        for name, arguments in self._transforms():
            amounts = [amount for amount in map(number, arguments) if amount is not None]
            if name in ("scale", "scalex", "scaley", "scale3d") and amounts:
                factors = [*amounts[:2], 1] if name[-1] in "xy" else amounts[:2]
                scale *= min(map(abs, factors))
            elif name == "matrix" and len(amounts) == 6:
                a, b, c, d = amounts[:4]
                scale *= abs(a * d - b * c) / (max(math.hypot(a, b), math.hypot(c, d)) or 1)
            elif name in ("rotatex", "rotatey", "skew", "skewx", "skewy") and amounts:
                facing = math.cos(math.radians(amounts[0]))
                is_turned_away ^= facing < 0 and name.startswith("rotate")
                scale *= abs(facing)
        hides_back = self._properties.get("backface-visibility") == "hidden"
        return 0 if is_turned_away and hides_back else abs(scale)

    def _pixels(self, value: str | None, *, default: float) -> float:
        found = pixels(value, self._basis) if value else None
        return default if found is None else found

    def _length(self, name: str, *, default: float = 0) -> float:
        return self._pixels(self._properties.get(name), default=default)

    def _transforms(self) -> list[tuple[str, list[str]]]:
        properties = self._properties
        if self._is_inline or properties.keys().isdisjoint(_TRANSFORMS):
            return []
        found = functions_in(properties.get("transform", ""))
        found += [(name, properties[name]) for name in ("scale", "translate") if name in properties]
        axis, _, angle = properties.get("rotate", "").partition(" ")
        found.append((f"rotate{axis}", angle))
        return [(name, items_in(arguments, r"\s,")) for name, arguments in found]

    def _has_no_room(self) -> bool:
        if self._is_sized and self._properties.get("content-visibility") == "hidden":
            return True
        if not self.clips:
            return False
        across = self._room("width", padding="padding-right")
        return min(across, self._room("height", padding="padding-bottom")) <= _NO_ROOM

    def _room(self, dimension: str, *, padding: str) -> float:
        """Content that overflows is still drawn over the padding that follows it."""
        sizes = (self._length(name, default=math.inf) for name in (dimension, f"max-{dimension}"))
        # A negative size is not valid, and so is ignored.
        size = min((size for size in sizes if size >= 0), default=math.inf)
        return max(size, self._length(f"min-{dimension}")) + self._length(padding)

    def _is_off_the_page(self) -> bool:
        if self._properties.keys().isdisjoint(_MOVING):
            return False
        across, down = self._length("margin-left"), 0.0
        if not self._is_inline:
            across += self._length("text-indent")
            down += self._length("margin-top")
        if self._position != "static":
            across += self._length("left", default=-self._length("right"))
            down += self._length("top", default=-self._length("bottom"))
        for name, arguments in self._transforms():
            shifts = [self._pixels(argument, default=0) for argument in arguments]
            if name == "matrix":
                shifts = shifts[4:]
            elif name == "translatey":
                shifts = [0, *shifts]
            elif name not in ("translate", "translatex", "translate3d"):
                continue
            across += sum(shifts[:1])
            down += sum(shifts[1:2])
        is_beyond = across >= _BEYOND_THE_PAGE or down >= _BELOW_THE_PAGE
        return is_beyond or min(across, down) <= _BEFORE_THE_PAGE

    def _is_clipped_away(self) -> bool:
        shapes = self._properties.get("clip-path", "")
        if self._position in _OUT_OF_FLOW:
            shapes += f" {self._properties.get('clip', '')}"
        return "(" in shapes and any(
            self._breadth(name, arguments) <= _NO_ROOM for name, arguments in functions_in(shapes)
        )

    def _breadth(self, shape: str, arguments: str) -> float:
        """Of a clipping shape, at its narrowest."""
        items = items_in(re.split(r"\b(?:at|round)\b", arguments)[0], r"\s,")
        found = (pixels(item, self._basis) for item in items)
        lengths = [length for length in found if length is not None]
        match shape, lengths:
            case "inset", [_, *_]:
                top, right, bottom, left = by_side(lengths)
                return _BOX - max(top + bottom, left + right)
            case "rect", [top, right, bottom, left]:
                return min(bottom - top, right - left)
            case "xywh", [_, _, width, height]:
                return min(width, height)
            case "circle" | "ellipse", [_, *_]:
                return 2 * min(lengths)
            case "polygon", [_, _, *_]:
                corners = list(zip(lengths[::2], lengths[1::2], strict=False))
                x, y = corners[0]
                # The fan of triangles from the first corner has no area if all lie on a line.
                fan = pairwise(corners[1:])
                area = sum(abs((a - x) * (d - y) - (c - x) * (b - y)) for (a, b), (c, d) in fan)
                return math.sqrt(area / 2)
        return math.inf
