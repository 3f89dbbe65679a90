"""What a browser makes of each element before any style sheet: its box, and its attributes."""

from __future__ import annotations

from spamscore.mail.html.colours import attribute_colour

Attributes = dict[str, str | None]

# These split words.
BLOCKS = frozenset(
    {
        *("address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd"),
        *("details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure"),
        *("footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend", "li"),
        *("main", "marquee", "menu", "nav", "ol", "option", "p", "pre", "section", "select"),
        *("summary", "table", "tbody", "td", "textarea", "tfoot", "th", "thead", "tr", "ul", "xmp"),
    }
)
DISPLAYS = {
    **dict.fromkeys((*BLOCKS, "html", "body", "img", "svg"), "block"),
    **dict.fromkeys(("table", "tbody", "td", "tfoot", "th", "thead", "tr"), "table"),
}
NOT_TEXT = frozenset(
    {"head", "script", "style", "title", "template", "iframe", "noembed", "noframes", "datalist"}
)
# Their content is for programs that lack the element, and no style brings it out.
FALLBACK_ONLY = frozenset({"video", "audio", "canvas", "progress", "meter"})
UNDRAWN_IN_SVG = frozenset({"desc", "metadata", "clippath", "mask", "filter"})
# A picture draws these only where it refers to them.
DRAWN_BY_REFERENCE = frozenset({"defs", "symbol", "marker", "pattern"})

_CONTROL = "font-size:13px;color:#000;background-color:#efefef"
USUAL_STYLES = {
    "a": "color:blue",
    "bdo": "unicode-bidi:bidi-override",
    "mark": "color:#000;background-color:#ff0",
    "rp": "display:none",
    "dialog": "display:none",
    **dict.fromkeys(("button", "select", "textarea"), _CONTROL),
    # Any shape may lie behind a picture's text, which takes its colour from `fill`.
    "svg": "color:#000;background-image:url()",
}
STYLING_ATTRIBUTES = frozenset(
    {"hidden", "popover", "open", "bgcolor", "background", "color", "size", "text", "dir"}
)
_SVG_STYLES = ("display", "visibility", "opacity", "font-size", "direction", "unicode-bidi")
_VIEW_BOX_ZOOM = 1_000  # a view box may enlarge any text, so only a size of nothing hides it


def usual_style(tag: str, attributes: Attributes) -> str:
    """The declarations that any rule outweighs."""
    style = "" if tag == "dialog" and "open" in attributes else USUAL_STYLES.get(tag, "")
    if "hidden" in attributes or "popover" in attributes:
        style += ";display:none"
    if "bgcolor" in attributes:
        style += f";background-color:{attribute_colour(attributes['bgcolor'])}"
    if "background" in attributes:
        style += ";background-image:url()"
    if (direction := (attributes.get("dir") or "").lower()) in ("ltr", "rtl"):
        style += f";direction:{direction}"
    if tag == "font":
        if "color" in attributes:
            style += f";color:{attribute_colour(attributes['color'])}"
        if "size" in attributes:
            style += ";font-size:medium"
    elif tag == "body" and "text" in attributes:
        style += f";color:{attribute_colour(attributes['text'])}"
    return style


def svg_style(tag: str, attributes: Attributes) -> str:
    """The same inside a picture, where attributes have the names of properties."""
    style = USUAL_STYLES["svg"] if tag == "svg" else ""
    style += "".join(f";{name}:{attributes[name]}" for name in _SVG_STYLES if name in attributes)
    if tag == "svg" and "viewBox" in attributes:
        style += f";zoom:{_VIEW_BOX_ZOOM}"
    if "fill" in attributes:
        is_empty = attributes["fill"] in ("none", "transparent") and "stroke" not in attributes
        style += ";color:transparent" if is_empty else ";color:#000"
    if tag == "text" or (tag == "tspan" and "x" in attributes):
        style = f"display:block;{style}"
    return style
