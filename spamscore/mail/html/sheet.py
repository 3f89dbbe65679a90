"""Which rules of a page's style sheets apply to an element."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spamscore.mail.html.css import DECLARATION, without_comments

# The starts of selectors that an element's ancestors have matched, such as ".footer ".
Scopes = tuple[str, ...]

_STEP = r"(?:\*|[\w-]*+(?:[.#][\w-]++)?)"
_SELECTOR = re.compile(rf"{_STEP}(?:[ >]{_STEP}){{0,4}}")
# The reader is taken to have a wide screen.
_OUR_MEDIA = re.compile(
    r"\s*+(?:(?:only\s+)?(?:screen|all)\s*+)?(?:(?:and\s*+)?\(\s*min-width\s*:\s*\d{1,3}px\s*\))?\s*"
)
_MOST_RULES = 2_000
_MOST_SCOPES = 8
_MOST_CLASSES = 12


def is_for_reader(media: str) -> bool:
    return bool(_OUR_MEDIA.fullmatch(media.lower()))


class Sheet:
    """Knows selectors of tags, classes, ids, children and descendants."""

    def __init__(self, source: str) -> None:
        self.rules: dict[str, list[tuple[int, int, int, str]]] = {}
        self.paints_unknown = False  # a background is set by a selector of another kind
        self._scopes: set[str] = set()
        self._matched: dict[tuple[Scopes, str, str, str], tuple[str, Scopes]] = {}
        for place, (selector, declarations) in zip(
            range(_MOST_RULES), _rules(source), strict=False
        ):
            if not _SELECTOR.fullmatch(selector):
                self.paints_unknown |= "background" in declarations
                continue
            weight = 10 * selector.count("#") + selector.count(".")
            steps = [selector[: gap.end()] for gap in re.finditer("[ >]", selector)]
            self._scopes.update(steps)
            self.rules.setdefault(selector, []).append((weight, len(steps), place, declarations))

    def match(self, scopes: Scopes, tag: str, classes: str, name: str) -> tuple[str, Scopes]:
        """An element's declarations, weakest first, and the scopes inside it."""
        key = scopes, tag, classes, name
        if key not in self._matched:
            steps = ["*", tag]
            for found in classes.lower().split()[:_MOST_CLASSES]:
                steps += (f".{found}", f"{tag}.{found}")
            if name:
                steps += (f"#{name.lower()}", f"{tag}#{name.lower()}")
            selectors = steps + [scope + step for scope in scopes for step in steps]
            rules = [rule for s in selectors if s in self.rules for rule in self.rules[s][-4:]]
            inner = {scope for scope in scopes if scope[-1] == " "}
            if self._scopes:
                inner |= self._scopes.intersection(s + gap for s in selectors for gap in " >")
            style = ";".join([rule[-1] for rule in sorted(rules)[-8:]])
            self._matched[key] = style, tuple(sorted(inner)[:_MOST_SCOPES])
        return self._matched[key]


def _rules(source: str) -> Iterator[tuple[str, str]]:
    """Each selector with those of its declarations that bear on what is seen."""
    source = without_comments(source.lower()).replace("<!--", "").replace("-->", "")
    selectors, depth = "", 0  # the depth leaves out the `@media` blocks that apply
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", source):
        if brace == "{":
            selectors = text.rpartition(";")[2].strip() if depth == 0 else ""
            depth += not (selectors.startswith("@media") and is_for_reader(selectors[6:]))
        elif brace and depth:
            depth -= 1
            if depth or "@" in selectors or not (found := DECLARATION.findall(text[:1000])):
                continue
            declarations = ";".join([f"{name}:{value}{mark}" for name, value, mark in found])
            for selector in selectors.split(","):
                if selector := " ".join(selector.split()).replace(" >", ">").replace("> ", ">"):
                    yield selector, declarations
