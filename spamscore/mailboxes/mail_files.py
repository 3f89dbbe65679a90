"""The messages in one file of a mailbox. Files are only ever read."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple, cast

from spamscore.mail.framing import BYTE_ORDER_MARK
from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.mailboxes.addresses import (
    MAILDIR_FLAGS,
    STANDARD_INPUT,
    numbered,
    storable,
    without_flags,
)
from spamscore.mailboxes.compression import Unreadable, decompressed
from spamscore.mailboxes.flags import Flags, maildir_flags
from spamscore.mailboxes.mailbox import VANISHED, CopyMark, Fault, RawMessage
from spamscore.mailboxes.mbox import split_mbox
from spamscore.mailboxes.recognising import fault_in

_ENVELOPE = re.compile(rb"From (?! *:)")
_LONGEST_FLAGS = 40  # the standard letters, and Dovecot's 26 for keywords


class MailFile(NamedTuple):
    """A mailbox's `Entry` on this machine."""

    address: str
    is_one_message: bool  # whatever its body holds; otherwise it may be an mbox
    size: int = 0
    delivered: float = 0.0  # the file's time, which moving it leaves alone
    inode: int = 0
    unlisted_because: str = ""  # set when this stands for a folder that could not be listed

    @property
    def flags(self) -> Flags:
        found = MAILDIR_FLAGS.search(self.address, max(0, len(self.address) - _LONGEST_FLAGS))
        is_in_new = self.address.rpartition("/")[0].endswith("/new")
        return maildir_flags(found[1] if found else "", is_in_new=is_in_new)

    @property
    def can_be_read_again(self) -> bool:
        return self.size > 0  # a pipe has no size

    @property
    def content_mark(self) -> str:
        """The name is there because inodes are reused; its flags are not, because they change."""
        name = self.address.rpartition("/")[2].partition("2,")[0].rstrip(":!;")
        return f"{self.inode} {self.size} {self.delivered.hex()} {name}"

    @property
    def copy_mark(self) -> CopyMark:
        holder, _, name = without_flags(self.address).rpartition("/")
        # Servers and sync tools add their own fields after a comma.
        return CopyMark(storable(f"{holder}/{name.partition(',')[0]}"))


def read_file(file: MailFile) -> Iterator[RawMessage]:
    """Each message in a file. A fault ends the file, and is never raised."""
    try:
        if file.unlisted_because:
            raise Unreadable(Fault(f"unreadable: {file.unlisted_because}", may_pass=True))
        if file.address == STANDARD_INPUT:
            if sys.stdin is None:
                raise Unreadable(Fault("closed"))
            yield from _messages(file, cast(io.BufferedReader, sys.stdin.buffer))
        elif "#" in file.address and (place := numbered(file.address)):
            mbox, number = place
            messages = enumerate(read_file(MailFile(mbox, is_one_message=False)), 1)
            if not (found := next((each for at, each in messages if at == number), None)):
                raise Unreadable(Fault("no such message"))
            yield found._replace(entry=file, number=0)
        else:
            with open(file.address, "rb") as stream:
                yield from _messages(file, stream)
    except Unreadable as error:
        yield RawMessage(file, b"", fault=error.fault)
    except FileNotFoundError:
        yield RawMessage(file, b"", fault=VANISHED)
    except Exception as error:  # each decompressor has errors of its own
        reason = error.strerror if isinstance(error, OSError) else None
        fault = Fault(f"unreadable: {reason or 'damaged compression'}", may_pass=bool(reason))
        yield RawMessage(file, b"", fault=fault)


def is_mbox(path: str) -> bool:
    try:
        with open(path, "rb") as stream:
            return _is_envelope(_first_line(decompressed(stream)))
    except Exception:  # `read_file` will report it
        return False


def _first_line(stream: io.BufferedIOBase) -> bytes:
    line = stream.readline(4096)
    for _ in range(8):
        if line.removeprefix(BYTE_ORDER_MARK).strip():
            break
        line = stream.readline(4096)
    return line


def _is_envelope(line: bytes) -> bool:
    return bool(_ENVELOPE.match(line.removeprefix(BYTE_ORDER_MARK)))


def _messages(file: MailFile, raw_stream: io.BufferedReader) -> Iterator[RawMessage]:
    stream = decompressed(raw_stream)
    first = _first_line(stream)
    if not file.is_one_message and _is_envelope(first):
        if first.count(b"\r") > 2:
            reason = "an mbox with bare CR line ends, which must first be changed to LF"
            raise Unreadable(Fault(reason))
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


def _checked(file: MailFile, raw: bytes, number: int, *, in_mbox: bool = False) -> RawMessage:
    in_maildir = file.address.rpartition("/")[0].rpartition("/")[2] in ("cur", "new")
    fault = fault_in(raw, is_in_folder=in_maildir, is_in_mbox=in_mbox)
    return RawMessage(file, b"" if fault else raw, number, fault)
