"""The balance in ASCII, for the server's reports."""

from __future__ import annotations

import textwrap

from spamscore.balance.clues import Spelling
from spamscore.balance.groups import groups_of
from spamscore.balance.sentence import sentence
from spamscore.mail.stamp import plain
from spamscore.model.tally import Tally
from spamscore.show.balance_rows import ARM, ASCII_GLYPHS, SHOWN_CLUES, Bar, balance_rows
from spamscore.show.text import percent

# These keep a line, once it is folded, within the 78 columns of a header.
_WIDTH = 77
_NAME_WIDTH = 45


def plain_balance(tally: Tally) -> list[str]:
    """Short lines, and none empty: Exim folds them into its stamp, and reads the first word."""
    groups = groups_of(tally)
    heads = Bar(ham="ham ".rjust(ARM), spam=" spam".ljust(ARM))
    lines = [
        f"{tally.verdict}  {tally.bits:+.1f} bits  ({percent(tally.probability)} spam)",
        *textwrap.wrap(sentence(tally, groups, escaped=plain), _WIDTH),
        _line(name="evidence", bits="bits", bar=heads, tally="tally"),
    ]
    spelling = Spelling(escaped=plain)
    for row in balance_rows(groups, clues=SHOWN_CLUES, width=_NAME_WIDTH, spelling=spelling):
        running = "" if row.tally is None else f"{row.tally:+.2f}"
        bar = row.bar(ASCII_GLYPHS)
        lines.append(_line(name=row.name, bits=f"{row.bits:+.2f}", bar=bar, tally=running))
    return lines


def _line(*, name: str, bits: str, bar: Bar, tally: str) -> str:
    drawn = f"{bar.ham}{ASCII_GLYPHS.pivot}{bar.spam}"
    return f"{name:{_NAME_WIDTH}} {bits:>6} {drawn} {tally:>6}".rstrip()
