"""A list of CSS declarations into the properties that decide whether text can be seen."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from spamscore.mail.html.colours import colour_of
from spamscore.mail.html.lengths import Basis, number, pixels
from spamscore.mail.html.syntax import by_side, items_in, plain

Properties = dict[str, str]

UNKNOWN = "?"  # a value that would take too much work to find. It hides nothing.
LONGEST_VALUE = 1_000
INHERITED = ("inherit", "unset", "revert", "revert-layer")
FONT_SIZES = {
    **{"xx-small": "9px", "x-small": "10px", "small": "13px", "medium": "16px", "large": "18px"},
    **{"x-large": "24px", "xx-large": "32px", "xxx-large": "48px", "initial": "16px"},
    **{"smaller": "83%", "larger": "120%", UNKNOWN: "16px"},
}

_GLOBAL = (*INHERITED, "initial", UNKNOWN)
_SIDES = ("top", "right", "bottom", "left")
_LONGHANDS = {
    "font": ("font-size", "line-height"),
    "background": ("background-color", "background-image"),
    "overflow": ("overflow-x", "overflow-y"),
    "inset": _SIDES,
    "margin": tuple(f"margin-{side}" for side in _SIDES),
    "padding": tuple(f"padding-{side}" for side in _SIDES),
    "all": ("display", "visibility", "opacity", "font-size", "color", "background-color"),
}
_PROPERTIES = frozenset(
    {
        *_LONGHANDS,
        *(longhand for longhands in _LONGHANDS.values() for longhand in longhands),
        *("width", "height", "max-width", "max-height", "min-width", "min-height", "contain"),
        *("position", "float", "text-indent", "clip", "clip-path", "content-visibility"),
        *("transform", "scale", "translate", "rotate", "zoom", "filter", "backface-visibility"),
        *("text-shadow", "text-fill-color", "text-stroke", "background-clip"),
        *("direction", "unicode-bidi"),
    }
)
_OTHER_NAMES = {
    **{"inline-size": "width", "max-inline-size": "max-width"},
    **{"block-size": "height", "max-block-size": "max-height"},
    **{"margin-inline-start": "margin-left", "inset-inline-start": "left"},
    **{
        f"-webkit-{name}": name
        for name in (
            *("transform", "clip-path", "filter", "opacity"),
            *("text-fill-color", "text-stroke", "background-clip"),
        )
    },
}
_OVERFLOWS = ("visible", "hidden", "clip", "scroll", "auto")
_KEYWORDS = {
    "visibility": ("visible", "hidden", "collapse"),
    "position": ("static", "relative", "absolute", "fixed", "sticky"),
    "overflow-x": _OVERFLOWS,
    "overflow-y": _OVERFLOWS,
}
_DISPLAY = (
    r"none|contents|table-(?:cell|caption|(?:row|column)(?:-group)?|(?:head|foot)er-group)"
    r"|(?:(?:-webkit-)?(?:inline-)?(?:block|inline|flex|grid|table|box|flow(?:-root)?|list-item"
    r"|ruby) ?){1,3}"
)
_COLOUR_FUNCTIONS = ("rgb", "hsl", "hwb", "lab", "lch", "oklab", "oklch", "color", "light-dark")
_BACKGROUND_LAYOUT = r"none|top|right|bottom|left|center|cover|contain|auto|scroll|fixed|.*repeat.*"
_SIZE_IN_FONT = r"[\d.+]*\d(?:%|[a-z]+)|0|\w+\(.*"
_CACHED_CHARACTERS = 2_000  # this bounds what the cache holds
_CHEAP_CHARACTERS = 60  # a longer value is charged for, each time that it is used


class Declarations:
    """Compared by identity, which makes it a quick key for caches."""

    __slots__ = ("important", "is_plain", "normal", "variables")

    def __init__(self, normal: Properties) -> None:
        # A value with a variable in it is kept as "name:value", under each of its longhands.
        self.normal = normal
        self.important: Properties = {}
        self.variables: Properties = {}
        self.is_plain = True  # it has no variable and no long value


def cascaded(layers: Iterable[Declarations]) -> Properties:
    """The winning value of each property, given the weakest declarations first."""
    normal: Properties = {}
    important: Properties = {}
    for layer in layers:
        normal |= layer.normal
        important |= layer.important
    return normal | important


def declarations_in(css: str) -> Declarations:
    return _cached(css) if len(css) <= _CACHED_CHARACTERS else _parsed(css)


def is_costly(value: str) -> bool:
    return len(value) > _CHEAP_CHARACTERS or "var(" in value


def _parsed(css: str) -> Declarations:
    found = Declarations({})
    for declaration in plain(css).split(";"):
        name, _, value = declaration.partition(":")
        name = name.strip()
        name = _OTHER_NAMES.get(name, name)
        if name not in _PROPERTIES and not name.startswith("--"):
            continue
        value, mark, priority = " ".join(value.split()).partition("!")
        if mark and priority.strip() != "important":
            continue
        value = value.rstrip() if len(value) <= LONGEST_VALUE else UNKNOWN
        properties = found.important if mark else found.normal
        if name.startswith("--"):
            found.variables[f"{name}!" if mark else name] = value
        elif "var(" in value:
            properties |= dict.fromkeys(_LONGHANDS.get(name, (name,)), f"{name}:{value}")
        elif value:
            properties |= expanded(name, value)
    values = *found.normal.values(), *found.important.values()
    found.is_plain = not (found.variables or any(map(is_costly, values)))
    return found


_cached = lru_cache(maxsize=2048)(_parsed)


@lru_cache(maxsize=4096)
def expanded(name: str, value: str) -> Properties:
    """The longhands that a declaration sets. One that is not valid sets none, as in a browser."""
    if value in _GLOBAL:
        return dict.fromkeys(_LONGHANDS.get(name, (name,)), value)
    if name == "font":
        found = _font(value)
    elif name == "background":
        found = _background(value)
    elif name in _LONGHANDS:
        found = dict(zip(_LONGHANDS[name], by_side(items_in(value)), strict=False))
    else:
        found = {name: value}
    return found if name != "all" and all(map(_is_valid, found, found.values())) else {}


def _is_valid(name: str, value: str) -> bool:
    match name:
        case "display":
            return bool(re.fullmatch(_DISPLAY, value))
        case "opacity":
            return number(value) is not None
        case "font-size":
            size = pixels(FONT_SIZES.get(value, value), Basis())
            return size is not None and (size >= 0 or "(" in value)
        case "color" | "background-color" | "text-fill-color":
            return is_colour(value) or is_colour(f"#{value}")  # most mail may leave out the "#"
    return name not in _KEYWORDS or value in _KEYWORDS[name]


def is_colour(value: str) -> bool:
    if "(" in value:
        return value.startswith(_COLOUR_FUNCTIONS)
    if value in ("none", "normal", "auto"):  # common slips, not worth loading the names for
        return False
    return value == "currentcolor" or colour_of(value) is not None


def _font(value: str) -> Properties:
    items = items_in(value.replace("/", " / "))
    for place, item in enumerate(items[:-1]):  # the last names the family
        if item in FONT_SIZES or re.fullmatch(_SIZE_IN_FONT, item):
            height = items[place + 2 : place + 3] if items[place + 1] == "/" else []
            return {"font-size": item, "line-height": "".join(height) or "normal"}
    return {}


def _background(value: str) -> Properties:
    found = {"background-color": "transparent", "background-image": "none"}
    for item in items_in(value, r"\s,/"):
        if re.fullmatch(_BACKGROUND_LAYOUT, item.partition("(")[0]) and "(" not in item:
            continue
        if is_colour(item) or (item == value and is_colour(f"#{item}")):
            found["background-color"] = item
        elif "(" in item:
            is_first = found["background-image"] == "none"
            found["background-image"] = item if is_first else UNKNOWN
    return found
