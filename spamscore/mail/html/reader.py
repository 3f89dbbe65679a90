"""An HTML part into the text, links and images that its reader sees."""

from __future__ import annotations

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from spamscore.mail.html.css import BLACK, WHITE, Look, restyled
from spamscore.mail.html.defuse import RENAMED
from spamscore.mail.html.sheet import Scopes, Sheet, is_for_reader
from spamscore.mail.message import Link, Message
from spamscore.mail.parts import charset_in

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
_LINKS = frozenset({"a", "area", "form"})
_HEAD_BYTES = 2048  # searched for a charset: twice what browsers search
_STYLE_CHARACTERS = 4000  # of an element, the strongest; this bounds what the cache of styles holds
# Of a link's text, enough to tell whether it is an address. Nested links would copy without end.
_SHOWN_PIECES = 20
_SHOWN_CHARACTERS = 200


class _OpenElement:
    """An element whose children are being read. It has no `__init__`, which would slow the walk."""

    __slots__ = ("first_piece", "is_block", "is_seen", "look", "next_sibling", "scopes", "target")

    # What its children inherit.
    look: Look
    is_seen: bool
    scopes: Scopes
    # What is needed when it closes.
    next_sibling: LexborNode | None
    is_block: bool
    target: str | None  # if it is a link
    first_piece: int  # of the text inside it


def declared_charset(data: bytes) -> str:
    """The charset that a page names in a <meta> tag, or the empty string."""
    for meta in LexborHTMLParser(data[:_HEAD_BYTES].decode("latin-1")).tags("meta"):
        given = meta.attributes
        charset = (given.get("charset") or "").strip().lower()
        charset = charset or charset_in(given.get("content") or "")
        if charset and not charset.startswith("utf-16"):  # or the tag could not have been read
            return charset
    return ""


def read_html(source: str, message: Message) -> int:
    """Add what is seen to `message` and return the number of nodes visited."""
    # With events, each <option> of a list costs a pass over all the others.
    tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    if tree.root is None:
        message.texts.append("")
        return 0
    sheets = [
        style.text()
        for style in tree.tags("style")
        if is_for_reader(style.attributes.get("media") or "")
    ]
    for base in tree.tags("base"):
        message.links.append(Link(target=base.attributes.get("href") or "", shown=""))
    return _walk(tree.root, Sheet("".join(sheets)), message)


def _page(sheet: Sheet) -> _OpenElement:
    """What lies around the root."""
    # A rule that we cannot match might paint the page, and then white text is not hidden.
    background = None if sheet.paints_unknown else WHITE
    page = _OpenElement()
    page.look = Look(is_visible=True, is_large_enough=True, colour=BLACK, background=background)
    page.is_seen = True
    page.scopes = ()
    return page


def _walk(root: LexborNode, sheet: Sheet, message: Message) -> int:
    """Read the tree in document order, without recursion, and return the nodes visited."""
    pieces: list[str] = []
    parent = _page(sheet)
    ancestors: list[_OpenElement] = []  # of the parent
    node: LexborNode | None = root
    visited = 0
    while node is not None or ancestors:
        if node is None:  # the parent closes
            if parent.target is not None:
                shown = "".join(pieces[parent.first_piece : parent.first_piece + _SHOWN_PIECES])
                message.links.append(Link(target=parent.target, shown=shown[:_SHOWN_CHARACTERS]))
            if parent.is_block:
                pieces.append("\n")
            node, parent = parent.next_sibling, ancestors.pop()
            continue
        visited += 1
        if node.is_text_node:
            if parent.is_seen:
                pieces.append(node.text_content or "")
            elif (node.text_content or "").strip():
                message.hidden.add("text")
        elif node.is_element_node and (tag := node.tag or "") not in _NEVER_SHOWN:
            if element := _opened(node, tag.removeprefix(RENAMED), parent, sheet, message):
                if element.is_block:
                    pieces.append("\n")
                element.first_piece = len(pieces)
                ancestors.append(parent)
                node, parent = node.first_child, element
                continue
            if node.first_child is not None:
                message.hidden.add("text")
        node = node.next
    message.texts.append("".join(pieces))
    return visited


def _opened(
    node: LexborNode, tag: str, parent: _OpenElement, sheet: Sheet, message: Message
) -> _OpenElement | None:
    """The element under its styles, or None if they remove it. An image is added to `message`."""
    attributes = node.attributes
    style, scopes = "", parent.scopes
    if sheet.rules:
        style, scopes = sheet.match(scopes, tag, attributes)
    if attributes:
        style = _style(tag, attributes, style)
    element = _OpenElement()
    if style:
        styled = restyled(parent.look, style[-_STYLE_CHARACTERS:])
        if styled is None:
            return None
        element.look, element.is_seen, is_block = styled
        element.is_block = tag in _BLOCKS if is_block is None else is_block
    else:
        element.look, element.is_seen = parent.look, parent.is_seen
        element.is_block = tag in _BLOCKS
    element.scopes = scopes
    element.next_sibling = node.next
    element.target = None
    if tag in _LINKS:
        element.target = attributes.get("href") or attributes.get("action")
    elif tag == "img" and (address := attributes.get("src")):
        message.images.append(address)
    return element


def _style(tag: str, attributes: dict[str, str | None], from_sheets: str) -> str:
    """All the declarations on an element, weakest first."""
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
    if style or "style" in attributes:
        return f"{style};{from_sheets};{attributes.get('style') or ''}"
    return from_sheets
