"""A style sheet into the rules that are in force for the reader."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from spamscore.mail.html.conditions import is_for_reader, is_supported
from spamscore.mail.html.syntax import (
    STRING,
    items_in,
    split_outside_brackets,
    without_comments,
)

LONGEST_SELECTOR = 500  # characters; the engine recurses, and real ones have under 200
_MOST_NESTED_SELECTORS = 8  # each level of nesting multiplies them
_OUTSIDE_LAYERS = 1_000_000  # stronger than any layer
_UP_TO_BRACE = re.compile(rf"""((?:[^{{}}"'\\]++|{STRING}|\\[\s\S]?)*+)([{{}}]|\Z)""")


class Rule(NamedTuple):
    selectors: list[str]
    declarations: str
    layer: int  # later ones are stronger


class _Block(NamedTuple):
    selectors: list[str]
    layer: int


def rules_in(source: str, layers: dict[str, int]) -> Iterator[Rule]:
    """In the order of the source. `layers` gathers the names of the page's cascade layers."""
    source = without_comments(source).replace("<!--", "").replace("-->", "")
    blocks = [_Block(selectors=[], layer=_OUTSIDE_LAYERS)]
    skipped = 0  # open blocks that do not apply
    has_containers = "container-type" in source
    for text, brace in _UP_TO_BRACE.findall(source):
        if skipped:
            skipped += 1 if brace == "{" else -1
            continue
        block, prelude = blocks[-1], ""
        if brace == "{":
            prelude = split_outside_brackets(text, ";")[-1] if ";" in text else text
            text = text[: len(text) - len(prelude)]
        if block.selectors:
            if ":" in text:
                yield Rule(selectors=block.selectors, declarations=text, layer=block.layer)
        elif "@layer" in text:
            for names in re.findall(r"@layer([^;]*+)", text):
                for name in items_in(names, ","):
                    layers.setdefault(name, len(layers))
        if brace == "{":
            prelude = prelude.strip()
            if has_containers:  # which are taken to be as wide as the screen
                prelude = re.sub(r"^@container[^(]*", "@media ", prelude)
            if inner := _opened(prelude, block, layers):
                blocks.append(inner)
            else:
                skipped = 1
        elif len(blocks) > 1:
            blocks.pop()


def _opened(prelude: str, outer: _Block, layers: dict[str, int]) -> _Block | None:
    """The block that follows this text, or None if nothing in it applies."""
    if not prelude.startswith("@"):
        selectors = items_in(prelude, ",")
        if outer.selectors:
            pairs = product(outer.selectors[:_MOST_NESTED_SELECTORS], selectors)
            selectors = [_nested(*pair) for pair in islice(pairs, _MOST_NESTED_SELECTORS)]
        return _Block(selectors=selectors, layer=outer.layer) if selectors else None
    _, keyword, rest = re.split(r"(@[\w-]*)", prelude, maxsplit=1)
    match keyword.lower():
        case "@media" if is_for_reader(rest):
            return outer
        case "@supports" if is_supported(rest):
            return outer
        case "@layer":
            name = rest.strip() or f"unnamed {len(layers)}"
            return _Block(selectors=outer.selectors, layer=layers.setdefault(name, len(layers)))
        case "@scope" if root := re.fullmatch(r"\s*\(([^@]*)\)", rest):
            return _opened(root[1], outer, layers)
    return None


def _nested(outer: str, inner: str) -> str:
    """Cut just past the longest that is matched, or nesting could double it at each level."""
    cut = LONGEST_SELECTOR + 1
    outer, inner = outer[:cut], inner[:cut]
    return (inner.replace("&", outer) if "&" in inner else f"{outer} {inner}")[:cut]
