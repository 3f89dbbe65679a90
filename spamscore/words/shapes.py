"""The form of a header value without its content, which tells what program wrote it."""

from __future__ import annotations

import re
from itertools import groupby, repeat

from spamscore.words.split import PUNCTUATION


def _kind_of_byte(character: str) -> str:
    if character.isascii() and character.isalnum():
        return "9" if character.isdigit() else "x" if character.isupper() else "a"
    if character <= " ":
        return "_"
    return character if character <= "~" else "u"


_KINDS = "".join(map(_kind_of_byte, map(chr, range(256)))).encode()
_RUN = re.compile(r"([A-Za-z0-9]+)")
_TRACE_WORDS = ("from", "by", "with", "id", "for", "via", "smtp", "esmtp", "helo", "unknown")
_KEPT_IN_TRACE = {token.encode(): token for token in (*_TRACE_WORDS, *PUNCTUATION)}
_TRACE_TOKEN = re.compile(rb"[a-z0-9_.-]+|[!-~]")
# A shape is cut short so that it recurs: the further it goes, the more it tells of content.
_TOKEN_CHARACTERS = 80
_TOKEN_SHAPE_LENGTH = 40
_TRACE_TOKENS = 30
_CHARACTERS_A_RUN = 6  # about a word's length, so that enough is read to fill a letter shape


def letter_shape(value: str, *, length: int) -> str:
    """`Robin <r2@a.org>` is `xa_<a9@a.a>`."""
    kinds = value[: _CHARACTERS_A_RUN * length].encode().translate(_KINDS)
    return bytes([kind for kind, _ in groupby(kinds)][:length]).decode()


def token_shape(value: str) -> str:
    """The kind and length of each run in a generated name: `20020822.GA17` is `d8.x4`."""
    pieces = _RUN.split(value[:_TOKEN_CHARACTERS].encode("ascii", "replace").decode())
    pieces[1::2] = [f"{_kind_of_run(run)}{len(run)}" for run in pieces[1::2]]
    shape = "".join(pieces).replace(" ", "")
    return "".join(filter(str.isprintable, shape))[:_TOKEN_SHAPE_LENGTH]


def _kind_of_run(run: str) -> str:
    return "d" if run.isdigit() else "x" if run.isupper() else "a" if run.islower() else "m"


def trace_shape(value: bytes) -> str:
    """The keywords and brackets of a lower-case Received line, each name being `x`."""
    if b"lmtp" in value:  # Dovecot's IDs are base64, whose "+" and "/" would vary the shape
        value = re.sub(rb"(with lmtp\s+id )\S+", rb"\1x", value)
    tokens = _TRACE_TOKEN.findall(value)[:_TRACE_TOKENS]
    return "_".join(map(_KEPT_IN_TRACE.get, tokens, repeat("x")))
