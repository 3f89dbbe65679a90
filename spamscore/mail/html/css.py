"""The little of CSS that decides whether text can be seen."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, int, int]  # red, green, blue

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
_CLEAR: Colour = (-1, -1, -1)

_NAMED = {
    **{"white": "fff", "black": "000", "red": "f00", "lime": "0f0", "blue": "00f", "yellow": "ff0"},
    **{"gray": "808080", "grey": "808080", "silver": "c0c0c0", "green": "008000", "navy": "000080"},
    **{"snow": "fffafa", "ghostwhite": "f8f8ff", "whitesmoke": "f5f5f5", "transparent": "0000"},
}
# It starts with a literal, which lets the search skip ahead.
_DECLARATION = re.compile(
    r";\s*+(display|visibility|opacity|font-size|font|color|background(?:-color|-image)?"
    r"|(?:max-)?(?:height|width)|overflow(?:-[xy])?|position|left|top|text-indent|margin-(?:left|top)"
    r"|clip|transform)\s*:\s*([^;!]*)(!?)"
)
_COLLAPSED = r"rect\((?:[01](?:px)?[ ,]*){4}\)|scale[xy]?\(0\)"
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
_LENGTH = re.compile(r"(-?\d{0,9}\.?\d{1,9})\s*([a-z%]*)")
_SIZE_IN_FONT = r"(?<![\w./])(?:[\d.]{1,9}(?:p[xt]|r?em|%)|0(?![\w.]))"
_RELATIVE_UNITS = ("em", "%", "ex", "ch")

# Each lies where nobody could read the text, so that a faint or small design still counts as seen.
_SAME_COLOUR_GAP = 12  # of 255, in the channel that differs most
_LEAST_OPACITY = 0.05
_OFF_THE_PAGE = -999  # the offset that style guides use to hide text
_ILLEGIBLE_PIXELS = 2
_ILLEGIBLE_SHARE = 0.15  # of the inherited size: 2 pixels of the usual 14
_ILLEGIBLE_IN_LARGER_UNITS = 0.05  # such as rem and cm
_COLOUR_CHARACTERS = 60  # longer than any rgba(...)


class Look(NamedTuple):
    """What text inherits. A colour is None when it is unknown."""

    is_visible: bool
    is_large_enough: bool
    colour: Colour | None
    background: Colour | None


class Styled(NamedTuple):
    look: Look  # inside the element
    is_seen: bool  # its own text; an inner element may yet restore what this hides
    is_block: bool | None  # None when the style does not say


@lru_cache(maxsize=2048)
def restyled(look: Look, style: str) -> Styled | None:
    """An element with this style, where the text around has this look. None if it is removed."""
    found = declarations_in(without_comments(style.lower()))
    rules = {name: value.strip() for name, value, _ in found}
    if "!" in style:
        rules |= {name: value.strip() for name, value, important in found if important}
    display = rules.get("display")
    is_block = False if display == "inline" else True if display in _BLOCK_DISPLAYS else None
    if any(_removes(rules, name) for name in rules):
        return None
    look = _look_under(rules, look)
    return Styled(look=look, is_seen=_can_be_seen(look), is_block=is_block)


def _look_under(rules: dict[str, str], look: Look) -> Look:
    is_visible, is_large_enough, colour, background = look
    if "visibility" in rules:
        is_visible = rules["visibility"] not in ("hidden", "collapse")
    if "font-size" in rules:
        is_large_enough = _is_large_enough(rules["font-size"], inherited=is_large_enough)
    elif "font" in rules and (size := re.search(_SIZE_IN_FONT, rules["font"])):
        is_large_enough = _is_large_enough(size[0], inherited=is_large_enough)
    if rules.get("color", "inherit") != "inherit":
        colour = _colour(rules["color"])
    for name in ("background-color", "background", "background-image"):
        if rules.get(name, "none") not in ("none", "inherit", ""):
            painted = _colour(rules[name])
            background = background if painted == _CLEAR else painted
    return Look(
        is_visible=is_visible, is_large_enough=is_large_enough, colour=colour, background=background
    )


def _can_be_seen(look: Look) -> bool:
    if not (look.is_visible and look.is_large_enough) or look.colour == _CLEAR:
        return False
    if look.colour is None or look.background is None:
        return True
    channels = zip(look.colour, look.background, strict=True)
    return max(abs(front - back) for front, back in channels) > _SAME_COLOUR_GAP


def declarations_in(css: str) -> list[tuple[str, str, str]]:
    """Those that bear on what is seen: the name, the value, and "!" if it is important."""
    return _DECLARATION.findall(f";{css}")


def without_comments(css: str) -> str:
    return re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", css) if "/*" in css else css


def _removes(rules: dict[str, str], name: str) -> bool:
    """Whether the declaration of this name takes the element out of sight."""
    value = rules[name]
    match name:
        case "display":
            return value == "none"
        case "opacity":
            return _number(value, default=1) < _LEAST_OPACITY
        case "overflow" | "overflow-x" | "overflow-y":
            return value == "hidden" and _has_no_room(rules)
        case "clip" | "transform":
            return bool(re.match(_COLLAPSED, value))
        case "left" | "top" if rules.get("position", "static") == "static":
            return False
        case "left" | "top" | "text-indent" | "margin-left" | "margin-top":
            return _number(value, default=0) <= _OFF_THE_PAGE
    return False


def _has_no_room(rules: dict[str, str]) -> bool:
    sizes = map(rules.get, ("height", "max-height", "width", "max-width"))
    return any(size == "1px" or _number(size, default=1) == 0 for size in sizes)


def _number(value: str | None, *, default: float) -> float:
    found = _LENGTH.match(value) if value else None
    return float(found[1]) if found else default


def _is_large_enough(size: str, *, inherited: bool) -> bool:
    found = _LENGTH.match(size)
    if not found:
        return inherited if size in ("", "inherit", "larger", "smaller") else True
    amount, unit = float(found[1]), found[2]
    if amount < 0:  # not a size, so it is ignored
        return inherited
    if unit in _RELATIVE_UNITS:
        return inherited and amount > _ILLEGIBLE_SHARE * (100 if unit == "%" else 1)
    return amount > (_ILLEGIBLE_PIXELS if unit in ("px", "pt", "") else _ILLEGIBLE_IN_LARGER_UNITS)


def _colour(value: str) -> Colour | None:
    if found := re.fullmatch(r"#?((?:[0-9a-f]{2}){3,4}|[0-9a-f]{3,4})", _NAMED.get(value, value)):
        digits = found[1] if len(found[1]) > 4 else "".join(2 * digit for digit in found[1])
        red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
    elif value.startswith("rgb"):
        numbers = re.findall(r"(\d*\.?\d+)(%?)", value[:_COLOUR_CHARACTERS])
        if len(numbers) < 3:
            return None
        red, green, blue = (_channel(number, unit, full=255) for number, unit in numbers[:3])
        alpha = _channel(*numbers[3], full=1) if len(numbers) > 3 else 255
    else:
        return None
    if alpha >= 255:
        return red, green, blue
    return _CLEAR if alpha < 255 * _LEAST_OPACITY else None


def _channel(number: str, unit: str, *, full: int) -> int:
    """From 0 to 255. `full` is the number that means 100%."""
    return round(float(number) * (2.55 if unit == "%" else 255 / full))
