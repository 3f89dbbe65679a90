"""One message's bytes into what a scan remembers of it, and what a lesson needs."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from hashlib import sha256
from types import MappingProxyType
from typing import NamedTuple

from spamscore.lessons.lesson import Lesson
from spamscore.mail.addresses import recipients_of, sender_of
from spamscore.mail.decode import decode_words
from spamscore.mail.identity import SUBJECT_CHARACTERS, arrival_of, identity_of
from spamscore.mail.read import read_message
from spamscore.mail.stamp import VERDICT, read_stamp, scored_verdict
from spamscore.mail.trace import trace_of
from spamscore.mailboxes.addresses import STANDARD_INPUT
from spamscore.mailboxes.flags import Flags, gmail_labels, mbox_flags
from spamscore.mailboxes.mailbox import Fault, RawMessage
from spamscore.words import TOKENIZER, words_of

_SHOWN_CHARACTERS = 200
_LONGEST_ID = 1000  # RFC 5322's longest line


class Summary(NamedTuple):
    """Enough to place a message on the next scan without opening it."""

    identity: str
    number: int  # its place in an mbox, from 1
    fault: Fault | None = None
    verdict: str = ""  # of our stamp, if that has a score
    arrived: float = 0.0
    flags: Flags | None = None  # an mbox keeps them inside the message
    labels: tuple[str, ...] = ()  # Gmail Takeout's
    recipients: tuple[str, ...] = ()  # only if the user may have sent it
    digest: str = ""  # of its bytes, if it is in an mbox, which changes whenever mail comes


class Draft(NamedTuple):
    """A lesson that nothing has been made of yet, with its words."""

    lesson: Lesson
    words: bytes
    raw: bytes = b""  # only if it cannot be read again


class Opened(NamedTuple):
    address: str  # of its entry
    summary: Summary
    draft: Draft | None = None


def open_message(
    found: RawMessage,
    *,
    is_sent: bool = False,
    wants_draft: Callable[[str], bool] = bool,
    by_digest: Mapping[str, Summary] = MappingProxyType({}),
) -> Opened:
    """`wants_draft` is asked with the identity, since words are most of the cost.

    `by_digest` is what the last scan found in mboxes.
    """
    entry = found.entry
    if found.fault:
        return Opened(entry.address, Summary("", found.number, found.fault))
    digest = f"{is_sent:d}{sha256(found.raw).hexdigest()[:32]}" if found.number else ""
    if (known := by_digest.get(digest)) and not wants_draft(known.identity):
        return Opened(entry.address, known._replace(number=found.number))
    message = read_message(found.raw)
    dated = arrival_of(message)
    stamp = message.header(VERDICT.lower())[:_SHOWN_CHARACTERS] if message.bookkeeping else ""
    may_be_in_mbox = bool(message.bookkeeping) and not entry.is_one_message
    labels = gmail_labels(message) if may_be_in_mbox else []
    summary = Summary(
        identity=identity_of(message),
        number=found.number,
        verdict=scored_verdict(stamp) if stamp else "",
        arrived=dated or entry.delivered or time.time(),
        flags=mbox_flags(message) if may_be_in_mbox else None,
        labels=tuple(labels),
        recipients=tuple(recipients_of(message)) if is_sent or labels else (),
        digest=digest,
    )
    if not wants_draft(summary.identity):
        return Opened(entry.address, summary)
    sender_address = sender_of(message)
    lesson = Lesson(
        identity=summary.identity,
        tokenizer=TOKENIZER,
        arrived=summary.arrived,
        dated=dated is not None,
        message_id=message.header("message-id").strip()[:_LONGEST_ID],
        sender=" ".join(decode_words(message.header("from"), set()).split())[:_SHOWN_CHARACTERS],
        sender_address=sender_address,
        subject=message.subject[:SUBJECT_CHARACTERS],
        stamp=stamp,
        bits=read_stamp(stamp)[1] if summary.verdict else None,
        trace=trace_of(message, sender_address),
    )
    raw = found.raw if entry.address == STANDARD_INPUT and not found.number else b""
    return Opened(entry.address, summary, Draft(lesson, "\n".join(words_of(message)).encode(), raw))
