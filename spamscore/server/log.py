"""The server's log: standard error, a line at a time."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from spamscore.model.tally import Tally
from spamscore.show.text import printable

_WORD_CHARACTERS = 64


def log(text: str) -> None:
    """One write, so that workers' lines never mix. A full disk must not stop the mail."""
    line = f"{time.strftime('%Y-%m-%dT%H:%M:%S')} [{os.getpid()}] {printable(text)}\n"
    with suppress(OSError):
        os.write(2, line.encode(errors="backslashreplace"))


def one_word(text: str) -> str:
    """A client's text, such as a user's name, as one field of a line."""
    return text[:_WORD_CHARACTERS].replace(" ", "_") or "-"


def outcome_of(tally: Tally | None) -> str:
    if tally is None or tally.reason:
        return "unsure unscored"
    return f"{tally.verdict} bits={tally.bits:+.1f}"
