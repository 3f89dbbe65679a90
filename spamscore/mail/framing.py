"""Levels what mailboxes do to a message, and finds where its headers end."""

from __future__ import annotations

import re

from spamscore.mail import limits
from spamscore.mail.message import Message
from spamscore.mail.substitute import substituted

BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_FIELD = rb"[!-9;-~]++:(?!//).*+(?>\n[ \t].*+)*+(?:\n|\Z)"
_FIELDS = re.compile(rb"(?>%s)*+" % _FIELD)
_NAME_AND_VALUE = re.compile(r"([^:]++):[ \t]*+(.*+(?>\n[ \t].*+)*+)\n?")
_SURE_NAME = (
    rb"(?im)^(?:from|to|cc|subject|date|received|message-id|mime-version|content-\S+|x-\S+):"
)
# What may lie above the headers. Each forwarding script adds a line or two, never a hundred.
_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf|[ \t]*\n|>*From (?! *:).*\n){0,100}")


def framed(raw: bytes, message: Message) -> tuple[bytes, bytes]:
    """The well-formed header block and the body. Damage and limits are noted in `message`."""
    return _split(_normalised(raw), message)


def fields_in(head: bytes) -> list[tuple[str, str]]:
    """The name and the value of each header in a well-formed block, as Latin-1."""
    return _NAME_AND_VALUE.findall(head.decode("latin-1"))


def _normalised(raw: bytes) -> bytes:
    """The bytes without what differs between mailboxes: line ends, quoting, trailing lines."""
    raw = raw.rstrip()
    if b"\r" in raw:
        has_bare_returns = re.search(rb"\r(?!\n)", raw)
        raw = _without_bare_returns(raw) if has_bare_returns else raw.replace(b"\r", b"")
    if b">From " in raw:
        raw = substituted(rb"\n>++From ", b"\nFrom ", raw)
    return raw + b"\n"


def _without_bare_returns(raw: bytes) -> bytes:
    if b"\n" not in raw:
        return raw.replace(b"\r", b"\n")
    raw = raw.replace(b"\r\n", b"\n")
    # Each careless conversion has added one more.
    return substituted(rb"\r(?<!\r\r)\r*+\n", b"\n", raw).replace(b"\r", b" ")


def _split(raw: bytes, message: Message) -> tuple[bytes, bytes]:
    start = _match_end(_ENVELOPE, raw, 0)
    blank = raw.find(b"\n\n", start)
    end = blank + 1 if blank >= 0 else len(raw)
    head = raw[start : min(end, start + limits.HEADER_BYTES)]
    if end - start > limits.HEADER_BYTES or head.count(b"\n") > limits.HEADER_LINES:
        head = b"\n".join(head.split(b"\n", limits.HEADER_LINES)[:-1]) + b"\n"
        if _match_end(_FIELDS, head, 0) == len(head):
            message.note_limit("too many or too long headers")
            return head, raw[end + 1 :]
        end = start + len(head)
        return _repaired(head, b"\n" + raw[end:], message)
    if _match_end(_FIELDS, head, 0) == len(head):
        return head, raw[end + 1 :]
    return _repaired(head, raw[end:], message)


def _repaired(head: bytes, rest: bytes, message: Message) -> tuple[bytes, bytes]:
    """Keep the headers that follow a bad line."""
    # A byte-order mark lies below the headers that a mailbox adds to a saved message.
    head = head.replace(b"\n" + BYTE_ORDER_MARK, b"\n")
    head = re.sub(rb"(?m)^([!-9;-~]++)[ \t]++:", rb"\1:", head)
    # Text that follows the headers at once may hold a colon too, so only sure names count.
    last_sure = max((found.start() for found in re.finditer(_SURE_NAME, head)), default=0)
    end = _match_end(_FIELDS, head, last_sure)
    fields = re.findall(rb"(?m)^" + _FIELD, head[:end])
    stray = re.sub(rb"(?m)^" + _FIELD, b"", head[:end])
    if stray:
        message.damage.add("header-line")
    if end < len(head):
        message.damage.add("no-empty-line")
        return b"".join(fields), stray + head[end:] + rest
    return b"".join(fields), rest[1:]


def _match_end(pattern: re.Pattern[bytes], data: bytes, start: int) -> int:
    found = pattern.match(data, start)
    return found.end() if found else start
