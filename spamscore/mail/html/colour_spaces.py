"""The rarer spellings of a colour, read by tinycss2 and brought into sRGB."""

from __future__ import annotations

import re

from tinycss2.color4 import Color, parse_color

from spamscore.mail.html.lengths import number
from spamscore.mail.html.paint import Colour
from spamscore.mail.html.syntax import items_in

_MOST_BRACKETS = 12  # functions within functions are read by recursion
_MATH = r"(?:calc|min|max|clamp)\((?:[^()]|\([^()]*+\))*+\)"
# From XYZ under each white point to linear sRGB, as in CSS Color 4.
_FROM_XYZ = {
    "xyz-d65": ((3.2410, -1.5374, -0.4986), (-0.9692, 1.8760, 0.0416), (0.0556, -0.2040, 1.0570)),
    "xyz-d50": ((3.1341, -1.6174, -0.4907), (-0.9788, 1.9163, 0.0334), (0.0720, -0.2290, 1.4054)),
}
_XYZ_OF = {
    **dict.fromkeys(("lab", "lch", "xyz-d50"), "xyz-d50"),
    **dict.fromkeys(("oklab", "oklch", "xyz", "xyz-d65"), "xyz-d65"),
}


def rarer_colour(value: str) -> Colour | None:
    if value.count("(") > _MOST_BRACKETS:
        return None
    name, _, rest = value.partition("(")
    arguments = rest.removesuffix(")")
    if name == "light-dark":
        return rarer_colour(next(iter(items_in(arguments, ",")), ""))
    if name == "color-mix":
        return _mixed(items_in(arguments, ",")[1:])
    if unchanged := re.fullmatch(r"from (.*) (?:r g b|h s l|h w b|l a b|l c h)", arguments):
        return rarer_colour(unchanged[1])
    value = re.sub(_MATH, _written_out, value)
    if name in ("hsl", "hsla", "hwb") and "," not in value:  # the library insists on "%"
        value = re.sub(r"(\(\s*+\S++\s++)([\d.]++)%?\s++([\d.]++)%?", r"\1\2% \3%", value)
    elif name in ("rgb", "rgba") and "," not in value:  # and on one unit for all channels
        channels, slash, alpha = value.partition("/")
        channels = re.sub(r"[\d.]++%?", _out_of_255, channels)
        value = channels + slash + alpha
    try:
        found = parse_color(value)
        return _in_srgb(found) if isinstance(found, Color) else None
    except (ValueError, ArithmeticError, AttributeError, NotImplementedError):
        return None  # the library raises on some malformed and extreme values


def _written_out(math: re.Match[str]) -> str:
    result = number(math[0])
    if result is None:
        return math[0]
    return f"{100 * result:f}%" if "%" in math[0] else f"{result:f}"


def _out_of_255(channel: re.Match[str]) -> str:
    return f"{255 * (number(channel[0]) or 0):f}" if "%" in channel[0] else channel[0]


def _in_srgb(found: Color) -> Colour:
    if found.space in ("hsl", "hwb"):
        found = found.to("srgb")
    channels = [channel or 0 for channel in found.coordinates]
    if xyz := _XYZ_OF.get(found.space):
        x, y, z = found.to(xyz).coordinates
        channels = [of_x * x + of_y * y + of_z * z for of_x, of_y, of_z in _FROM_XYZ[xyz]]
    # The wide RGB spaces are taken for sRGB, with which they share white, black and nearly grey.
    channels = [max(0, min(channel, 1)) for channel in channels]
    if xyz or found.space == "srgb-linear":
        channels = list(map(_with_gamma, channels))
    red, green, blue = (255 * channel for channel in channels)
    return Colour(red, green, blue, found.alpha)


def _with_gamma(linear: float) -> float:
    return 12.92 * linear if linear <= 0.0031308 else float(1.055 * linear ** (1 / 2.4) - 0.055)


def _mixed(parts: list[str]) -> Colour | None:
    """In sRGB, whatever space is named: a mix that hides text has next to none of one colour."""
    colours: list[Colour] = []
    shares: list[float | None] = []
    for part in parts[:2]:
        items = sorted(items_in(part), key=lambda item: item.endswith("%"))
        if colour := rarer_colour(items[0]):
            colours.append(colour)
            shares.append(number(items[-1]))
    match shares:
        case [None, None]:
            first = second = 0.5
        case [float(first), None]:
            second = 1 - first
        case [None, float(second)]:
            first = 1 - second
        case [float(first), float(second)]:
            pass
        case _:
            return None
    one, other = colours
    weight, other_weight = max(first, 0) * one.alpha, max(second, 0) * other.alpha
    total = weight + other_weight
    pairs = zip(one[:3], other[:3], strict=True)
    red, green, blue = ((a * weight + b * other_weight) / (total or 1) for a, b in pairs)
    return Colour(red, green, blue, total / max(first + second, 1))
