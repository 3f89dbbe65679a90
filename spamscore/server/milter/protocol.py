"""The milter wire format, as libmilter's mfdef.h defines it.

A packet is its length, a command letter and data. Texts in the data end with a zero byte.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Final, NamedTuple

from spamscore.mail.limits import MIB
from spamscore.server.refusal import Refusal

NEGOTIATE: Final = ord("O")
MACROS: Final = ord("D")  # the server's variables, for the command that follows
CONNECT: Final = ord("C")
HELO: Final = ord("H")
MAIL: Final = ord("M")
RECIPIENT: Final = ord("R")
DATA: Final = ord("T")
UNKNOWN: Final = ord("U")  # an SMTP command that the server does not know
HEADER: Final = ord("L")
END_OF_HEADERS: Final = ord("N")
BODY: Final = ord("B")
END_OF_MESSAGE: Final = ord("E")
ABORT: Final = ord("A")
NEXT_CLIENT: Final = ord("K")
QUIT: Final = ord("Q")

_OLDEST_VERSION = 2
_NEWEST_VERSION = 6
_EDIT_HEADERS = 0x01 | 0x10  # SMFIF_ADDHDRS and SMFIF_CHGHDRS
_CHOOSE_MACROS = 0x100  # SMFIF_SETSYMLIST
# These stages' macros decide who is scored and by what, so they are not left to main.cf.
_MACROS_BY_STAGE = {2: b"{auth_authen}", 3: b"{rcpt_addr} {rcpt_mailer}"}  # MAIL and RCPT
_NOT_SENT = {END_OF_HEADERS: 0x40, UNKNOWN: 0x100, DATA: 0x200}  # SMFIP_NO*
# SMFIP_NR_*. With all of them, a message costs one round trip.
_NO_REPLY = {
    HEADER: 0x80,
    CONNECT: 0x1000,
    HELO: 0x2000,
    MAIL: 0x4000,
    RECIPIENT: 0x8000,
    DATA: 0x10000,
    UNKNOWN: 0x20000,
    END_OF_HEADERS: 0x40000,
    BODY: 0x80000,
}
_LEADING_SPACE = 0x100000  # SMFIP_HDR_LEADSPC
_PACKET_BYTES = MIB  # the most that libmilter can be built to take
# Of one name. Postfix rereads the headers for each deletion, and its cleanup process panics at
# 10,000 backward jumps in a queue file: one for each deletion, times the earlier milters' edits.
_MOST_DELETIONS = 500
_NUMBER = struct.Struct("!I")
_OPTIONS = struct.Struct("!III")  # version, actions, steps


class Agreement(NamedTuple):
    reply: bytes
    awaited: frozenset[int]  # the commands after which the server waits for CONTINUE
    # Whether values go with the space after the colon, both ways. If not, the server sees to it.
    keeps_space: bool


def take_packets(received: bytearray) -> Iterator[tuple[int, bytes]]:
    """Remove the whole packets from `received`, giving each one's command and data."""
    data, start, last_start = bytes(received), 0, len(received) - _NUMBER.size
    while start <= last_start:
        (length,) = _NUMBER.unpack_from(data, start)
        if not 0 < length <= _PACKET_BYTES:
            raise Refusal("this is not a milter packet")
        end = start + 4 + length
        if end > len(data):
            break
        yield data[start + 4], data[start + 5 : end]
        start = end
    del received[:start]


def negotiate(offer: bytes, *, is_tcp: bool) -> Agreement:
    """Ask for nothing that was not offered."""
    if len(offer) < _OPTIONS.size:
        raise Refusal("the options are cut short")
    version, actions, steps = _OPTIONS.unpack_from(offer)
    if version < _OLDEST_VERSION:
        raise Refusal(f"the protocol is older than version {_OLDEST_VERSION}")
    if actions & _EDIT_HEADERS != _EDIT_HEADERS:
        raise Refusal("the mail server does not let us add and delete headers")
    version = min(version, _NEWEST_VERSION)
    actions &= _EDIT_HEADERS | (_CHOOSE_MACROS if version == _NEWEST_VERSION else 0)
    steps &= sum(_NOT_SENT.values()) | sum(_NO_REPLY.values()) | _LEADING_SPACE
    if is_tcp:
        # Without a reply here, Nagle's algorithm holds the message back for our delayed ACK: 40 ms.
        steps &= ~(_NOT_SENT[DATA] | _NO_REPLY[DATA])
    data = _OPTIONS.pack(version, actions, steps)
    if actions & _CHOOSE_MACROS:
        for stage, names in _MACROS_BY_STAGE.items():
            data += _NUMBER.pack(stage) + names + b"\0"
    awaited = frozenset(command for command, flag in _NO_REPLY.items() if not steps & flag)
    return Agreement(
        reply=_packet(b"O", data), awaited=awaited, keeps_space=bool(steps & _LEADING_SPACE)
    )


def texts_in(data: bytes) -> list[str]:
    return data.decode(errors="replace").split("\0")


def macros_in(data: bytes) -> dict[str, str]:
    """By name, without the braces that longer names may have."""
    texts = texts_in(data)
    return {name.strip("{}"): value for name, value in zip(texts[::2], texts[1::2], strict=False)}


def _packet(command: bytes, data: bytes = b"") -> bytes:
    return _NUMBER.pack(len(data) + 1) + command + data


CONTINUE: Final = _packet(b"c")  # at the end of a message, this accepts it


def insert_on_top(name: str, value: str) -> bytes:
    return _packet(b"i", _NUMBER.pack(0) + f"{name}\0{value}\0".encode("ascii"))


def delete_all(name: str, *, count: int) -> bytes:
    """The last goes first, because Postfix renumbers those that are left."""
    emptied = f"{name}\0\0".encode("ascii")
    indexes = range(min(count, _MOST_DELETIONS), 0, -1)
    return b"".join(_packet(b"m", _NUMBER.pack(index) + emptied) for index in indexes)


def smtp_reply(line: str) -> bytes:
    return _packet(b"y", f"{line}\0".encode("ascii"))
