"""More mail than a corpus has, made by copying its messages."""

import re
import zlib

_ENVELOPE = re.compile(rb"\AFrom [^\n]*\n")


def with_new_identity(raw: bytes, copy: int) -> bytes:
    return b"X-Copy: %d\n" % copy + _ENVELOPE.sub(b"", raw)


def respelled(raw: bytes, copy: int) -> bytes:
    """Each copy but the first also spells a tenth of the words in its own way."""

    def word(found: re.Match[bytes]) -> bytes:
        is_changed = zlib.crc32(found[0], copy) % 10 == 0
        return found[0] + b"q%d" % copy if is_changed else found[0]

    head, gap, body = raw.partition(b"\n\n")
    if copy:
        body = re.sub(rb"(?<= )[a-z]{5,}(?= )", word, body)
    return with_new_identity(head + gap + body, copy)
