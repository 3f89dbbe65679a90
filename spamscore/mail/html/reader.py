"""An HTML part into the text, links and images that its reader sees."""

from __future__ import annotations

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from spamscore.mail.html.css import BLACK, WHITE, Look, can_be_seen, restyled
from spamscore.mail.html.defuse import RENAMED
from spamscore.mail.html.sheet import Scopes, Sheet, is_for_reader
from spamscore.mail.message import Message
from spamscore.mail.parts import label_in

_BLOCKS = frozenset(
    {
        *("address", "article", "aside", "blockquote", "br", "button", "caption", "center", "dd"),
        *("details", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer"),
        *("form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend", "li", "main"),
        *("marquee", "menu", "nav", "ol", "option", "p", "pre", "section", "select", "summary"),
        *("table", "tbody", "td", "textarea", "tfoot", "th", "thead", "tr", "ul", "xmp"),
    }
)
_NEVER_SHOWN = frozenset(
    {"head", "script", "style", "title", "template", "iframe", "noembed", "noframes", "datalist"}
)
_HEAD_BYTES = 2048
_STYLE_CHARACTERS = 4000


def declared_label(data: bytes) -> str:
    """The charset that a page names in a <meta> tag, or the empty string."""
    for meta in LexborHTMLParser(data[:_HEAD_BYTES].decode("latin-1")).tags("meta"):
        given = meta.attributes
        label = (given.get("charset") or "").strip().lower() or label_in(given.get("content") or "")
        if label and not label.startswith("utf-16"):  # or the tag could not have been read
            return label
    return ""


def read_html(source: str, message: Message) -> int:
    """Add what is seen to `message` and return the number of nodes visited."""
    # With events, each <option> of a list costs a pass over all the others.
    tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    if tree.root is None:
        return 0
    styles = [s for s in tree.tags("style") if is_for_reader(s.attributes.get("media") or "")]
    sheet = Sheet("".join([style.text() for style in styles]))
    message.links += [(base.attributes.get("href") or "", "") for base in tree.tags("base")]
    # A rule that we cannot match might paint the page, and then white text is not hidden.
    paper = None if sheet.paints_unknown else WHITE
    return _walk(tree.root, (True, True, BLACK, paper), sheet, message)


def _walk(root: LexborNode, look: Look, sheet: Sheet, message: Message) -> int:
    """Read the tree in document order, without recursion, and return the nodes visited."""
    pieces: list[str] = []
    # For each open element: its next sibling, how things are outside it, and how to close it.
    above: list[tuple[LexborNode | None, Look, bool, Scopes, bool, str | None, int]] = []
    node: LexborNode | None = root
    scopes: Scopes = ()
    seen = True
    visited = 0
    while node is not None or above:
        if node is None:
            node, look, seen, scopes, is_block, target, start = above.pop()
            if target is not None:
                message.links.append((target, "".join(pieces[start : start + 20])[:200]))
            if is_block:
                pieces.append("\n")
            continue
        visited += 1
        tag = node.tag or "-"
        if tag[0] == "-":
            if tag == "-text":
                text = node.text_content or ""
                if seen:
                    pieces.append(text)
                elif text.strip():
                    message.hidden.add("text")
            node = node.next
            continue
        if tag in _NEVER_SHOWN:
            node = node.next
            continue
        tag = tag.removeprefix(RENAMED)
        attributes = node.attributes
        ruled, inner_scopes = "", scopes
        if sheet.rules:
            classes, name = attributes.get("class") or "", attributes.get("id") or ""
            ruled, inner_scopes = sheet.match(scopes, tag, classes, name)
        style = _style(tag, attributes, ruled) if attributes else ruled
        inner, styled_as_block = (
            restyled(look, style[-_STYLE_CHARACTERS:]) if style else (look, None)
        )
        if inner is None:
            if node.first_child is not None:
                message.hidden.add("text")
            node = node.next
            continue
        target = None
        if tag in ("a", "area", "form"):
            target = attributes.get("href") or attributes.get("action")
        elif tag == "img" and (address := attributes.get("src")):
            message.images.append(address)
        if is_block := tag in _BLOCKS if styled_as_block is None else styled_as_block:
            pieces.append("\n")
        above.append((node.next, look, seen, scopes, is_block, target, len(pieces)))
        if inner is not look:
            seen = can_be_seen(inner)
        node, look, scopes = node.first_child, inner, inner_scopes
    message.texts.append("".join(pieces))
    return visited


def _style(tag: str, attributes: dict[str, str | None], ruled: str) -> str:
    """All the declarations on an element, weakest first. `ruled` has those from style sheets."""
    style = ""
    if "hidden" in attributes:
        style = "display:none"
    if "bgcolor" in attributes:
        style += f";background-color:{attributes['bgcolor']}"
    if "background" in attributes:
        style += ";background-image:url"
    if tag == "font":
        if "color" in attributes:
            style += f";color:{attributes['color']}"
        if "size" in attributes:
            style += ";font-size:medium"
    elif tag == "a":
        style += ";color:blue"
    elif tag == "body" and "text" in attributes:
        style += f";color:{attributes['text']}"
    return (
        f"{style};{ruled};{attributes.get('style') or ''}"
        if "style" in attributes or style
        else ruled
    )
