"""Text and Markdown in the markup of manual pages, which groff_man(7) describes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from markdown_it.tree import SyntaxTreeNode

# Left alone, these may be typeset as dashes and curly quotes, which cannot be pasted into a shell.
_LITERAL = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", '"': r"\(dq"}


def escaped(text: str) -> str:
    text = "".join(_LITERAL.get(c, c if c.isascii() else rf"\[u{ord(c):04X}]") for c in text)
    return re.sub(r"(?m)^\.", r"\\&.", text)  # or the line would be taken for a request


def bold(text: str) -> str:
    return rf"\fB{escaped(text)}\fR"


def prose(text: str) -> str:
    """A paragraph of help, in which `backticks` mark what is typed."""
    pieces = " ".join(text.split()).split("`")
    return "".join(bold(each) if place % 2 else escaped(each) for place, each in enumerate(pieces))


def item(term: str, meaning: str) -> str:
    return f".TP\n{term}\n{meaning}"


def blocks(nodes: list[SyntaxTreeNode]) -> Iterator[str]:
    for node in nodes:
        match node.type:
            case "paragraph":
                yield f".PP\n{_inline(node)}"
            case "fence":
                yield f".PP\n.RS 4\n.EX\n{escaped(node.content)}.EE\n.RE"
            case "table":
                _heading, body = node.children
                for term, meaning in (row.children for row in body.children):
                    yield item(_inline(term), _inline(meaning))
            case other:
                raise ValueError(f"the manual page has no form for Markdown's {other}")


def _inline(node: SyntaxTreeNode) -> str:
    inner = "".join(map(_inline, node.children))
    match node.type:
        case "text":
            return escaped(node.content)
        case "code_inline":
            return bold(node.content)
        case "softbreak":
            return " "
        case "em" | "strong":
            return rf"\fI{inner}\fR"
        case "link":
            page = str(node.attrs["href"]).partition("#")[0]
            return f"{inner} (docs/{escaped(page)})" if page else inner
    return inner
