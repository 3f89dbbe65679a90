"""Opens a stream by what it holds, whatever its name."""

from __future__ import annotations

import io
import re
import sys
from typing import cast

from spamscore.mailboxes.mailbox import Fault

_UNREADABLE = {
    b"CRYPTED\x03\x07": "encrypted",
    b"-----BEGIN PGP MESSAGE": "encrypted",
    b"age-encryption.org": "encrypted",
    b"Salted__": "encrypted",
    b"\x01\x01\x01\x01": "an MMDF mailbox, which is not read",
    b"!BDN": "an Outlook store, which is not read",
    b"Dovecot-LZ4": "compressed with Dovecot's LZ4, which is not read",
}
# Only Dovecot's index says which folder a message of an mdbox is in, or whether it is deleted.
_DBOX_START = re.compile(rb"[12] M[0-9a-f]+ C[0-9a-f]+\n")
_DBOX = Fault(
    "in Dovecot's mdbox or sdbox format, which is not read: "
    "reach it over IMAP, as imaps://USER@HOST",
    is_whole_mailbox=True,
)


class Unreadable(Exception):
    """A file holds no mail that can be read."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def decompressed(stream: io.BufferedReader) -> io.BufferedIOBase:
    """Each library is imported only when met, since together they cost more than a delivery."""
    magic = stream.peek(32)[:32]
    opened: object = stream
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        opened = gzip.open(stream)  # noqa: SIM115 (the caller closes `stream`)
    elif magic.startswith(b"BZh") and magic[4:10] == b"1AY&SY":
        import bz2

        opened = bz2.open(stream)  # noqa: SIM115
    elif magic.startswith(b"\xfd7zXZ\0"):
        import lzma

        opened = lzma.open(stream)  # noqa: SIM115
    elif magic.startswith(b"\x28\xb5\x2f\xfd"):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        opened = zstd.open(stream)
    elif magic.startswith(tuple(_UNREADABLE)):
        reason = next(why for start, why in _UNREADABLE.items() if magic.startswith(start))
        raise Unreadable(Fault(reason))
    elif _DBOX_START.match(magic):
        raise Unreadable(_DBOX)
    return cast(io.BufferedIOBase, opened)
