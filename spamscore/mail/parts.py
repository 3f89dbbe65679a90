"""One MIME part: what its headers say of it, and its content or the parts inside it."""

from __future__ import annotations

import re

from spamscore.mail import limits
from spamscore.mail.decode import decode_words
from spamscore.mail.parameters import charset_in, parameter_in

PLAIN = "text/plain"
HTML = "text/html"
CALENDAR = "text/calendar"
PDF = "application/pdf"

_NEEDED_HEADER = re.compile(
    rb"(?i)\n(content-(?:type|transfer-encoding|disposition)|subject):"
    rb"[ \t]*+(.*+(?>\n[ \t].*+)*+)"
)
# Searched for a charset. That decodes raw headers, and so an identity, so this cannot change.
_CHARSET_PARAMETERS = 40


class Part:
    __slots__ = ("children", "content_type", "damage", "data", "headers")

    def __init__(self, head: bytes, *, default_type: str = PLAIN) -> None:
        # The first of each that reading needs, as Latin-1, by its name in lower case.
        self.headers: dict[str, str] = {}
        for found in _NEEDED_HEADER.finditer(b"\n" + head):
            value = found[2][: limits.HEADER_VALUE_CHARACTERS].decode("latin-1")
            self.headers.setdefault(found[1].decode().lower(), value)
        self.content_type = _type_in(self.headers.get("content-type", default_type))
        self.children: list[Part] = []
        self.data = b""  # the start of a leaf's content, still in its transfer encoding
        self.damage: set[str] = set()  # which counts only if the part is read

    def holds(self, content_type: str) -> bool:
        """Whether it has this type, or a part at any depth inside it does."""
        inner = (child.holds(content_type) for child in self.children)
        return self.content_type == content_type or any(inner)

    @property
    def encoding(self) -> str:
        value = self.headers.get("content-transfer-encoding", "")
        return value.partition(";")[0].partition("(")[0].strip(" \t\n\"'").lower()

    @property
    def charset(self) -> str:
        """As declared, in lower case."""
        parameters = self.headers.get("content-type", "").split(";")
        return charset_in(";".join(parameters[:_CHARSET_PARAMETERS]))

    @property
    def is_attached(self) -> bool:
        value = self.headers.get("content-disposition", "")
        return value.partition(";")[0].strip().lower() == "attachment"

    def file_name(self, damage: set[str]) -> str:
        name = parameter_in(self.headers.get("content-disposition", ""), "filename", damage)
        name = name or parameter_in(self.headers.get("content-type", ""), "name", damage)
        try:
            name = name.encode("latin-1").decode()  # raw UTF-8, as RFC 6532 allows
        except UnicodeError:  # it was decoded by its RFC 2231 charset
            return name
        return decode_words(name, damage)


def _type_in(value: str) -> str:
    declared = value.partition(";")[0].lower().replace('"', "")
    if declared.count("/") != 1:
        return PLAIN
    main, _, rest = declared.partition("/")
    # Some senders leave out the semicolon before the first parameter.
    return f"{main.strip()}/{rest.strip()}".split()[0]
