"""Streams the messages of an mbox. `>From ` quoting is left for `read_message` to level."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from io import BufferedIOBase

from spamscore.mail.limits import MESSAGE_BYTES

# Not every writer quotes "From " in a body, so a separator must look like one, before a header.
_REST_OF_SEPARATOR = rb"(?:(?=.{0,360} \d{4}\b).{0,300}\d:\d\d.{0,60}|\S{0,300} *\r?)\n"
_HEADER = rb"(?:(?:\xef\xbb\xbf)?[!-9;-~]+[ \t]*:|>From )"
_BOUNDARY = re.compile(rb"\nFrom (?=%b%b)" % (_REST_OF_SEPARATOR, _HEADER))
_LENGTH = re.compile(rb"\n(?i:content-length):[ \t]*(\d{1,9})\s*$", re.MULTILINE)
_EMPTY_LINE = re.compile(rb"\n\r?\n")
_MOST_INNER_SEPARATORS = 500
_BLOCK_BYTES = 65_536


def split_mbox(envelope: bytes, stream: BufferedIOBase) -> Iterator[bytes]:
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


def _pieces(envelope: bytes, stream: BufferedIOBase) -> Iterator[bytes]:
    """What lies between boundaries, less most of whatever is past the limit of a message."""
    piece, undecided = bytearray(), envelope
    # With `read1`, all that comes before damage in a compressed file is still read.
    while more := stream.read1(_BLOCK_BYTES):
        block, start = undecided + more, 0
        for boundary in _BOUNDARY.finditer(block):
            end = boundary.start() + 1
            yield bytes(piece) + block[start:end]
            piece, start = bytearray(), end
        # The next block may complete a boundary that begins in the last two lines of this one.
        end = max(start, block.rfind(b"\n", 0, block.rfind(b"\n")), len(block) - _BLOCK_BYTES)
        if len(piece) <= MESSAGE_BYTES + _BLOCK_BYTES:
            piece += block[start:end]
        undecided = block[end:]
    yield bytes(piece) + undecided


def _bytes_missing(piece: bytes) -> int:
    empty = _EMPTY_LINE.search(piece)
    length = _LENGTH.search(piece, 0, empty.start()) if empty else None
    return int(length[1]) - (len(piece) - empty.end()) if empty and length else 0
