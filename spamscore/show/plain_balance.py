"""The balance in ASCII, for the server's reports."""

from __future__ import annotations

from spamscore.mail.stamp import plain
from spamscore.model.tally import Tally
from spamscore.show.balance_rows import ASCII_GLYPHS, SHOWN_WORDS, balance_rows
from spamscore.show.text import percent

# Together these keep a line within the 78 columns of a header.
_ARM = 10  # cells on each side of the pivot
_NAME_WIDTH = 32


def plain_balance(tally: Tally) -> list[str]:
    """The stamp's rows, in short lines and none empty: Exim folds them into its stamp."""
    lines = [
        f"{tally.verdict}  {tally.bits:+.1f} bits  ({percent(tally.probability)} spam)",
        _line(name="evidence", bits="bits", ham="ham ", spam=" spam", tally="tally"),
    ]
    for row in balance_rows(tally.summary(SHOWN_WORDS), ends_with_rest=True):
        bar = row.bar(arm=_ARM, glyphs=ASCII_GLYPHS)
        bits, running = f"{row.bits:+.2f}", f"{row.tally:+.2f}"
        lines.append(
            _line(name=plain(row.name), bits=bits, ham=bar.ham, spam=bar.spam, tally=running)
        )
    return lines


def _line(*, name: str, bits: str, ham: str, spam: str, tally: str) -> str:
    bar = f"{ham:>{_ARM}}{ASCII_GLYPHS.pivot}{spam:{_ARM}}"
    return f"{name:{_NAME_WIDTH}.{_NAME_WIDTH}} {bits:>7} {bar} {tally:>7}"
