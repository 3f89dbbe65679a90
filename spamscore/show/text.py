"""Plain text for terminals."""

from __future__ import annotations

import time

_WITHOUT_WIDTH = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"))


def printable(text: str) -> str:
    """Control and invisible characters spelled out, so that mail cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def legible(text: str) -> str:
    """A sender or subject as its reader sees it, without the characters that take no room."""
    return " ".join(text.translate(_WITHOUT_WIDTH).split())


def local_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def percent(probability: float) -> str:
    """Never 0% or 100%: the model is never certain."""
    if probability > 0.9999:
        return "over 99.99%"
    return "under 0.01%" if probability < 0.0001 else f"{100 * probability:.2f}%"
