"""Which rules of a page's style sheets apply to an element."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spamscore.mail.html.css import declarations_in, without_comments

# The starts of selectors that an element's ancestors have matched, such as ".footer ".
Scopes = tuple[str, ...]

_STEP = r"(?:\*|[\w-]*+(?:[.#][\w-]++)?)"
_SELECTOR = re.compile(rf"{_STEP}(?:[ >]{_STEP}){{0,4}}")
_GAP = re.compile("[ >]")
# The reader is taken to have a wide screen.
_OUR_MEDIA = re.compile(
    r"\s*+(?:(?:only\s+)?(?:screen|all)\s*+)?(?:(?:and\s*+)?\(\s*min-width\s*:\s*\d{1,3}px\s*\))?\s*"
)
# These bound the work for each element, whatever the sheet.
_MOST_RULES = 2_000
_MOST_SCOPES = 8
_MOST_CLASSES = 12
_MOST_RULES_OF_A_SELECTOR = 4
_MOST_RULES_OF_AN_ELEMENT = 8
_RULE_CHARACTERS = 1_000
_CLASSES_AN_ID_OUTWEIGHS = 10  # more than a selector of ours can hold


class _Rule(NamedTuple):
    """Sorts as the cascade does, weakest first."""

    specificity: int
    ancestors: int
    place: int
    declarations: str


def is_for_reader(media: str) -> bool:
    return bool(_OUR_MEDIA.fullmatch(media.lower()))


class Sheet:
    """Knows selectors of tags, classes, ids, children and descendants."""

    def __init__(self, source: str) -> None:
        self.rules: dict[str, list[_Rule]] = {}
        self.paints_unknown = False  # a background is set by a selector of another kind
        self._scopes: set[str] = set()
        self._matched: dict[tuple[Scopes, str, str, str], tuple[str, Scopes]] = {}
        for place, (selector, declarations) in enumerate(islice(_rules(source), _MOST_RULES)):
            if not _SELECTOR.fullmatch(selector):
                self.paints_unknown |= "background" in declarations
                continue
            specificity = _CLASSES_AN_ID_OUTWEIGHS * selector.count("#") + selector.count(".")
            steps = [selector[: gap.end()] for gap in _GAP.finditer(selector)]
            self._scopes.update(steps)
            rule = _Rule(
                specificity=specificity,
                ancestors=len(steps),
                place=place,
                declarations=declarations,
            )
            self.rules.setdefault(selector, []).append(rule)

    def match(
        self, scopes: Scopes, tag: str, attributes: dict[str, str | None]
    ) -> tuple[str, Scopes]:
        """An element's declarations, weakest first, and the scopes inside it."""
        classes, element_id = attributes.get("class") or "", attributes.get("id") or ""
        key = scopes, tag, classes, element_id
        if found := self._matched.get(key):
            return found
        steps = ["*", tag]
        for name in classes.lower().split()[:_MOST_CLASSES]:
            steps += (f".{name}", f"{tag}.{name}")
        if name := element_id.lower():
            steps += (f"#{name}", f"{tag}#{name}")
        selectors = steps + [scope + step for scope in scopes for step in steps]
        self._matched[key] = self._declarations(selectors), self._inner_scopes(scopes, selectors)
        return self._matched[key]

    def _declarations(self, selectors: list[str]) -> str:
        rules: list[_Rule] = []
        for selector in filter(self.rules.__contains__, selectors):
            rules += self.rules[selector][-_MOST_RULES_OF_A_SELECTOR:]
        return ";".join([rule.declarations for rule in sorted(rules)[-_MOST_RULES_OF_AN_ELEMENT:]])

    def _inner_scopes(self, scopes: Scopes, selectors: list[str]) -> Scopes:
        inner = {scope for scope in scopes if scope.endswith(" ")}  # a ">" reaches only children
        if self._scopes:
            inner |= self._scopes.intersection(start + gap for start in selectors for gap in " >")
        return tuple(sorted(inner)[:_MOST_SCOPES])


def _rules(source: str) -> Iterator[tuple[str, str]]:
    """Each selector with those of its declarations that bear on what is seen."""
    source = without_comments(source.lower()).replace("<!--", "").replace("-->", "")
    selectors, depth = "", 0  # the depth leaves out the `@media` blocks that apply
    pieces = re.split("([{}])", source)
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            selectors = text.rpartition(";")[2].strip() if depth == 0 else ""
            depth += not (selectors.startswith("@media") and is_for_reader(selectors[6:]))
        elif depth:
            depth -= 1
            if depth or "@" in selectors or not (found := declarations_in(text[:_RULE_CHARACTERS])):
                continue
            declarations = ";".join([f"{name}:{value}{mark}" for name, value, mark in found])
            for selector in selectors.split(","):
                if selector := " ".join(selector.split()).replace(" >", ">").replace("> ", ">"):
                    yield selector, declarations
