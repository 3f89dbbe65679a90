"""A calendar file (RFC 5545) into what a mail client shows of it."""

import re
from typing import NamedTuple

_PARAMETERS = r'((?:;(?:[^":\n]|"[^"\n]*+")*+)?)'
_PROPERTY = rf"(?m)^([A-Za-z-]++){_PARAMETERS}:(.*)"
_TEXTS = ("summary", "description", "location", "comment", "contact")
_HTML_TAG = r"(?i)<(?:br ?/?|/[a-z]+)>"
_LINKS = ("url", "attach", "conference")


class Invitation(NamedTuple):
    text: str
    links: list[str]
    html: str  # the descriptions that are written in it


def read_invitation(source: str) -> Invitation:
    unfolded = re.sub(r"\n[ \t]", "", source.replace("\r\n", "\n"))
    if not re.search(r"(?im)^begin:v", unfolded):
        return Invitation(text=source, links=[], html="")  # only labelled as a calendar
    texts, links, pages = [], [], []
    for found in re.finditer(_PROPERTY, unfolded):
        name, parameters, value = found[1].lower(), found[2], found[3]
        if name == "x-alt-desc" or (name == "description" and re.search(_HTML_TAG, value)):
            pages.append(_unescaped(value))
        elif name in _TEXTS:
            texts.append(_unescaped(value))
        elif name in _LINKS and "base64" not in parameters.lower():
            links.append(_unescaped(value))
        elif name == "organizer" and (shown := re.search(r'(?i);cn=("[^"]*|[^;]*)', parameters)):
            texts.append(shown[1].lstrip('"'))
    return Invitation(text="\n".join(texts), links=links, html="<br>".join(pages))


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nN" else escape[1], value)
