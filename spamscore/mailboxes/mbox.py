"""Streams the messages of an mbox. `>From ` quoting is left for `read_message` to level."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import IO

from spamscore.mail.limits import MESSAGE_BYTES

# Not every writer quotes "From " in a body, so a separator must look like one.
_SEPARATOR = re.compile(rb"From (?:(?=.{0,360} \d{4}\b).{0,300}\d:\d\d.{0,60}|\S{0,300} *\r?)\n")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[!-9;-~]+[ \t]*:|>From ")
_LENGTH = re.compile(rb"(?im)^content-length:[ \t]*(\d{1,9})\s*$")
_EMPTY_LINE = re.compile(rb"\n\r?\n")
_MOST_INNER_SEPARATORS = 500


def split_mbox(envelope: bytes, stream: IO[bytes]) -> Iterator[bytes]:
    """The messages of a stream whose first line, `envelope`, has been read."""
    pieces = _pieces(envelope, stream)
    ahead: deque[bytes] = deque()
    while piece := ahead.popleft() if ahead else next(pieces, b""):
        # In mboxcl2 a body may hold separators. Content-Length is believed if it ends on one.
        missing = _bytes_missing(piece)
        joined = 0
        while 0 < missing < MESSAGE_BYTES and joined < _MOST_INNER_SEPARATORS:
            if joined == len(ahead):
                if not (following := next(pieces, b"")):
                    break
                ahead.append(following)
            missing -= len(ahead[joined])
            joined += 1
        if joined and -2 <= missing <= 0:
            piece += b"".join([ahead.popleft() for _ in range(joined)])
        yield piece


def _pieces(envelope: bytes, stream: IO[bytes]) -> Iterator[bytes]:
    lines, size, separator = [envelope], 0, b""
    for line in iter(partial(stream.readline, MESSAGE_BYTES), b""):
        if separator:
            if _HEADER.match(line):
                yield b"".join(lines)
                lines, size = [], 0
            lines.append(separator)
            separator = b""
        if line.startswith(b"From ") and _SEPARATOR.match(line):
            separator = line
        elif size <= MESSAGE_BYTES:
            lines.append(line)
            size += len(line)
    yield b"".join([*lines, separator])


def _bytes_missing(piece: bytes) -> int:
    empty = _EMPTY_LINE.search(piece)
    length = _LENGTH.search(piece, 0, empty.start()) if empty else None
    return int(length[1]) - (len(piece) - empty.end()) if empty and length else 0
