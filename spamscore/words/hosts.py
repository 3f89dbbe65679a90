"""The host that a link names, in one spelling."""

from __future__ import annotations

import re
from urllib.parse import unquote

from spamscore.words.split import plain_name

_MOST_LEVELS = 5  # of a host's name; deeper ones are generated
_LONGEST_LABEL = 63  # as in the DNS; encoding a label is quadratic
_TARGET = re.compile(r"(?:[a-z]*:)?[/\\]*(?:[^/\\?#]*@)?(\[[^]]*]|[^/\\?#:,;()'!*\]]*)(.*)", re.S)


def domains(host: str) -> list[str]:
    """A host and the domains above it."""
    levels = host.split(".")
    counts = range(min(len(levels), _MOST_LEVELS) - 1, 0, -1)
    return [host] + [".".join(levels[-count:]) for count in counts]


def host_and_path(target: str) -> tuple[str, str]:
    """Read as browsers do: they drop line ends, and take a backslash for a slash."""
    target = "".join(target.lower().split())
    if not target.startswith(("http:", "https:", "ftp:", "://", "//", "www.")):
        return "", ""
    found = _TARGET.match(target)
    if not found:
        return "", ""
    return host_name(unquote(found[1])), found[2]


def host_name(spelled: str) -> str:
    """In punycode, where a look-alike of a host cannot be taken for it."""
    name = plain_name(spelled)
    if "ß" in spelled:  # folding makes it "ss", which is another host
        name = "ß".join(map(plain_name, spelled.split("ß")))[: len(name)]
    name = name.replace("。", ".").strip(".")
    return name if name.isascii() else ".".join(map(_in_punycode, name.split(".")))


def _in_punycode(label: str) -> str:
    if label.isascii() or len(label) > _LONGEST_LABEL:
        return label
    return f"xn--{label.encode('punycode').decode()}"
