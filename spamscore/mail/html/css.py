"""The little of CSS that decides whether text can be seen."""

from __future__ import annotations

import re
from functools import lru_cache

Colour = tuple[int, int, int]
# Whether text is visible and large enough, its colour, and the colour behind it (None: unknown).
Look = tuple[bool, bool, Colour | None, Colour | None]

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
_CLEAR: Colour = (-1, -1, -1)

_NAMED = {
    **{"white": "fff", "black": "000", "red": "f00", "lime": "0f0", "blue": "00f", "yellow": "ff0"},
    **{"gray": "808080", "grey": "808080", "silver": "c0c0c0", "green": "008000", "navy": "000080"},
    **{"snow": "fffafa", "ghostwhite": "f8f8ff", "whitesmoke": "f5f5f5", "transparent": "0000"},
}
DECLARATION = re.compile(
    r"(?:^|;)\s*+(display|visibility|opacity|font-size|font|color|background(?:-color|-image)?"
    r"|(?:max-)?(?:height|width)|overflow(?:-[xy])?|position|left|top|text-indent|margin-(?:left|top)"
    r"|clip|transform)\s*:\s*([^;!]*)(!?)"
)
_COLLAPSED = r"rect\((?:[01](?:px)?[ ,]*){4}\)|scale[xy]?\(0\)"
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
_LENGTH = re.compile(r"(-?\d{0,9}\.?\d{1,9})\s*([a-z%]*)")
_RELATIVE_UNITS = ("em", "%", "ex", "ch")


@lru_cache(maxsize=2048)
def restyled(look: Look, style: str) -> tuple[Look | None, bool | None]:
    """How text looks inside an element with this style, and whether the element is a block.

    The first is None when nothing in it can be seen, the second when the style does not say.
    """
    found = DECLARATION.findall(without_comments(style.lower()))
    rules = {name: value.strip() for name, value, _ in found}
    if "!" in style:
        rules |= {name: value.strip() for name, value, important in found if important}
    display = rules.get("display")
    is_block = False if display == "inline" else True if display in _BLOCK_DISPLAYS else None
    return None if _removes(rules) else _look_under(rules, look), is_block


def _look_under(rules: dict[str, str], look: Look) -> Look:
    visible, legible, ink, paper = look
    if "visibility" in rules:
        visible = rules["visibility"] not in ("hidden", "collapse")
    if "font-size" in rules:
        legible = _legible(rules["font-size"], legible)
    elif "font" in rules:
        size = re.search(r"(?<![\w./])(?:[\d.]{1,9}(?:p[xt]|r?em|%)|0(?![\w.]))", rules["font"])
        legible = _legible(size[0], legible) if size else legible
    if rules.get("color", "inherit") != "inherit":
        ink = _colour(rules["color"])
    for name in ("background-color", "background", "background-image"):
        if rules.get(name, "none") not in ("none", "inherit", ""):
            colour = _colour(rules[name])
            paper = paper if colour == _CLEAR else colour
    return visible, legible, ink, paper


@lru_cache(maxsize=256)
def can_be_seen(look: Look) -> bool:
    visible, legible, ink, paper = look
    if not (visible and legible) or ink == _CLEAR:
        return False
    return not (ink and paper) or max(abs(a - b) for a, b in zip(ink, paper, strict=True)) > 12


def without_comments(css: str) -> str:
    return re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", css) if "/*" in css else css


def _removes(rules: dict[str, str]) -> bool:
    if rules.get("display") == "none" or _number(rules.get("opacity"), 1) < 0.05:
        return True
    if "hidden" in map(rules.get, ("overflow", "overflow-x", "overflow-y")) and any(
        rules.get(side) == "1px" or _number(rules.get(side), 1) == 0
        for side in ("height", "max-height", "width", "max-width")
    ):
        return True
    if any(name in rules and re.match(_COLLAPSED, rules[name]) for name in ("clip", "transform")):
        return True
    offsets = ["text-indent", "margin-left", "margin-top"]
    if rules.get("position", "static") != "static":
        offsets += ("left", "top")
    return any(_number(rules[offset], 0) <= -999 for offset in offsets if offset in rules)


def _number(value: str | None, default: float) -> float:
    found = _LENGTH.match(value) if value else None
    return float(found[1]) if found else default


def _legible(size: str, inherited: bool) -> bool:
    found = _LENGTH.match(size)
    if not found:
        return inherited if size in ("", "inherit", "larger", "smaller") else True
    amount, unit = float(found[1]), found[2]
    if amount < 0:  # not a size, so it is ignored
        return inherited
    if unit in _RELATIVE_UNITS:
        return inherited and amount > (15 if unit == "%" else 0.15)
    return amount > (2 if unit in ("px", "pt", "") else 0.05)


def _colour(value: str) -> Colour | None:
    if found := re.fullmatch(r"#?((?:[0-9a-f]{2}){3,4}|[0-9a-f]{3,4})", _NAMED.get(value, value)):
        digits = found[1] if len(found[1]) > 4 else "".join(2 * digit for digit in found[1])
        red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
    elif value.startswith("rgb") and len(parts := re.findall(r"(\d*\.?\d+)(%?)", value[:60])) >= 3:
        red, green, blue, alpha, *_ = (
            round(float(number) * (2.55 if percent else 255 if place == 3 else 1))
            for place, (number, percent) in enumerate([*parts, ("1", "")])
        )
    else:
        return None
    return (red, green, blue) if alpha >= 255 else _CLEAR if alpha < 13 else None
