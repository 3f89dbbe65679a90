"""Transfer encodings, charsets and encoded words. Faults are noted in `damage`, never raised."""

import binascii
import re
from itertools import groupby

# Mail uses these, but the web's list of charsets leaves them out.
_MAIL_CODECS = {
    "utf-7": "utf-7",
    "unicode-1-1-utf-7": "utf-7",
    "hz-gb-2312": "hz",
    "iso-2022-kr": "iso2022_kr",
    "iso-2022-jp": "iso2022_jp_ext",
    "iso-2022-jp-2": "iso2022_jp_2",
    "cp850": "cp850",
    "ibm850": "cp850",
    "cp932": "cp932",
    "cp936": "gbk",
    "cp949": "cp949",
    "cp950": "cp950",
    "latin-1": "cp1252",
}
# The web reads these as Windows-1252; in mail, 8-bit text without a real charset is UTF-8.
_NO_CHARSET = ("", "us-ascii", "ascii", "ansi_x3.4-1968")
_UTF_8 = (*_NO_CHARSET, "utf-8")
_BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")  # which outrank a declared charset
# Most mail is UTF-8, or ASCII under one of these, and need not wait for the list of charsets.
_USUAL_CHARSETS = frozenset({*_UTF_8, "iso-8859-1", "windows-1252"})
# A rule, an address, or words that are not base64 in groups of four.
_FOOTER = (
    rb"(?m)^(?:--|__|[\w:]*+ ?https?://"
    rb"|(?!(?>[A-Za-z0-9+/=]{4} *+)++$)(?:\S++ \S++ \S|(?<=\n\n)\S++ \S))"
)
_BAD_ESCAPE = rb"=(?![0-9A-Fa-f]{2}|\n|$)"
_ENCODED_WORD = r"=\?([^?\s]{1,60})\?([bBqQ])\?([^?]*)\?=(?:\s+(?==\?))?"


def decode_text(data: bytes, charset: str, damage: set[str]) -> str:
    """Bytes as text in the declared charset."""
    if charset in _USUAL_CHARSETS and data.isascii():
        return data.decode()
    if charset in _UTF_8 and not data.startswith(_BYTE_ORDER_MARKS):
        text = data.decode(errors="replace")
    elif charset in _MAIL_CODECS:
        # UTF-7 can spell half of a surrogate pair, which no later step could encode.
        text = data.decode(_MAIL_CODECS[charset], "replace").encode(errors="replace").decode()
    else:
        import webencodings

        encoding = webencodings.UTF8 if charset in _NO_CHARSET else webencodings.lookup(charset)
        if encoding is None or encoding.name == "replacement":
            damage.add("unknown-charset")
            encoding = webencodings.UTF8
        elif encoding.name == "gbk":  # browsers decode it as this superset
            encoding = webencodings.lookup("gb18030")
        text = webencodings.decode(data, encoding)[0]
    if "\ufffd" in text:
        damage.add("wrong-charset")
    return text


def decode_transfer(data: bytes, encoding: str, damage: set[str]) -> bytes:
    """The content of a part, given its lower-case Content-Transfer-Encoding."""
    if encoding == "base64":
        return _decode_base64(data, damage)
    if encoding == "quoted-printable":
        if re.search(_BAD_ESCAPE, data):
            # Relays pad lines, and binascii does not see a padded soft break.
            data = re.sub(rb"=[ \t]++\n", b"=\n", data)
            if re.search(_BAD_ESCAPE, data):
                damage.add("quoted-printable")
        return binascii.a2b_qp(data)
    if encoding not in ("", "7bit", "8bit", "binary"):
        damage.add("unknown-encoding")
    return data


def _decode_base64(data: bytes, damage: set[str]) -> bytes:
    try:
        return binascii.a2b_base64(b"".join(data.split()), strict_mode=True)
    except binascii.Error:
        damage.add("base64")
    # Padding ends a run but not the part, and list servers append plain text.
    footer = re.search(_FOOTER, data)
    cut = footer.start() if footer else len(data)
    runs = re.sub(rb"[^A-Za-z0-9+/=]+", b"", data[:cut]).split(b"=")
    whole_runs = (run[:-1] if len(run) % 4 == 1 else run for run in runs if run)
    return b"".join(binascii.a2b_base64(run + b"==") for run in whole_runs) + b"\n" + data[cut:]


def decode_words(value: str, damage: set[str]) -> str:
    """A header value with its RFC 2047 encoded words decoded.

    `email.header.decode_header` gives up on the whole value when one word is damaged.
    """
    if "=?" not in value:
        return value
    pieces: list[tuple[str | None, bytes]] = []  # by charset, which is None between encoded words
    end = 0
    for word in re.finditer(_ENCODED_WORD, value):
        if word.start() > end:
            pieces.append((None, value[end : word.start()].encode()))
        charset, kind, content = word[1].partition("*")[0].lower(), word[2], word[3].encode()
        if kind in "bB":
            pieces.append((charset, _decode_base64(content, damage).removesuffix(b"\n")))
        else:
            pieces.append((charset, binascii.a2b_qp(content, header=True)))
        end = word.end()
    pieces.append((None, value[end:].encode()))
    # Neighbours are joined before decoding, since a character may span two of them.
    return "".join(
        decode_text(b"".join(data for _, data in run), charset or "", damage)
        for charset, run in groupby(pieces, key=lambda piece: piece[0])
    )
