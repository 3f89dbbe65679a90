"""A length of time in words."""

from __future__ import annotations


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return "1 second" if int(seconds) == 1 else f"{max(0, int(seconds))} seconds"
