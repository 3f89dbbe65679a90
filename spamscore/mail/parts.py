"""The standard library's MIME parser, held within our limits.

Bytes travel through it as Latin-1 text, which it leaves alone.
"""

from __future__ import annotations

import email.message
import re
from email.feedparser import FeedParser
from email.utils import collapse_rfc2231_value

from spamscore.mail import limits
from spamscore.mail.decode import decode_text, decode_words
from spamscore.mail.limits import PastLimit
from spamscore.mail.message import Message

HTML = "text/html"
CALENDAR = "text/calendar"
PDF = "application/pdf"

_CHUNK_BYTES = 32 * 1024  # fed at once: few calls, yet limits are noticed soon
_MOST_PARAMETERS = 40  # room for a long file name in RFC 2231 sections
_LABEL = re.compile(r"""charset\s*=(?:3d)?[\s"']*([^\s;"']*)""")


class Part(email.message.Message):
    """A MIME part that knows how deep it lies, and finds its content headers at once."""

    depth = 0
    open_boundaries = 0
    content_type = ""

    def __init__(self) -> None:
        super().__init__()
        self.fields: list[tuple[str, str]] = []
        self.content: dict[str, str] = {}

    @classmethod
    def with_fields(cls, fields: list[tuple[str, str]]) -> Part:
        part = cls()
        lower = [(name.lower(), value) for name, value in fields]
        for name, value in lower:
            if name.startswith("content-"):
                part.set_raw(name, value)
        part.fields = lower
        return part

    def set_raw(self, name: str, value: str) -> None:
        lower = name.lower()
        self.fields.append((lower, value))
        if len(self.fields) > limits.HEADER_LINES:
            raise PastLimit(limits.TOO_MANY_HEADERS)
        if lower.startswith("content-") and lower not in self.content:
            # The library's parameter parser is quadratic in semicolons.
            value = ";".join(value[: limits.HEADER_VALUE_CHARACTERS].split(";")[:_MOST_PARAMETERS])
            self.content[lower] = value
            super().set_raw(name, value)

    def get_content_type(self) -> str:
        if not self.content_type:
            # Some senders leave out the semicolon before the first parameter.
            main, _, rest = super().get_content_type().replace('"', "").partition("/")
            self.content_type = f"{main.strip()}/{rest.strip()}".split()[0]
        return self.content_type

    def attach(self, payload: email.message.Message | str) -> None:
        assert isinstance(payload, Part)
        payload.depth = self.depth + 1
        payload.open_boundaries = self.open_boundaries + self.content_type.startswith("multipart/")
        if payload.depth > limits.NESTING:
            raise PastLimit(f"parts nested over {limits.NESTING} deep")
        super().attach(payload)

    def get_boundary(self, failobj: None = None) -> str | None:  # type: ignore[override]
        if boundary := self._parameter("boundary", "content-type", set()).rstrip():
            return boundary
        loose = re.search(r'(?i)\sboundary="?([^";\s]+)', self.content.get("content-type", ""))
        return loose[1] if loose else failobj

    @property
    def children(self) -> list[Part]:
        return self.get_payload() if self.is_multipart() else []  # type: ignore[return-value]

    @property
    def data(self) -> bytes:
        """The start of a leaf's content, still in its transfer encoding."""
        payload = self.get_payload()
        text = payload if isinstance(payload, str) else ""
        return text[: limits.PART_TEXT_BYTES].encode("latin-1")

    @property
    def encoding(self) -> str:
        value = self.content.get("content-transfer-encoding", "")
        return value.partition(";")[0].partition("(")[0].strip(" \t\n\"'").lower()

    @property
    def charset(self) -> str:
        """As declared, in lower case."""
        return charset_in(self.content.get("content-type", ""))

    @property
    def is_attached(self) -> bool:
        return self.get_content_disposition() == "attachment"

    def file_name(self, damage: set[str]) -> str:
        name = self._parameter("filename", "content-disposition", damage)
        name = name or self._parameter("name", "content-type", damage)
        try:
            name = name.encode("latin-1").decode()  # raw UTF-8, as RFC 6532 allows
        except UnicodeError:  # it was decoded by its RFC 2231 charset
            return name
        return decode_words(name, damage)

    def _parameter(self, name: str, header: str, damage: set[str]) -> str:
        if name not in self.content.get(header, "").lower():
            return ""
        try:
            value = self.get_param(name, "", header)
        except (TypeError, ValueError):  # RFC 2231 sections that cannot be put in order
            damage.add("parameter")
            return ""
        if isinstance(value, tuple):
            # The library would hand this name to any codec, charset or not.
            charset = (value[0] or "").lower()
            return decode_text(value[2].encode("latin-1", "replace"), charset, damage)
        return collapse_rfc2231_value(value)


def charset_in(content_type: str) -> str:
    """The charset in a Content-Type value, found even where the value's syntax is wrong."""
    found = _LABEL.search(content_type.lower())
    return found[1] if found else ""


def parse(data: bytes, message: Message) -> Part:
    """The tree of parts in LF-ended bytes. A limit that cuts it short is noted in `message`."""
    made: list[Part] = []

    def new_part(policy: object) -> Part:
        if len(made) > limits.PARTS:
            raise PastLimit(f"over {limits.PARTS:,} parts")
        made.append(Part())
        return made[-1]

    parser = FeedParser(new_part)  # type: ignore[arg-type]
    made.clear()  # the parser makes one part to try the factory out
    lines = start = part_start = 0
    try:
        while start < len(data):
            # Whole lines only: the parser keeps an unfinished one at four bytes a character.
            end = data.find(b"\n", start + _CHUNK_BYTES) + 1 or len(data)
            chunk = data[start : min(end, start + limits.PART_TEXT_BYTES)]
            if start + len(chunk) < end:
                chunk += b"\n"
            parts_before = len(made)
            parser.feed(chunk.decode("latin-1"))
            lines += chunk.count(b"\n") * (1 + made[-1].open_boundaries if made else 1)
            if lines > limits.MULTIPART_LINES:
                parser.close()
                raise PastLimit("too many lines")
            start = end
            if len(made) > parts_before:
                part_start = end
            elif end - part_start > limits.PART_TEXT_BYTES:
                # No more of this part will be read, so only a boundary can matter.
                start = data.find(b"\n--", end - 1) + 1 or len(data)
        parser.close()
    except PastLimit as limit:
        message.note_limit(str(limit))
    return made[0]
