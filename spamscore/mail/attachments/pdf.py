"""The links of a PDF. They are searched for, so a damaged or cut-off file gives them too."""

from __future__ import annotations

import re
import zlib
from itertools import islice

from spamscore.mail import limits

_MOST_LINKS = 300  # as many as give words
_MOST_STREAMS = 200  # each holds a hundred objects or so
_MOST_STRINGS = 5_000  # searched for a link that is given by reference
_STRING_BYTES = 8_000  # a long link with every character escaped
_MOST_INFLATION = 1_032  # of deflate: a stream that fails at its end has cost this much
_ESCAPED_LETTERS = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\n": b"", b"\r": b"", b"\r\n": b""}


def _name(letters: str) -> bytes:
    """A pattern for a PDF name, any letter of which may be written as `#` and its code."""
    return b"/" + "".join(f"(?:{letter}|#(?i:{ord(letter):x}))" for letter in letters).encode()


# It ends at a bracket of either kind: the host and the start of the path lie before one.
_STRING = rb"(?s:\(((?:[^()\\]|\\.){0,%d}+)|<([0-9A-Fa-f\s]{2,%d}+))" % ((_STRING_BYTES,) * 2)
_LINK = re.compile(_name("URI") + rb"\s*+" + _STRING)
_LINK_BY_REFERENCE = re.compile(_name("URI") + rb"\s++\d++\s++\d++\s++R")
_ANY_STRING = re.compile(_STRING)
_OBJECT_STREAM = re.compile(_name("ObjStm"))
_STREAM_START = re.compile(rb"stream[ \t]*+\r?\n?")


class PdfReader:
    """Reads the PDFs of one message, within one allowance of bytes."""

    def __init__(self) -> None:
        self.bytes_left = limits.PDF_BYTES

    def links_in(self, data: bytes) -> list[str]:
        data = data[: self.bytes_left]
        self.bytes_left -= len(data)
        objects = b"\n".join([data, *self._object_streams(data)])
        links = [_text_of(string) for string in islice(_LINK.finditer(objects), _MOST_LINKS)]
        if _LINK_BY_REFERENCE.search(objects):  # the address is then a string somewhere else
            strings = map(_text_of, islice(_ANY_STRING.finditer(objects), _MOST_STRINGS))
            links += islice((text for text in strings if text.startswith("http")), _MOST_LINKS)
        return links

    def _object_streams(self, data: bytes) -> list[bytes]:
        """The compressed streams that hold objects. Pages and pictures are not unpacked."""
        streams: list[bytes] = []
        place = 0
        for _ in range(_MOST_STREAMS):
            marker = _OBJECT_STREAM.search(data, place)
            start = marker and _STREAM_START.search(data, marker.end())
            if not start or self.bytes_left <= 0:
                break
            end = data.find(b"endstream", start.end())
            place = end if end >= 0 else len(data)
            allowed = min(self.bytes_left, limits.PART_TEXT_BYTES)
            try:
                streams.append(zlib.decompressobj().decompress(data[start.end() : place], allowed))
                self.bytes_left -= len(streams[-1])
            except zlib.error:  # encrypted, damaged or not compressed
                self.bytes_left -= min(allowed, (place - start.end()) * _MOST_INFLATION)
        return streams


def _text_of(string: re.Match[bytes]) -> str:
    if string[2]:
        digits = b"".join(string[2].split()).decode()
        data = bytes.fromhex(digits + "0" * (len(digits) % 2))
    else:
        data = string[1] or b""
        if b"\\" in data:
            data = re.sub(rb"(?s)\\(?:([0-7]{1,3})|(\r\n|.))", _unescaped, data)
    return data.decode("utf-16" if data.startswith(b"\xfe\xff") else "utf-8", "ignore")


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if escape[1]:
        return bytes([int(escape[1], 8) % 256])
    return _ESCAPED_LETTERS.get(escape[2], escape[2])
