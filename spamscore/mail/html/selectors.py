"""What a selector's text says: its steps, its specificity and the names that it needs."""

import re
from functools import lru_cache
from typing import NamedTuple

from spamscore.mail.html.defuse import FORMATTING_TAGS, RENAMED
from spamscore.mail.html.syntax import (
    ESCAPE,
    STRING,
    items_in,
    split_outside_brackets,
    up_to_closing_bracket,
)

_NEVER = ":hover"  # the engine knows it, and matches nothing with it
# For what the engine does not know, what means the same in a message that nobody has touched.
_STAND_INS = {
    r"::?(?:before|after|first-line|first-letter)|::(?:-webkit-[\w-]+|selection|marker|placeholder)"
    r"|:(?:visited|target|focus-within|focus-visible|invalid|fullscreen|dir\(rtl\))": _NEVER,
    r":defined|:dir\(ltr\)": f":not({_NEVER})",
    r":scope": ":root",
    r":(?:any-)?link": ":is(a,area)[href]",
    r":lang\(([\w-]+)\)": r":is([lang|=\1 i],[lang|=\1 i] *)",
}
# A pseudo-class spelled with an escape, or one that only the engine has.
_UNFORESEEABLE = r"(?i)(?<!\\)(?:\\\\)*+:(?:[\w-]*+\\|lexbor)"
_ATTRIBUTE = rf"""\[(?:{STRING}|{ESCAPE}|[^\]"'\\])*+\]?"""
_NAME = rf"(?:[\w-]|[^\0-\x7f]|{ESCAPE})++"
_SIMPLE = rf"{_ATTRIBUTE}|(?:::?|[.#])?{_NAME}\(?"
# A class outweighs any number of tags, and an id any number of classes, that a selector can hold.
_TAG, _CLASS, _ID = 1, 1 << 10, 1 << 20
_MOST_BRACKETS = 24  # pseudo-classes within pseudo-classes are read by recursion


class Step(NamedTuple):
    combinator: str  # that joins it to the step before: " ", ">", "+" or "~"
    compound: str  # as the engine is to read it


class Selector(NamedTuple):
    steps: tuple[Step, ...]
    specificity: int


@lru_cache(maxsize=4096)
def names_needed(selector: str) -> list[str]:
    """Classes and ids, in lower case, without any of which the selector matches nothing."""
    start = re.split(r"[(\[\\]|[^\0-\x7f]", selector.lower(), maxsplit=1)
    # A name at the cut may go on beyond it.
    return re.findall(r"[.#][\w-]++" if len(start) == 1 else r"[.#][\w-]++(?!$)", start[0])


@lru_cache(maxsize=2048)
def parsed(selector: str) -> Selector | None:
    """None if its steps are not properly joined, or what it would cost cannot be told."""
    if selector.count("(") > _MOST_BRACKETS or re.search(_UNFORESEEABLE, selector):
        return None
    steps: list[Step] = []
    combinator = " "
    for place, piece in enumerate(split_outside_brackets(selector, r"\s>+~")):
        if place % 2 == 0 and piece:
            steps.append(Step(combinator=combinator, compound=_for_engine(piece)))
            combinator = " "
        elif piece.strip():
            if combinator != " " or not steps:
                return None
            combinator = piece
    if combinator != " " or not steps:
        return None
    return Selector(steps=tuple(steps), specificity=_specificity(selector))


def outline_of(selector: str) -> str:
    """Without the text that could be mistaken for syntax."""
    return re.sub(ESCAPE, "_", re.sub(_ATTRIBUTE, "[]", selector))


def _for_engine(compound: str) -> str:
    if compound[0] in ".#" and "(" not in compound and ":" not in compound:
        return compound
    if ":" in compound:
        for unknown, known in _STAND_INS.items():
            compound = re.sub(rf"(?i)(?<!\\)(?:{unknown})(?![\w-])", known, compound)
    return re.sub(_SIMPLE, _under_either_name, compound)


def _under_either_name(simple: re.Match[str]) -> str:
    name = simple[0].lower()
    return f":is({name},{RENAMED}{name})" if name in FORMATTING_TAGS else simple[0]


def _specificity(selector: str) -> int:
    total = 0
    while found := re.search(_SIMPLE, selector):
        simple, selector = found[0].lower(), selector[found.end() :]
        if simple.endswith("("):
            arguments, selector = up_to_closing_bracket(selector)
            if simple in (":is(", ":not(", ":has("):
                total += max(map(_specificity, items_in(arguments, ",")), default=0)
            elif simple != ":where(":
                total += _CLASS
        else:
            total += _ID if simple[0] == "#" else _CLASS if simple[0] in ".:[" else _TAG
    return total
