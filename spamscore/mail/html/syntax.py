"""The lexical side of CSS: comments, strings, escapes and brackets."""

from __future__ import annotations

import re
import sys
from typing import TypeVar

_Value = TypeVar("_Value")

# An unclosed one matches too, which keeps every search linear.
STRING = r""""(?:[^"\\\n]++|\\[\s\S])*+"?|'(?:[^'\\\n]++|\\[\s\S])*+'?"""
BARE_URL = r"""(?i:url)\((?!\s*+["'])[^)]*+\)?"""
ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}+\s?|[\s\S])"
_MAY_HIDE_SEPARATORS = re.compile(r"""["'(\[\\]""")
_SURROGATES = range(0xD800, 0xE000)


def without_comments(css: str) -> str:
    if "/*" not in css:
        return css
    return re.sub(rf"/\*[\s\S]*?(?:\*/|\Z)|{STRING}|{BARE_URL}|\\.", _unless_comment, css)


def _unless_comment(found: re.Match[str]) -> str:
    if not found[0].startswith("/*"):
        return found[0]
    css, start, end = found.string, found.start(), found.end()
    return " " if css[start - 1 : start].isalnum() and css[end : end + 1].isalnum() else ""


def plain(css: str) -> str:
    """Declarations in lower case and unescaped, with every string and address emptied."""
    css = without_comments(css)
    if "--" in css:  # the names of variables are the one thing whose case matters
        css = re.sub(r"--[\w-]+", lambda name: re.sub("(?=[A-Z])", "_", name[0]), css)
    css = css.lower()
    if "'" in css or '"' in css or "url(" in css or "\\" in css:
        css = re.sub(f"{STRING}|{BARE_URL}|{ESCAPE}", _emptied, css)
    return css


def _emptied(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] != "\\":
        return "url()" if text[0] == "u" else '""'
    character = text[1]
    if character in "0123456789abcdef":
        code = int(text[1:], 16)
        character = chr(code) if code <= sys.maxunicode and code not in _SURROGATES else "_"
    # An escaped character is part of a name, never syntax.
    return character.lower() if character.isalpha() or character == "-" else "_"


def split_outside_brackets(css: str, separators: str) -> list[str]:
    """The pieces and, between them, each separator, as `re.split` gives them."""
    if not _MAY_HIDE_SEPARATORS.search(css):
        return re.split(f"([{separators}])", css)
    pieces: list[str] = []
    start = depth = 0
    for found in re.finditer(rf"{STRING}|{BARE_URL}|{ESCAPE}|([()\[\]{separators}])", css):
        if not (mark := found[1]):
            continue
        if mark in "([":
            depth += 1
        elif mark in ")]":
            depth = max(depth - 1, 0)
        elif not depth:
            pieces += (css[start : found.start()], mark)
            start = found.end()
    return [*pieces, css[start:]]


def items_in(css: str, separators: str = r"\s") -> list[str]:
    """The items of a list, trimmed, without empty ones."""
    return list(filter(None, map(str.strip, split_outside_brackets(css, separators)[::2])))


def by_side(values: list[_Value]) -> list[_Value]:
    """Top, right, bottom and left. Those left out are as the opposite side."""
    return [*values, values[1]] if len(values) == 3 else (values * 4)[:4]


def functions_in(value: str) -> list[tuple[str, str]]:
    """The name and the arguments of each function in a list of them."""
    calls = (item.partition("(") for item in items_in(value.replace(")", ") ")))
    return [(name, arguments.rstrip().removesuffix(")")) for name, sign, arguments in calls if sign]


def up_to_closing_bracket(css: str) -> tuple[str, str]:
    """Given what follows an opening bracket, the text before its partner and the text after."""
    depth = 1
    for found in re.finditer(rf"{STRING}|{ESCAPE}|[()]", css):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if not depth:
            return css[: found.start()], css[found.end() :]
    return css, ""
