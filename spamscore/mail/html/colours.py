"""A colour, however it is spelled."""

from __future__ import annotations

import re
from functools import lru_cache

from spamscore.mail.html.paint import Colour

# The names that most mail keeps to, so that it need not wait for the library, and those that
# mean the system's colours, which the library leaves out.
_NAMED = {
    **{"white": "#fff", "black": "#000", "red": "#f00", "blue": "#00f", "transparent": "#0000"},
    **dict.fromkeys(("canvas", "window", "field", "buttonhighlight", "highlighttext"), "#fff"),
    **dict.fromkeys(("canvastext", "windowtext", "fieldtext", "buttontext"), "#000"),
}
_HEX = re.compile(r"#((?:[0-9a-f]{2}){3,4}|[0-9a-f]{3,4})")
_RGB = r"rgba?\( *(\d{1,3}), *(\d{1,3}), *(\d{1,3}) *(?:, *([01]|0?\.\d+) *)?\)"


@lru_cache(maxsize=2048)
def colour_of(value: str) -> Colour | None:
    """None if it is no colour, or one that depends on more than its spelling."""
    value = _NAMED.get(value, value)
    if value.startswith("#"):
        if not (found := _HEX.fullmatch(value)):
            return None
        digits = found[1] if len(found[1]) > 4 else "".join(2 * digit for digit in found[1])
        red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
        return Colour(red, green, blue, alpha / 255)
    if found := re.fullmatch(_RGB, value):
        red, green, blue = (min(int(channel), 255) for channel in found.groups()[:3])
        return Colour(red, green, blue, float(found[4] or 1))
    if not value[:1].isalpha():
        return None
    from spamscore.mail.html.colour_spaces import rarer_colour

    return rarer_colour(value)


def attribute_colour(value: str | None) -> str:
    """An attribute such as `bgcolor` as CSS. Browsers make a colour of any text there."""
    value = (value or "").strip().lower()[:128]
    if value in ("", "transparent") or re.fullmatch("#(?:[0-9a-f]{3}){1,2}", value):
        return value
    if value.isalpha() and value.strip("abcdef") and colour_of(value):
        return value
    # The HTML standard's "rules for parsing a legacy colour value".
    digits = re.sub("[^0-9a-f]", "0", value.removeprefix("#")) or "0"
    size = -(-len(digits) // 3)
    digits = digits.ljust(3 * size, "0")
    channels = [digits[start : start + size][-8:] for start in (0, size, 2 * size)]
    while len(channels[0]) > 2 and all(channel[0] == "0" for channel in channels):
        channels = [channel[1:] for channel in channels]
    return "#" + "".join(channel[:2].zfill(2) for channel in channels)
