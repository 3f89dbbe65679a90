"""What a user or a client has done to a message, as each kind of mailbox records it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from spamscore.mail.decode import decode_text, decode_words
from spamscore.mail.message import Message

# The bits of Thunderbird's X-Mozilla-Status.
_MOZILLA_READ, _MOZILLA_REPLIED, _MOZILLA_STARRED, _MOZILLA_DELETED = 1, 2, 4, 8


class Flags(NamedTuple):
    is_read: bool = False
    is_marked: bool = False  # answered or flagged
    is_deleted: bool = False
    is_draft: bool = False
    is_untouched: bool = False  # no client has listed it since it was put there


@lru_cache(maxsize=256)
def maildir_flags(letters: str, *, is_in_new: bool) -> Flags:
    return Flags(
        is_read="S" in letters,
        is_marked="R" in letters or "F" in letters,
        is_deleted="T" in letters,
        is_draft="D" in letters,
        is_untouched=is_in_new and not letters,
    )


def mbox_flags(message: Message) -> Flags:
    mozilla = re.fullmatch(r"\s*([0-9a-fA-F]{4})\s*", message.header("x-mozilla-status"))
    bits = int(mozilla[1], 16) if mozilla else 0
    letters = message.header("x-status")
    return Flags(
        is_read=bool(bits & _MOZILLA_READ) or "R" in message.header("status"),
        is_marked=bool(bits & (_MOZILLA_REPLIED | _MOZILLA_STARRED) or {"A", "F"} & set(letters)),
        is_deleted=bool(bits & _MOZILLA_DELETED) or "D" in letters,
        is_draft="T" in letters,
    )


def gmail_labels(message: Message) -> list[str]:
    """The folders of a message in a Takeout file."""
    value = message.header("x-gmail-labels")
    text = decode_words(decode_text(value.encode("latin-1"), "", set()), set())
    return [" ".join(label.split()).strip('"') for label in re.findall(r'\s*"[^"]*"|[^,]+', text)]
