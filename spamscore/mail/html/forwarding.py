"""Where a page sends its reader without a click."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser

_REFRESH = r"""(?is)\s*+[\d.]*+[\s;,]*+(?:url\s*+=\s*+)?["']?([^"']*)"""
_NEW_LOCATION = (
    r"""(?:location(?:\.href)?\s*+=|(?:location\.(?:replace|assign)|\bopen)\s*+\()"""
    r"""\s*+["'`]([^"'`]++)"""
)


def forwarded_to(tree: LexborHTMLParser, *, is_attached: bool) -> list[str]:
    targets = []
    for meta in tree.tags("meta"):
        given = meta.attributes
        is_refresh = (given.get("http-equiv") or "").strip().lower() == "refresh"
        if is_refresh and (found := re.match(_REFRESH, given.get("content") or "")):
            targets.append(found[1])
    if is_attached:  # it opens in a browser, which runs scripts and loads frames
        for script in tree.css("script, [onload]"):
            code = script.attributes.get("onload") or (
                script.tag == "script" and script.text(deep=False)
            )
            targets += re.findall(_NEW_LOCATION, code or "")
        for frame in tree.css("iframe, frame, embed, object"):
            targets.append(frame.attributes.get("src") or frame.attributes.get("data") or "")
    return list(filter(None, targets))
