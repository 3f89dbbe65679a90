"""Rewrites the HTML on which a conforming parser takes quadratic time or memory."""

import re

RENAMED = "x--"
FORMATTING_TAGS = (
    *("a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong"),
    *("tt", "u"),
)

_COMMONEST_TAGS = "/|t[adr]|div|span"  # ruling these out first is quicker
_FORMATTING = rf"(?!{_COMMONEST_TAGS})(?i:(?=(?:{'|'.join(FORMATTING_TAGS)})[\s/>]))"
_SAFE_TO_CLONE = 10_000_000  # tags times characters, which bounds what the clones can copy
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?>\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_MOST_ATTRIBUTES = 100  # far above what a real tag has
_MOST_ROOT_TAGS = 3  # <html> and <body> with attributes, and one to spare
_TAG = rf"(<[a-zA-Z][^\s/>]*+(?>{_ATTRIBUTE}){{0,{_MOST_ATTRIBUTES}}}+)(?>{_ATTRIBUTE})*+"


def defused(source: str, *, tags: int, is_large: bool) -> str:
    if tags * len(source) > _SAFE_TO_CLONE:
        # Every unclosed formatting element is cloned into each later block. Under another
        # name they are ordinary inline elements.
        for opening in ("<", "</"):
            source = re.sub(opening + _FORMATTING, opening + RENAMED, source)
    if is_large:
        # Each attribute is compared with all before it, and every <body> adds to the first.
        source = "".join(re.split(_TAG, source))  # which keeps the group, faster than `re.sub`
        start, *roots = re.split(r"(?i)<(?=(?:body|html)[\s/])", source)
        kept = "<".join([start, *roots[:_MOST_ROOT_TAGS]])
        source = f"<{RENAMED}".join([kept, *roots[_MOST_ROOT_TAGS:]])
    return source
