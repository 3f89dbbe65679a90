"""The parameters of a Content-Type or Content-Disposition value, which is given as Latin-1."""

from __future__ import annotations

import re

from spamscore.mail.decode import decode_text

_CHARSET = re.compile(r"""charset\s*=(?:3d)?[\s"']*([^\s;"']*)""")
_PARAMETER = r'(?>\\"|[^;"]|"(?>\\"|[^"])*+"?)++'  # up to a semicolon outside quotes


def charset_in(content_type: str) -> str:
    """The charset in lower case, found even where the value's syntax is wrong."""
    found = _CHARSET.search(content_type.lower())
    return found[1] if found else ""


def boundary_in(content_type: str) -> str:
    """Found even where the semicolon before it is missing."""
    if boundary := parameter_in(content_type, "boundary", set()).rstrip():
        return boundary
    loose = re.search(r'(?i)\sboundary="?([^";\s]+)', content_type)
    return loose[1] if loose else ""


def parameter_in(header: str, name: str, damage: set[str]) -> str:
    """The first value with this lower-case name, or the empty string."""
    if name not in header.lower():
        return ""
    sections: list[tuple[str, str]] = []
    for parameter in re.findall(_PARAMETER, header):
        key, _, value = map(str.strip, parameter.partition("="))
        if key.lower() == name:
            return _unquoted(value)
        if key.lower().startswith(f"{name}*"):
            sections.append((key.lower(), value))
    return _from_sections(name, sections, damage) if sections else ""


def _from_sections(name: str, sections: list[tuple[str, str]], damage: set[str]) -> str:
    """A value that is encoded or comes in pieces, as RFC 2231 allows."""
    from email.utils import decode_params  # slow to import, and seldom needed

    try:
        value = dict(decode_params([("", ""), *sections])).get(name, "")
    except (TypeError, ValueError):  # they cannot be put in order
        damage.add("parameter")
        return ""
    if isinstance(value, str):
        return _unquoted(value)
    # The library would hand this name to any codec, charset or not.
    charset, _, text = value
    return decode_text(_unquoted(text).encode("latin-1"), (charset or "").lower(), damage)


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == '"':
        return value[1:-1].replace("\\\\", "\\").replace('\\"', '"')
    return value
