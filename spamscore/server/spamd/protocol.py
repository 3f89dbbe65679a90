"""The spamd wire format: bytes into a request, and a reply into bytes."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from spamscore.server.refusal import Refusal

WITHOUT_MESSAGE = ("PING", "SKIP")
VERBS = (
    *("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS", "TELL"),
    *WITHOUT_MESSAGE,
)
PONG = b"SPAMD/1.5 0 PONG\r\n"

_HEAD_BYTES = 8192  # real clients send under 200
_MOST_LENGTH_DIGITS = 19  # a 64-bit size; `int` refuses thousands of them
_FIRST_LINE = re.compile(rb"([A-Z_]+) SPAMC/(\d{1,3})\.(\d{1,3})\r?\n")
_HEAD_END = re.compile(rb"\n\r?\n")


class Request(NamedTuple):
    verb: str
    version: tuple[int, int]
    headers: dict[str, str]  # by lower-case name
    start: int  # where the message lies in the bytes received
    end: int | None  # None until the client stops sending, if it gave no length


class Answer(NamedTuple):
    reply: bytes
    outcome: str  # for the log


def parse_head(data: bytearray, max_size: int) -> Request | None:
    """The request that `data` begins, or None until its head is whole."""
    first = _FIRST_LINE.match(data)
    if not first:
        if b"\n" in data or len(data) > _HEAD_BYTES:
            raise Refusal("bad request: start with VERB SPAMC/1.5")
        return None
    verb, version = first[1].decode(), (int(first[2]), int(first[3]))
    if verb not in VERBS:
        raise Refusal(f"unknown verb: there are {', '.join(VERBS)}")
    if verb in WITHOUT_MESSAGE:  # older clients send no empty line after these
        return Request(verb=verb, version=version, headers={}, start=0, end=0)
    empty = _HEAD_END.search(data, 0, _HEAD_BYTES)
    if not empty:
        if len(data) > _HEAD_BYTES:
            raise Refusal(f"the request's headers are over {_HEAD_BYTES} bytes")
        return None
    headers = _headers(data[first.end() : empty.start()].decode(errors="replace"))
    length, start = _length(headers, max_size), empty.end()
    if headers.get("compress", "zlib") != "zlib":
        raise Refusal("the only compression is zlib")
    end = None if length is None else start + length
    return Request(verb=verb, version=version, headers=headers, start=start, end=end)


def _length(headers: dict[str, str], max_size: int) -> int | None:
    length = headers.get("content-length")
    if length is None:
        return None
    if not (length.isascii() and length.isdecimal() and len(length) <= _MOST_LENGTH_DIGITS):
        raise Refusal("Content-length must give the number of bytes")
    if int(length) > max_size:
        raise too_large(max_size)
    return int(length)


def _headers(text: str) -> dict[str, str]:
    headers: dict[str, str] = {}
    for line in text.split("\n") if text else ():
        name, colon, value = line.partition(":")
        if not colon or name.lower() in headers:
            raise Refusal("bad header line: give each as Name: value, once")
        headers[name.lower()] = value.strip()
    return headers


def message_of(request: Request, data: bytearray, max_size: int) -> bytes:
    # To answer for a part would cut the mail short.
    if request.end is not None and data[request.end :].strip():
        raise Refusal("the message is longer than Content-length")
    sent = bytes(memoryview(data)[request.start : request.end])
    if "compress" not in request.headers:
        return sent
    stream = zlib.decompressobj()
    try:
        raw = stream.decompress(sent, max_size + 1)
    except zlib.error:
        raise Refusal("the message is not zlib data") from None
    if len(raw) > max_size:
        raise too_large(max_size)
    if not stream.eof or stream.unused_data:
        raise Refusal("the message is not one whole zlib stream")
    return raw


def too_large(max_size: int) -> Refusal:
    return Refusal(f"the message is over {max_size} bytes: see --max-size")


def reply(request: Request, *, headers: Iterable[str] = (), body: bytes = b"") -> bytes:
    # Exim speaks 1.2, and fails on a length ahead of the score.
    length = [f"Content-length: {len(body)}"] if request.version >= (1, 3) else []
    return "\r\n".join(["SPAMD/1.1 0 EX_OK", *length, *headers, "", ""]).encode() + body


def refused(refusal: Refusal) -> Answer:
    # One line only. spamc ignores the code, and would take an empty line for success.
    line = f"SPAMD/1.1 {refusal.code} {refusal}\r\n"
    outcome = f"error {refusal.code}: {refusal}"
    return Answer(reply=line.encode("ascii", "backslashreplace"), outcome=outcome)
