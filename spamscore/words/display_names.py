"""Tells a sender's real address from one that only stands in its display name."""

from __future__ import annotations

import re

# Quoted strings, comments with one more inside, and encoded words: none can hold the address.
_SHOWN_ONLY = r'"(?:[^"\\]|\\.)*+"|\((?:[^()\\]|\\.|\([^()]*+\))*+\)|=\?[^?\s]++\?[bBqQ]\?[^?]*+\?='
_LAST_IN_BRACKETS = r"<([^<>]*+)(?!>[^<,;]*+<[^<>@]*+@)"  # of each entry in a list


def without_display_names(value: str) -> str:
    bare = re.sub(_SHOWN_ONLY, " ", value)
    # Beside angle brackets, all else is a name.
    return " ".join(re.findall(_LAST_IN_BRACKETS, bare)) if "<" in bare else bare
