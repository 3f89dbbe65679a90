"""Bits inside a sentence."""

from __future__ import annotations

from rich.text import Text

from spamscore.show.console import STYLES


def side_of(bits: float) -> str:
    return "spam" if bits > 0 else "ham"


def towards(bits: float) -> Text:
    """Such as "1.5 bits towards spam", in that side's colour."""
    size = round(abs(bits), 2)
    if not size:
        return Text("almost nothing" if bits else "nothing")
    side = side_of(bits)
    return Text(f"{size:g} {'bit' if size == 1 else 'bits'} towards {side}", STYLES[side])
