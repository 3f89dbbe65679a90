"""Whether the condition of an `@media` or `@supports` rule holds for a reader at a wide screen."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from spamscore.mail.html.declarations import expanded
from spamscore.mail.html.lengths import SCREEN_HEIGHT, SCREEN_WIDTH, Basis, number, pixels
from spamscore.mail.html.syntax import items_in

# None is the answer for what a browser would not know. Even its negation does not hold.
Answer = bool | None

_LONGEST = 1_000  # characters; real conditions have under 200
_DEEPEST = 8
_MEASURES = {
    **{"width": SCREEN_WIDTH, "height": SCREEN_HEIGHT, "inline-size": SCREEN_WIDTH},
    **{"aspect-ratio": SCREEN_WIDTH / SCREEN_HEIGHT, "resolution": 1, "pixel-ratio": 1},
    **{"color": 8, "color-index": 0, "monochrome": 0, "grid": 0},
}
_STATES = {
    **{"orientation": "landscape", "prefers-color-scheme": "light", "color-gamut": "srgb"},
    **{"hover": "hover", "any-hover": "hover", "pointer": "fine", "any-pointer": "fine"},
    **{"scripting": "none", "forced-colors": "none", "update": "fast", "display-mode": "browser"},
    **{"prefers-reduced-motion": "no-preference", "prefers-contrast": "no-preference"},
}
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    "=": operator.eq,
}
_DOTS_A_PIXEL = {"dppx": 1, "x": 1, "dpi": 96, "dpcm": 37.8}


def is_for_reader(media: str) -> bool:
    return len(media) <= _LONGEST and _is_for_reader(media.lower())


@lru_cache(maxsize=256)
def _is_for_reader(media: str) -> bool:
    queries = items_in(media, ",")
    return not queries or any(_holds(query, _has_feature, depth=0) for query in queries)


def is_supported(condition: str) -> bool:
    return len(condition) <= _LONGEST and bool(_holds(condition.lower(), _supports, depth=0))


def _holds(condition: str, test: Callable[[str], Answer], *, depth: int) -> Answer:
    items = items_in(condition.replace(")and", ") and").replace(")or", ") or"))
    if items[:1] == ["only"]:
        del items[0]
    is_negated = items[:1] == ["not"]
    if is_negated:
        del items[0]
    joins = set(items[1::2])
    if depth > _DEEPEST or len(items) % 2 == 0 or joins not in (set(), {"and"}, {"or"}):
        return None
    answers: list[Answer] = []
    for item in items[::2]:
        inner = item[1:-1].strip()
        if not item.startswith("("):
            answers.append(item in ("all", "screen") or item.startswith("selector("))
        elif inner.startswith(("(", "not ")):
            answers.append(_holds(inner, test, depth=depth + 1))
        else:
            answers.append(test(inner))
    deciding = joins == {"or"}
    if deciding in answers:
        return deciding != is_negated
    return None if None in answers else deciding == is_negated


def _supports(declaration: str) -> Answer:
    name, _, value = map(str.strip, declaration.partition(":"))
    return bool(value and expanded(name, value)) and not name.startswith(("-moz-", "-ms-", "-o-"))


def _has_feature(feature: str) -> Answer:
    name, colon, value = map(str.strip, feature.partition(":"))
    if name in _STATES:
        return _STATES[name] == value if colon else _STATES[name] not in ("none", "no-preference")
    name = name.removeprefix("-webkit-").replace("device-", "")
    if colon:
        sign = {"min-": ">=", "max-": "<="}.get(name[:4], "=")
        name = f"{name if sign == '=' else name[4:]}{sign}{value}"
    terms = [term.strip() for term in re.split("([<>]=?|=)", name)]
    if not _MEASURES.keys() & terms:
        return None
    amounts = [amount for amount in map(_amount, terms[::2]) if amount is not None]
    if len(amounts) < len(terms[::2]):
        return None
    if len(amounts) == 1:
        return bool(amounts[0])
    steps = zip(terms[1::2], amounts, amounts[1:], strict=False)
    return all(_COMPARISONS[sign](left, right) for sign, left, right in steps)


def _amount(term: str) -> float | None:
    if term in _MEASURES:
        return _MEASURES[term]
    if dots := re.fullmatch(r"([\d.]++)(dppx|x|dpi|dpcm)", term):
        return (number(dots[1]) or 0) / _DOTS_A_PIXEL[dots[2]]
    if ratio := re.fullmatch(r"([\d.]++) ?/ ?([\d.]++)", term):
        return number(f"({ratio[1]} / {ratio[2]})")
    return pixels(term, Basis())
