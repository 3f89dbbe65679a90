"""One stored message into what a scan remembers of it, and what a lesson needs."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from spamscore.lessons.lesson import Lesson
from spamscore.mail.authentication import recipients_of, sender_facts
from spamscore.mail.decode import decode_words
from spamscore.mail.identity import arrival_of, identity_of
from spamscore.mail.read import read_message
from spamscore.mail.stamp import VERDICT, read_stamp
from spamscore.mailboxes.mail_files import STANDARD_INPUT, Stored
from spamscore.mailboxes.roles import gmail_labels, mbox_flags
from spamscore.words import TOKENIZER, words_of

_SHOWN_CHARACTERS = 200


class Seen(NamedTuple):
    """Enough to place a message on the next scan without opening its file."""

    identity: str
    number: int
    problem: str = ""
    verdict: str = ""  # of our stamp
    arrived: float = 0.0
    flags: str = ""  # an mbox's marks, as maildir flags
    labels: tuple[str, ...] = ()  # Gmail Takeout's
    recipients: tuple[str, ...] = ()  # only if the user may have sent it


class Reading(NamedTuple):
    path: str
    seen: Seen
    lesson: Lesson | None = None  # as yet without a label
    words: bytes = b""
    raw: bytes = b""  # only if it cannot be read again


def read_for_learning(
    stored: Stored, is_sent: bool = False, wants_words: Callable[[str], bool] = bool
) -> Reading:
    """`wants_words` is asked with the identity. Without words there is no lesson."""
    file = stored.file
    if stored.problem:
        return Reading(file.path, Seen("", stored.number, stored.problem))
    message = read_message(stored.raw)
    if message.past_limit:
        return Reading(file.path, Seen("", stored.number, f"past a limit: {message.past_limit}"))
    identity, dated = identity_of(message), arrival_of(message)
    arrived = dated or file.modified or time.time()
    stamp = message.header(VERDICT.lower())[:_SHOWN_CHARACTERS] if message.bookkeeping else ""
    flags, labels = "", []
    if message.bookkeeping and not file.is_one_message:
        flags, labels = mbox_flags(message), gmail_labels(message)
    recipients = recipients_of(message) if is_sent or labels else []
    verdict = read_stamp(stamp)[0] if stamp else ""
    seen = Seen(identity, stored.number, "", verdict, arrived, flags, (*labels,), (*recipients,))
    if not wants_words(identity):
        return Reading(file.path, seen)
    lesson = Lesson(
        identity=identity,
        label="",
        history="",
        explicit=False,
        correction=False,
        places="",
        arrived=arrived,
        dated=dated is not None,
        tokenizer=TOKENIZER,
        origin="",
        message_id=message.header("message-id").strip()[:1000],
        sender=" ".join(decode_words(message.header("from"), set()).split())[:_SHOWN_CHARACTERS],
        subject=message.subject[:_SHOWN_CHARACTERS],
        stamp=stamp,
        sender_facts=sender_facts(message),
    )
    raw = stored.raw if file.path == STANDARD_INPUT and not stored.number else b""
    return Reading(file.path, seen, lesson, "\n".join(words_of(message)).encode(), raw)


def storable(path: str) -> str:
    """A path as valid text, whatever bytes its name has."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")
