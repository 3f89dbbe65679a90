"""Text into words."""

from __future__ import annotations

from collections.abc import Iterable

LONGEST_WORD = 30  # a longer run is nearly always an encoded or generated string
PUNCTUATION = "".join(chr(code) for code in range(33, 127) if not chr(code).isalnum())

_LOWER = b"abcdefghijklmnopqrstuvwxyz"
_DIGITS = b"0123456789"
_BEYOND_ASCII = bytes(range(128, 256))


def keeping(kept: bytes, *, lower: bool = False) -> bytes:
    """A table for `bytes.translate` that blanks every other byte."""
    table = bytes(byte if byte in kept else ord(" ") for byte in range(256))
    return bytes(range(256)).lower().translate(table) if lower else table


_WORDS = keeping(_LOWER + _DIGITS + b"$" + _BEYOND_ASCII, lower=True)
_MARKS = keeping(PUNCTUATION.encode())
_LETTERS = keeping(_LOWER + _LOWER.upper())
_STYLE_CHARACTERS = 3000  # about the first screenful; reading more of it would cost time
_CAPITALS_LENGTHS = range(3, 21)  # shorter words are in capitals in any text: I, OK, PM
_MARK_CHARACTERS = 3  # so that "!!!" and "!!!!!!" are one word
_NAME_CHARACTERS = 100  # holds real hosts and addresses, and keeps each word small


def in_seen_order(text: str) -> str:
    if "\u202e" not in text:  # the right-to-left override
        return text
    from spamscore.mail.direction import as_seen

    return as_seen(text)


def split_words(text: str) -> list[str]:
    """The words of a text, in order."""
    return _words(_runs(in_seen_order(text)), is_ascii=text.isascii())


def distinct_words(text: str) -> dict[str, None]:
    """The same without repeats, which are dropped before any work is spent on them."""
    runs = dict.fromkeys(_runs(text))
    if text.isascii() and max(map(len, runs), default=0) <= LONGEST_WORD:
        return runs
    return dict.fromkeys(_words(runs, is_ascii=text.isascii()))


def _runs(text: str) -> list[str]:
    return text.encode().translate(_WORDS).decode().split()


def _words(runs: Iterable[str], *, is_ascii: bool) -> list[str]:
    return [word for word in (runs if is_ascii else _folded(runs)) if len(word) <= LONGEST_WORD]


def _folded(runs: Iterable[str]) -> list[str]:
    from spamscore.words.fold import folded_words, short_folded_words

    words: list[str] = []
    for run in runs:
        if run.isascii():
            words.append(run)
        else:
            words += short_folded_words(run) if len(run) <= LONGEST_WORD else folded_words(run)
    return words


def marks_in(text: bytes) -> list[str]:
    """Runs of punctuation, cut short."""
    runs = dict.fromkeys(text.translate(_MARKS).decode().split())
    return [run[:_MARK_CHARACTERS] for run in runs]


def style_words(text: str) -> list[str]:
    """How the start of a text is written: its punctuation and its words in capitals."""
    start = text[:_STYLE_CHARACTERS].encode()
    capitals = filter(bytes.isupper, start.translate(_LETTERS).split())
    words = [
        f"capitals:{word.decode().lower()}" for word in capitals if len(word) in _CAPITALS_LENGTHS
    ]
    return words + [f"mark:{mark}" for mark in marks_in(start)]


def plain_name(text: str) -> str:
    """A host, type or address as one folded word, without white space or control characters."""
    text = text[:_NAME_CHARACTERS]
    if not text.isascii():
        from spamscore.words.fold import fold

        text = fold(text)
    text = "".join(text.lower().split())
    return text if text.isprintable() else "".join(filter(str.isprintable, text))
