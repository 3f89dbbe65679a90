"""Rewrites the HTML on which a conforming parser takes quadratic time or memory."""

import re

RENAMED = "x--"

_FORMATTING = r"(?i:(?=(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]))"
_SAFE_TO_CLONE = 10_000_000
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?>\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_TAG = rf"(<[a-zA-Z][^\s/>]*+(?>{_ATTRIBUTE}){{0,100}}+)(?>{_ATTRIBUTE})*+"


def defused(source: str, tags: int, is_large: bool) -> str:
    if tags * len(source) > _SAFE_TO_CLONE:
        # Every unclosed formatting element is cloned into each later block. Under another
        # name they are ordinary inline elements.
        for opening in ("<", "</"):
            source = re.sub(opening + _FORMATTING, opening + RENAMED, source)
    if is_large:
        # Each attribute is compared with all before it, and every <body> adds to the first.
        source = re.sub(_TAG, r"\1", source)
        pieces = re.split(r"(?i)<(?=(?:body|html)[\s/])", source)
        source = f"<{RENAMED}".join(["<".join(pieces[:4]), *pieces[4:]])
    return source
