"""A balance's lines and bars, however it is drawn. The server uses this: no rich."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from spamscore.balance.clues import Spelling
from spamscore.balance.groups import STARTING_POINT, Group, shown_clues

SHOWN_CLUES = 12
ARM = 8  # cells on each side of the pivot
_LEAST_PRINTED_BITS = 0.005  # any less prints as 0.00, and gets no bar
_INDENT = "  "


class Glyphs(NamedTuple):
    group: str
    clue: str
    pivot: str


ASCII_GLYPHS = Glyphs(group="#", clue="-", pivot="|")
BLOCK_GLYPHS = Glyphs(group="▇", clue="━", pivot="│")


class Bar(NamedTuple):
    """The two sides of the pivot, each an arm wide."""

    ham: str
    spam: str


class BalanceRow(NamedTuple):
    name: str
    bits: float
    tally: float | None  # of this group and those above it; None for a clue
    length: float  # of its bar, in arms

    def bar(self, glyphs: Glyphs) -> Bar:
        cells = max(1, round(self.length * ARM)) if abs(self.bits) >= _LEAST_PRINTED_BITS else 0
        blocks = (glyphs.clue if self.tally is None else glyphs.group) * cells
        if self.bits < 0:
            return Bar(ham=blocks.rjust(ARM), spam=" " * ARM)
        return Bar(ham=" " * ARM, spam=blocks.ljust(ARM))


def balance_rows(
    groups: Sequence[Group], *, clues: int, width: int, spelling: Spelling
) -> list[BalanceRow]:
    """Each group, followed by its share of the `clues` strongest. Names are within `width`."""
    shown = shown_clues(groups, clues)
    every_bits = [group.bits for group in groups] + [clue.bits for clue in shown]
    longest = max(2 * _LEAST_PRINTED_BITS, *map(abs, every_bits))
    rows, running = [], 0.0
    for group in groups:
        running += group.bits
        name = group.name[0].upper() + group.name[1:]
        if group.name == STARTING_POINT:
            name += " (the same for all mail)"
        rows.append(
            BalanceRow(
                name=spelling.cut(name, width),
                bits=group.bits,
                tally=running,
                length=abs(group.bits) / longest,
            )
        )
        rows += [
            BalanceRow(
                name=_INDENT + clue.text(width=width - len(_INDENT), spelling=spelling),
                bits=clue.bits,
                tally=None,
                length=abs(clue.bits) / longest,
            )
            for clue in group.clues
            if clue in shown
        ]
    return rows
