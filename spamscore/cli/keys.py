"""Single key presses from a terminal. What is pasted, held down or typed ahead is no press."""

from __future__ import annotations

import os
import re
import select
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_INPUT, _OUTPUT = 0, 1
# Longer than the gap between the repeats of a held key, and short enough to be hardly felt.
_QUIET_SECONDS = 0.12
_SECONDS_TO_END_A_SEQUENCE = 1.0  # a slow link may split what an arrow key sends
_SECONDS_TO_END_A_PASTE = 5.0
_MARK_PASTES, _STOP_MARKING_PASTES = b"\x1b[?2004h", b"\x1b[?2004l"
_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_UNFINISHED_SEQUENCE = re.compile(rb"\x1b(?:O|\[[ -?\[]*)?\Z")
_END_OF_INPUT = b"\x04"


@contextmanager
def single_keys() -> Iterator[None]:
    """Keys arrive without Enter and are not echoed. Ctrl-C still interrupts."""
    before = termios.tcgetattr(_INPUT)
    try:
        tty.setcbreak(_INPUT)
        settings = termios.tcgetattr(_INPUT)
        # After Ctrl-Z, a shell would hand the terminal back waiting for whole lines.
        settings[tty.CC][termios.VSUSP] = os.fpathconf(_INPUT, "PC_VDISABLE")
        termios.tcsetattr(_INPUT, termios.TCSANOW, settings)
        os.write(_OUTPUT, _MARK_PASTES)
        yield
    finally:
        with suppress(OSError, termios.error):  # the terminal may have been closed
            termios.tcsetattr(_INPUT, termios.TCSAFLUSH, before)
            os.write(_OUTPUT, _STOP_MARKING_PASTES)


def discard_typed_ahead() -> None:
    """Such keys were meant for something that is no longer on the screen."""
    if _has_input(within=0):
        _burst()


def next_key() -> str:
    """Raises EOFError for Ctrl-D, or if the terminal has gone."""
    while len(burst := _burst()) != 1:
        pass
    if burst == _END_OF_INPUT:
        raise EOFError
    return burst.decode("latin-1")


def _burst() -> bytes:
    """All that comes without a pause, or belongs together in spite of one."""
    burst = b""
    while not burst or _has_input(within=_patience_after(burst)):
        try:
            more = os.read(_INPUT, 65536)
        except OSError:
            more = b""
        if not more:
            raise EOFError
        burst += more
    return burst


def _patience_after(burst: bytes) -> float:
    if burst.rfind(_PASTE_START) > burst.rfind(_PASTE_END):
        return _SECONDS_TO_END_A_PASTE
    return _SECONDS_TO_END_A_SEQUENCE if _UNFINISHED_SEQUENCE.search(burst) else _QUIET_SECONDS


def _has_input(*, within: float) -> bool:
    return bool(select.select([_INPUT], [], [], within)[0])
