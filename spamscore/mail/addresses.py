"""Whom a message says that it is from, and to."""

from __future__ import annotations

import re

from spamscore.mail.decode import decode_words
from spamscore.mail.message import Message

_ONE_ADDRESS = re.compile(
    r'\s*(?:(?>"[^"\\]*"|[^"<>()\\,;:@]++)*+<([\w.+=-]+@[\w.-]+)>|([\w.+=-]+@[\w.-]+))\s*'
)


def sender_of(message: Message) -> str:
    """The one address in From, or the empty string if there is none or more than one."""
    values = [value for name, value in message.headers if name == "from"]
    if len(values) == 1 and (plain := _ONE_ADDRESS.fullmatch(values[0])):
        return (plain[1] or plain[2]).lower()
    found = _addresses(values)
    return found[0] if len(found) == 1 else ""


def shown_sender(message: Message) -> str:
    """From as a reader sees it, on one line."""
    return " ".join(decode_words(message.header("from"), set()).split())


def recipients_of(message: Message) -> list[str]:
    return _addresses([value for name, value in message.headers if name in ("to", "cc", "bcc")])


def _addresses(values: list[str]) -> list[str]:
    from email.utils import getaddresses  # slow to import, and most deliveries do without

    try:
        return [address.lower() for _, address in getaddresses(values[:3]) if "@" in address]
    except RecursionError:  # nested comments
        return []
