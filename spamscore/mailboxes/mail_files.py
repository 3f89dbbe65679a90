"""The messages in one file of a store. Files are only ever read."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Iterator
from typing import IO, NamedTuple, cast

from spamscore.mail.framing import BYTE_ORDER_MARK
from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.mailboxes.compression import Unreadable, decompressed
from spamscore.mailboxes.mbox import split_mbox

STANDARD_INPUT = "-"

_FLAGS = re.compile(r"[:!;]2,([A-Za-z]*)$")
_KNOWN_HEADER = re.compile(
    rb"(?i)(?:^|[\r\n])(?:\xef\xbb\xbf)?(?:from|to|subject|date|received|message-id|return-path"
    rb"|mime-version|content-type|delivered-to|sender|reply-to|cc)[ \t]*:"
)
_USUAL_START = re.compile(rb"Re(?:ceived|turn-Path): |Delivered-To: |X-Spamscore-Verdict: ")
_FIRST_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:>?From |[!-9;-~]+[ \t]*:)")
_EMPTY_LINE = re.compile(rb"\S[ \t\r]*\n\r?\n")
_ENVELOPE = re.compile(rb"From (?! *:)")


class MailFile(NamedTuple):
    path: str
    is_one_message: bool  # whatever its body holds; otherwise it may be an mbox
    size: int = 0
    modified: float = 0.0
    inode: int = 0

    @property
    def flags(self) -> str:
        """Maildir flags."""
        found = _FLAGS.search(self.path, max(0, len(self.path) - 32))
        return found[1] if found else ""


class Stored(NamedTuple):
    """A message in a file, or the reason why there is none."""

    file: MailFile
    raw: bytes
    number: int = 0  # its place in an mbox, from 1
    problem: str = ""

    @property
    def where(self) -> str:
        return located(self.file.path, self.number)


def located(path: str, number: int) -> str:
    return f"{path}#{number}" if number else path


def numbered(path: str) -> tuple[str, int] | None:
    """The mbox and the number, if the path names one of its messages as `located` does."""
    mbox, _, number = path.rpartition("#")
    is_number = number.isdecimal() and len(number) < 10
    if is_number and not os.path.exists(path) and os.path.isfile(mbox):
        return mbox, int(number)
    return None


def without_flags(path: str) -> str:
    """A path that stays the same when a maildir message is read or flagged."""
    return _FLAGS.sub("", path).replace("/new/", "/cur/")


def read_file(file: MailFile) -> Iterator[Stored]:
    """Each message in a file. A fault ends the file with a `problem`, and is never raised."""
    try:
        if file.path == STANDARD_INPUT:
            if sys.stdin is None:
                raise Unreadable("closed")
            yield from _messages(file, cast(io.BufferedReader, sys.stdin.buffer))
        elif "#" in file.path and (place := numbered(file.path)):
            messages = enumerate(read_file(MailFile(place[0], False)), 1)
            if not (found := next((each for at, each in messages if at == place[1]), None)):
                raise Unreadable("no such message")
            yield found._replace(file=file, number=0)
        else:
            with open(file.path, "rb") as stream:
                yield from _messages(file, stream)
    except Unreadable as error:
        yield Stored(file, b"", problem=str(error))
    except FileNotFoundError:
        yield Stored(file, b"", problem="vanished")
    except Exception as error:  # each decompressor has errors of its own
        reason = error.strerror if isinstance(error, OSError) else None
        yield Stored(file, b"", problem=f"unreadable: {reason or 'damaged compression'}")


def is_mbox(path: str) -> bool:
    try:
        with open(path, "rb") as stream:
            return _is_envelope(_first_line(decompressed(stream)))
    except Exception:  # `read_file` will report it
        return False


def _first_line(stream: IO[bytes]) -> bytes:
    line = stream.readline(4096)
    for _ in range(8):
        if line.removeprefix(BYTE_ORDER_MARK).strip():
            break
        line = stream.readline(4096)
    return line


def _is_envelope(line: bytes) -> bool:
    return bool(_ENVELOPE.match(line.removeprefix(BYTE_ORDER_MARK)))


def _messages(file: MailFile, raw_stream: io.BufferedReader) -> Iterator[Stored]:
    stream = decompressed(raw_stream)
    first = _first_line(stream)
    if not file.is_one_message and _is_envelope(first):
        if first.count(b"\r") > 2:
            raise Unreadable("an mbox with bare CR line ends, which must first be changed to LF")
        messages = split_mbox(first, stream)
        raw, following = next(messages), next(messages, None)
        if following is None:
            yield _checked(file, raw, 0, in_mbox=True)
            return
        yield _checked(file, raw, 1, in_mbox=True)
        yield _checked(file, following, 2, in_mbox=True)
        for number, raw in enumerate(messages, 3):
            yield _checked(file, raw, number, in_mbox=True)
    elif first.strip().isdigit() and len(first) < 16:  # Apple's .emlx starts with a byte count
        yield _checked(file, stream.read(min(int(first), MESSAGE_BYTES + 1)), 0)
    else:
        # Asking for the whole limit at once would allocate it for every message.
        raw = first + stream.read(min(file.size, MESSAGE_BYTES))
        if stream.peek(1):  # type: ignore[attr-defined]
            raw += stream.read(max(1, MESSAGE_BYTES + 1 - len(raw)))
        yield _checked(file, raw, 0)


def _checked(file: MailFile, raw: bytes, number: int, in_mbox: bool = False) -> Stored:
    if _USUAL_START.match(raw):
        return Stored(file, raw, number)
    if not raw or raw.isspace():
        return Stored(file, b"", number, "empty")
    start = raw[:65536]
    empty = _EMPTY_LINE.search(start)
    head = start[: empty.end()] if empty else start
    is_binary = b"\0" in head[:512] and not _FIRST_LINE.match(head)
    if is_binary or not (_KNOWN_HEADER.search(head) or _is_all_headers(head, file)):
        return Stored(file, b"", number, "not mail")
    if in_mbox and b"\nFrom: Mail System Internal Data <" in head and b"\nX-IMAP:" in head:
        return Stored(file, b"", number, "the mailbox's own record, not mail")
    return Stored(file, raw, number)


def _is_all_headers(head: bytes, file: MailFile) -> bool:
    """Odd mail may have no usual header, but then its place or its length must vouch for it."""
    in_maildir = os.path.basename(os.path.dirname(file.path)) in ("cur", "new")
    vouched = in_maildir or len(head) == 65536 or head.startswith(b"From ")
    return vouched and bool(_FIRST_LINE.match(head))
