"""One message's bytes into what a scan remembers of it, and what a lesson needs."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping
from hashlib import sha256
from types import MappingProxyType
from typing import NamedTuple

from spamscore.lessons.lesson import Lesson
from spamscore.mail.addresses import recipients_of, sender_of, shown_sender
from spamscore.mail.identity import SUBJECT_CHARACTERS, arrival_of, identity_of
from spamscore.mail.message import Message
from spamscore.mail.read import read_message
from spamscore.mail.stamp import BY_RULE, EVIDENCE, VERDICT, read_stamp, scored_verdict
from spamscore.mail.trace import trace_of
from spamscore.mailboxes.addresses import STANDARD_INPUT
from spamscore.mailboxes.flags import Flags, gmail_labels, mbox_flags
from spamscore.mailboxes.mailbox import Fault, RawMessage
from spamscore.parallel import TwoSteps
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


class _Parsed(NamedTuple):
    found: RawMessage
    message: Message
    digest: str


class _Wordless(NamedTuple):
    found: RawMessage
    message: Message
    summary: Summary
    lesson: Lesson


def message_opener(
    *,
    sent: Collection[str] = (),
    wants_draft: Callable[[str, str], bool] = lambda _address, _identity: True,
    by_digest: Mapping[str, Summary] = MappingProxyType({}),
) -> Callable[[RawMessage], Opened]:
    """`wants_draft` is asked with an address and an identity, since words are most of the cost.

    `sent` has the addresses in Sent, and `by_digest` what the last scan found in mboxes.
    """

    def parse(found: RawMessage) -> Opened | _Parsed:
        address = found.entry.address
        if found.fault:
            return Opened(address, Summary("", found.number, found.fault))
        digest = f"{address in sent:d}{sha256(found.raw).hexdigest()[:32]}" if found.number else ""
        if (known := by_digest.get(digest)) and not wants_draft(address, known.identity):
            return Opened(address, known._replace(number=found.number))
        return _Parsed(found, read_message(found.raw), digest)

    def describe(parsed: Opened | _Parsed) -> Opened | _Wordless:
        if isinstance(parsed, Opened):
            return parsed
        address, message = parsed.found.entry.address, parsed.message
        dated = arrival_of(message)
        summary = _summary(parsed, dated, is_sent=address in sent)
        if not wants_draft(address, summary.identity):
            return Opened(address, summary)
        lesson = _lesson(message, summary, is_dated=dated is not None)
        return _Wordless(parsed.found, message, summary, lesson)

    return TwoSteps(parse, TwoSteps(describe, _with_words))


def _stamp_in(message: Message) -> str:
    return message.header(VERDICT.lower())[:_SHOWN_CHARACTERS] if message.bookkeeping else ""


def _summary(parsed: _Parsed, dated: float | None, *, is_sent: bool) -> Summary:
    entry, message = parsed.found.entry, parsed.message
    stamp = _stamp_in(message)
    may_be_in_mbox = bool(message.bookkeeping) and not entry.is_one_message
    labels = gmail_labels(message) if may_be_in_mbox else []
    return Summary(
        identity=identity_of(message),
        number=parsed.found.number,
        verdict=scored_verdict(stamp) if stamp else "",
        arrived=dated or entry.delivered or time.time(),
        flags=mbox_flags(message) if may_be_in_mbox else None,
        labels=tuple(labels),
        recipients=tuple(recipients_of(message)) if is_sent or labels else (),
        digest=parsed.digest,
    )


def _lesson(message: Message, summary: Summary, *, is_dated: bool) -> Lesson:
    sender_address, stamp = sender_of(message), _stamp_in(message)
    return Lesson(
        identity=summary.identity,
        tokenizer=TOKENIZER,
        arrived=summary.arrived,
        dated=is_dated,
        message_id=message.header("message-id").strip()[:_LONGEST_ID],
        sender=shown_sender(message)[:_SHOWN_CHARACTERS],
        sender_address=sender_address,
        subject=message.subject[:SUBJECT_CHARACTERS],
        stamp=stamp,
        bits=read_stamp(stamp)[1] if summary.verdict else None,
        # Exim keeps only the first word of our report as the verdict, and the rest as evidence.
        is_overruled=bool(stamp) and BY_RULE in stamp + message.header(EVIDENCE.lower()),
        trace=trace_of(message, sender_address),
    )


def _with_words(described: Opened | _Wordless) -> Opened:
    if isinstance(described, Opened):
        return described
    found = described.found
    words = "\n".join(words_of(described.message)).encode()
    raw = found.raw if found.entry.address == STANDARD_INPUT and not found.number else b""
    return Opened(found.entry.address, described.summary, Draft(described.lesson, words, raw))


open_message = message_opener()
