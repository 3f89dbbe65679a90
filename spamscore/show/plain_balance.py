"""The balance in ASCII, for the server's reports."""

from __future__ import annotations

import textwrap

from spamscore.balance.clues import Spelling
from spamscore.balance.groups import groups_of
from spamscore.balance.sentence import sentence
from spamscore.mail.stamp import BY_RULE, plain
from spamscore.model.tally import Tally
from spamscore.show.balance_rows import (
    ARM,
    ASCII_GLYPHS,
    BAR_WIDTH,
    SHOWN_CLUES,
    Bar,
    balance_rows,
    figure_width,
)
from spamscore.show.text import percent

# This keeps a line, once it is folded, within the 78 columns of a header.
_WIDTH = 77


def plain_balance(tally: Tally) -> list[str]:
    """Short lines, and none empty: Exim folds them into its stamp, and reads the first word."""
    groups = groups_of(tally)
    figure = figure_width(groups)
    name_width = _WIDTH - 2 * (figure + 1) - (BAR_WIDTH + 1)

    def line(*, name: str, bits: str, bar: Bar, tally: str) -> str:
        drawn = f"{bar.ham}{ASCII_GLYPHS.pivot}{bar.spam}"
        return f"{name:{name_width}} {bits:>{figure}} {drawn} {tally:>{figure}}".rstrip()

    heads = Bar(ham="ham ".rjust(ARM), spam=" spam".ljust(ARM))
    lines = [
        f"{tally.verdict}  {tally.bits:+.1f} bits  ({percent(tally.probability)} spam)"
        + (BY_RULE if tally.is_overruled else ""),
        *textwrap.wrap(sentence(tally, groups, escaped=plain), _WIDTH),
        line(name="evidence", bits="bits", bar=heads, tally="tally"),
    ]
    spelling = Spelling(escaped=plain)
    for row in balance_rows(groups, clues=SHOWN_CLUES, width=name_width, spelling=spelling):
        running = "" if row.tally is None else f"{row.tally:+.2f}"
        bar = row.bar(ASCII_GLYPHS)
        lines.append(line(name=row.name, bits=f"{row.bits:+.2f}", bar=bar, tally=running))
    return lines
