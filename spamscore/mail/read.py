"""Raw bytes into a `Message`. No input raises."""

from __future__ import annotations

from spamscore.mail import limits
from spamscore.mail.body import BodyReader
from spamscore.mail.bookkeeping import is_bookkeeping, untagged
from spamscore.mail.decode import decode_text, decode_words
from spamscore.mail.framing import fields_in, framed
from spamscore.mail.message import Message
from spamscore.mail.parts import Part
from spamscore.mail.splitter import split_parts
from spamscore.mail.stamp import unstamped


def read_message(raw: bytes) -> Message:
    """Read one message. Past a limit, `past_limit` says why the rest is missing."""
    message = Message()
    if len(raw) > limits.MESSAGE_BYTES:
        message.note_limit(f"over {limits.MESSAGE_BYTES // limits.MIB} MiB")
        raw = raw[: limits.PART_TEXT_BYTES]
    raw, message.bookkeeping = unstamped(raw, within=limits.HEADER_BYTES)
    head, message.body = framed(raw, message)
    top = split_parts(head, message.body, message)
    _sort_headers(head, top, message)
    BodyReader(message).read(top)
    return message


def _sort_headers(head: bytes, top: Part, message: Message) -> None:
    for name, value in fields_in(head):
        name, value = name.lower(), value[: limits.HEADER_VALUE_CHARACTERS]
        if is_bookkeeping(name):
            message.bookkeeping.append((name, value))
            continue
        if not value.isascii():
            value = _eight_bit(value.encode("latin-1"), top.charset, message.damage)
        if name == "subject":
            whole = " ".join(decode_words(value, message.damage).split())
            value = untagged(whole)
            if value != whole:
                message.bookkeeping.append((name, whole))
            if not value:
                continue  # a filter may have added the header to hold its tag
            message.subject = message.subject or value
        message.headers.append((name, value))


def _eight_bit(value: bytes, body_charset: str, damage: set[str]) -> str:
    """RFC 6532 makes raw headers UTF-8; older senders wrote them in the body's charset."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        damage.add("8-bit-header")
        return decode_text(value, body_charset, damage)
