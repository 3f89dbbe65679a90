"""How text looks under an element's styles, and so whether it can be seen."""

from functools import lru_cache
from typing import NamedTuple

from spamscore.mail.direction import LEFT_TO_RIGHT, RIGHT_TO_LEFT
from spamscore.mail.html.boxes import Box
from spamscore.mail.html.colours import colour_of
from spamscore.mail.html.declarations import (
    FONT_SIZES,
    INHERITED,
    UNKNOWN,
    Declarations,
    Properties,
    cascaded,
    is_colour,
)
from spamscore.mail.html.lengths import USUAL_FONT, Basis, number, pixels
from spamscore.mail.html.paint import BLACK, CLEAR, WHITE, Colour, painted_over
from spamscore.mail.html.syntax import functions_in, items_in

_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")
_UNDRAWN_DISPLAYS = ("none", "table-column", "table-column-group")

# Each lies where nobody could read the text, so that a faint or small design still counts as seen.
_SAME_COLOUR_GAP = 12  # of 255, in the channel that differs most
_LEAST_OPACITY = 0.05
_ILLEGIBLE_PIXELS = 2.7  # just over 2 points
_ILLEGIBLE_BLUR = 20  # pixels


class Look(NamedTuple):
    """What text inherits. A colour is None when it is unknown."""

    is_visible: bool = True
    font: float = USUAL_FONT
    root_font: float = USUAL_FONT
    scale: float = 1.0
    opacity: float = 1.0
    colour: Colour | None = BLACK
    fill: str = "currentcolor"  # of the letters, which may differ from the colour
    outline: str = "transparent"  # the colour of their shadow or stroke
    background: Colour | None = WHITE
    has_flat_lines: bool = False  # of no height
    is_clipped_to_lines: bool = False  # by a box that is only as high as they are
    is_right_to_left: bool = False
    is_overridden: bool = False  # in its direction
    holds_items: bool = False  # of a flex box or a grid, which are boxes whatever their tags


class Styled(NamedTuple):
    look: Look  # inside the element
    is_seen: bool  # its own text; an inner element may yet restore what this hides
    is_block: bool | None  # None when the style does not say
    override: str  # the character that forces its direction, if one does


@lru_cache(maxsize=4096)
def restyled(look: Look, layers: tuple[Declarations, ...], usual_display: str) -> Styled | None:
    """An element with these styles, where the text around has this look. None if it is removed."""
    properties = {name: value for name, value in cascaded(layers).items() if value not in INHERITED}
    display = properties.get("display")
    if display in _UNDRAWN_DISPLAYS:
        return None
    font = _font(properties, look)
    basis = Basis(font=font, root_font=look.root_font)
    box = Box(properties, basis, display="block" if look.holds_items else display or usual_display)
    opacity, scale = look.opacity * _opacity(properties), look.scale * box.scale()
    if opacity < _LEAST_OPACITY or not scale or box.is_out_of_sight():
        return None
    visibility = properties.get("visibility")
    colour = _colour(properties.get("color", "currentcolor"), current=look.colour)
    direction = properties.get("direction")
    is_right_to_left = direction == "rtl" if direction else look.is_right_to_left
    overrides = properties.get("unicode-bidi", "").endswith("-override")
    line = properties.get("line-height")
    has_flat_lines = pixels(line, basis) == 0 if line else look.has_flat_lines
    fits_lines = box.clips and has_flat_lines and "height" not in properties
    inner = Look(
        is_visible=visibility not in ("hidden", "collapse") if visibility else look.is_visible,
        font=font,
        root_font=look.root_font,
        scale=scale,
        opacity=opacity,
        colour=colour,
        fill=properties.get("text-fill-color", look.fill),
        outline=_outline(properties, look),
        background=_background(properties, look, current=colour),
        has_flat_lines=has_flat_lines,
        is_clipped_to_lines=has_flat_lines and (fits_lines or look.is_clipped_to_lines),
        is_right_to_left=is_right_to_left,
        is_overridden=overrides or look.is_overridden,
        holds_items=bool(display and display.endswith(("flex", "grid"))),
    )
    return Styled(
        look=inner,
        is_seen=_can_be_seen(inner),
        is_block=False if display == "inline" else True if display in _BLOCK_DISPLAYS else None,
        override=(RIGHT_TO_LEFT if is_right_to_left else LEFT_TO_RIGHT) if overrides else "",
    )


def _font(properties: Properties, look: Look) -> float:
    if not (size := properties.get("font-size")):
        return look.font
    basis = Basis(font=look.font, root_font=look.root_font, whole=look.font)
    found = pixels(FONT_SIZES.get(size, size), basis)
    return look.font if found is None else max(found, 0)


def _opacity(properties: Properties) -> float:
    amounts = [number(properties["opacity"])] if "opacity" in properties else []
    for name, argument in functions_in(properties["filter"]) if "filter" in properties else ():
        if name == "opacity":
            amounts.append(number(argument.strip()))
        elif name == "blur" and (pixels(argument.strip(), Basis()) or 0) >= _ILLEGIBLE_BLUR:
            return 0
    opacity = 1.0
    for amount in amounts:
        opacity *= 1 if amount is None else max(0, min(amount, 1))
    return opacity


def _colour(value: str, *, current: Colour | None) -> Colour | None:
    if value == "currentcolor":
        return current
    return BLACK if value == "initial" else colour_of(f"#{value}") or colour_of(value)


def _outline(properties: Properties, look: Look) -> str:
    if "text" in properties.get("background-clip", ""):
        return UNKNOWN  # the background shows through the letters
    value = properties.get("text-shadow") or properties.get("text-stroke")
    if not value:
        return look.outline
    if value == "none":
        return "transparent"
    return value if value == UNKNOWN else next(iter(_colours_in(value)), "currentcolor")


def _colours_in(value: str) -> list[str]:
    return list(filter(is_colour, items_in(value, r"\s,")))


def _background(properties: Properties, look: Look, *, current: Colour | None) -> Colour | None:
    background = look.background
    if (value := properties.get("background-color", "initial")) != "initial":
        background = painted_over(_colour(value, current=current), background)
    image = properties.get("background-image", "none")
    if image in ("none", "initial"):
        return background
    name, _, stops = image.partition("(")
    if not name.endswith("gradient"):
        return None
    colours = {_colour(stop, current=current) for stop in _colours_in(stops.removesuffix(")"))}
    return painted_over(colours.pop(), background) if len(colours) == 1 else None


def _can_be_seen(look: Look) -> bool:
    if (
        not look.is_visible
        or look.is_clipped_to_lines
        or look.font * look.scale < _ILLEGIBLE_PIXELS
    ):
        return False
    for value in (look.fill, look.outline):
        ink = _colour(value, current=look.colour)
        if ink != CLEAR and _stands_out(ink, look):
            return True
    return False


def _stands_out(ink: Colour | None, look: Look) -> bool:
    if ink is None:
        return True
    strength = ink.alpha * look.opacity
    if look.background is None:
        return strength >= _LEAST_OPACITY
    channels = zip(ink[:3], look.background[:3], strict=True)
    return strength * max(abs(front - back) for front, back in channels) > _SAME_COLOUR_GAP
