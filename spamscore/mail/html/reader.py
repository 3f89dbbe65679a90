"""An HTML part into the text, links and images that its reader sees."""

from __future__ import annotations

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from spamscore.mail.direction import END_OVERRIDE
from spamscore.mail.html import elements
from spamscore.mail.html.allowance import Allowance
from spamscore.mail.html.declarations import Declarations, declarations_in
from spamscore.mail.html.defuse import RENAMED
from spamscore.mail.html.elements import Attributes
from spamscore.mail.html.forwarding import forwarded_to
from spamscore.mail.html.look import Look, restyled
from spamscore.mail.html.variables import Resolver, Scope
from spamscore.mail.message import Link, Message
from spamscore.mail.parameters import charset_in

_LINKS = frozenset({"a", "area", "form"})
_HEAD_BYTES = 2048  # searched for a charset: twice what browsers search
# Of a link's text, enough to tell whether it is an address. Nested links would copy without end.
_SHOWN_PIECES = 20
_SHOWN_CHARACTERS = 200


class _OpenElement:
    """An element whose children are being read. It has no `__init__`, which would slow the walk."""

    __slots__ = (
        *("first_piece", "is_block", "is_seen", "is_svg", "look", "next_sibling", "override"),
        *("scope", "target"),
    )

    # What its children inherit.
    look: Look
    is_seen: bool
    is_svg: bool
    scope: Scope
    # What is needed when it closes.
    next_sibling: LexborNode | None
    is_block: bool
    override: str  # of its text's direction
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


def read_html(source: str, message: Message, *, is_attached: bool) -> int:
    """Add one text and its links to `message`, and return the number of nodes visited."""
    # With events, each <option> of a list costs a pass over all the others.
    tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    targets = [base.attributes.get("href") or "" for base in tree.tags("base")]
    targets += forwarded_to(tree, is_attached=is_attached)
    message.links += [Link(target=target, shown="") for target in targets]
    return _PageReader(tree, source, message).read()


class _PageReader:
    def __init__(self, tree: LexborHTMLParser, source: str, message: Message) -> None:
        self._root = tree.root
        self._message = message
        self._rules: dict[int, list[Declarations]] = {}
        self._look = Look()
        tags, characters = source.count("<"), len(source)
        if sheets := tree.tags("style"):
            # Imported here because many pages have no style sheet.
            from spamscore.mail.html.matching import Matcher
            from spamscore.mail.html.sheet import rules_by_element

            allowance = Allowance(tags=tags, characters=characters)
            self._rules = rules_by_element(sheets, Matcher(tree, allowance, characters=characters))
            if allowance.was_exceeded:
                message.hidden.add("intricate-styles")
                # A rule that was passed over might paint the page, and white text would show.
                self._look = Look(background=None)
        self._resolver = Resolver(Allowance(tags=tags, characters=characters))
        self._undrawn_in_svg = elements.UNDRAWN_IN_SVG
        if "url(#" not in source and not tree.tags("use"):
            self._undrawn_in_svg |= elements.DRAWN_BY_REFERENCE
        self._fold_details(tree)

    def _fold_details(self, tree: LexborHTMLParser) -> None:
        """Until it is opened, a <details> shows only its summary."""
        for details in tree.tags("details"):
            if "open" not in details.attributes:
                children = list(details.iter(include_text=True))
                summary = next((child for child in children if child.tag == "summary"), None)
                for child in children:
                    if child is not summary:
                        if not child.is_empty_text_node:
                            self._message.hidden.add("text")
                        child.decompose(recursive=False)

    def _page(self) -> _OpenElement:
        """What lies around the root."""
        page = _OpenElement()
        page.look, page.is_seen, page.is_svg = self._look, True, False
        page.scope = Scope((), outer=None)
        return page

    def read(self) -> int:
        """Read the tree in document order, without recursion, and return the nodes visited."""
        message = self._message
        pieces: list[str] = []
        parent = self._page()
        ancestors: list[_OpenElement] = []  # of the parent
        node = self._root
        visited = 0
        while node is not None or ancestors:
            if node is None:  # the parent closes
                if parent.target is not None:
                    shown = "".join(pieces[parent.first_piece : parent.first_piece + _SHOWN_PIECES])
                    link = Link(target=parent.target, shown=shown[:_SHOWN_CHARACTERS])
                    message.links.append(link)
                if parent.override:
                    pieces.append(END_OVERRIDE)
                if parent.is_block:
                    pieces.append("\n")
                node, parent = parent.next_sibling, ancestors.pop()
                continue
            visited += 1
            if node.is_text_node:
                text = node.text_content or ""
                if parent.is_seen:
                    # A line end in the source is only a space, and must not end an override.
                    pieces.append(text.replace("\n", " ") if parent.look.is_overridden else text)
                elif text.strip():
                    message.hidden.add("text")
            elif node.is_element_node and (tag := node.tag or "") not in elements.NOT_TEXT:
                if element := self._opened(node, tag.removeprefix(RENAMED), parent):
                    if element.is_block:
                        pieces.append("\n")
                    element.first_piece = len(pieces)
                    if element.override:
                        pieces.append(element.override)
                    ancestors.append(parent)
                    node, parent = node.first_child, element
                    continue
                if node.first_child is not None and not parent.is_svg:
                    message.hidden.add("text")
            node = node.next
        message.texts.append("".join(pieces))
        return visited

    def _opened(self, node: LexborNode, tag: str, parent: _OpenElement) -> _OpenElement | None:
        """The element under its styles, or None if it is not drawn. An image is noted."""
        if tag in elements.FALLBACK_ONLY:
            return None
        attributes = node.attributes
        element = _OpenElement()
        element.is_svg = tag == "svg"
        if parent.is_svg or element.is_svg:
            if tag.lower() in self._undrawn_in_svg:
                return None
            element.is_svg = tag.lower() != "foreignobject"
            usual = elements.svg_style(tag, attributes)
        elif elements.STYLING_ATTRIBUTES.isdisjoint(attributes):
            usual = elements.USUAL_STYLES.get(tag, "")
        else:
            usual = elements.usual_style(tag, attributes)
        layers = [declarations_in(usual)] if usual else []  # weakest first
        if self._rules:
            layers += self._rules.get(node.mem_id, ())
        if inline := attributes.get("style"):
            layers.append(declarations_in(inline))
        element.scope = parent.scope
        element.is_block = tag in elements.BLOCKS
        if not layers:
            element.look, element.is_seen, element.override = parent.look, parent.is_seen, ""
        elif not self._apply(tuple(layers), element, tag, parent.look):
            return None
        element.next_sibling = node.next
        element.target = None
        if tag in _LINKS:
            element.target = _address(attributes) or attributes.get("action")
        elif tag in ("img", "image") and (address := attributes.get("src") or _address(attributes)):
            self._message.images.append(address)
        return element

    def _apply(
        self, layers: tuple[Declarations, ...], element: _OpenElement, tag: str, around: Look
    ) -> bool:
        """Give the element its look. False if its styles remove it."""
        for layer in layers:
            if not layer.is_plain:
                element.scope = self._resolver.scope_within(element.scope, layers)
                layers = (self._resolver.resolved(layers, element.scope, around),)
                break
        styled = restyled(around, layers, elements.DISPLAYS.get(tag, "inline"))
        if styled is None:
            return False
        element.look, element.is_seen, is_block, element.override = styled
        if is_block is not None:
            element.is_block = is_block
        if tag == "html":
            element.look = element.look._replace(root_font=element.look.font)
        return True


def _address(attributes: Attributes) -> str | None:
    return attributes.get("href") or attributes.get("xlink:href")
