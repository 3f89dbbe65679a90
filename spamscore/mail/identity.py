"""What makes two copies one message, and when it arrived."""

from __future__ import annotations

import time
from binascii import crc32
from email.utils import mktime_tz, parsedate_tz
from hashlib import sha256

from spamscore.mail.message import Message

SUBJECT_CHARACTERS = 200  # as many as a lesson keeps
_DIGEST_CHARACTERS = 32
_LATEST_CLOCK_SECONDS = 24 * 3600  # by which an honest clock or time zone can be ahead


def identity_of(message: Message) -> str:
    """A digest of all that words are made from, so that one identity has one set of words."""
    # Without white space, since mail programs fold long headers each in their own way.
    head = "\0".join([f"{name} {value}" for name, value in message.headers])
    digest = sha256("".join(head.split()).encode() + b"\n")
    digest.update(message.body)
    return identity_from(digest.hexdigest()[:_DIGEST_CHARACTERS], message.subject)


def identity_from(digest: str, subject: str) -> str:
    """The digest is blind to spaces, but in a subject they make different words."""
    return f"{digest}{crc32(subject[:SUBJECT_CHARACTERS].encode()):08x}"


def digest_in(identity: str) -> str:
    return identity[:_DIGEST_CHARACTERS]


def arrival_of(message: Message) -> float | None:
    """The date that the last server wrote, which is the same for every copy.

    The sender's own Date counts only for mail that passed no server, such as sent mail.
    """
    received = message.header("received")
    try:
        parsed = parsedate_tz(received.rpartition(";")[2] if received else message.header("date"))
        arrived = float(mktime_tz((*parsed[:9], parsed[9] or 0))) if parsed else None
    except (ValueError, OverflowError, IndexError):
        return None
    return arrived if arrived and is_credible(arrived) else None


def is_credible(date: float) -> bool:
    return 0 < date < time.time() + _LATEST_CLOCK_SECONDS
