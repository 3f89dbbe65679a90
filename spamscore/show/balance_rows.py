"""A balance's lines and bars, however it is drawn. The server uses this: no rich."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from spamscore.balance.clues import Clue, Spelling
from spamscore.balance.groups import STARTING_POINT, Group, shown_clues

SHOWN_CLUES = 10
ARM = 8  # cells on each side of the pivot
BAR_WIDTH = 2 * ARM + 1
_LEAST_PRINTED_BITS = 0.005  # any less prints as 0.00
_INDENT = "  "
_USUAL_FIGURE = 10.0  # there is always room for this, so that most balances line up


class Stroke(NamedTuple):
    """What a bar is drawn with: whole cells, and a half one at its end on either side."""

    whole: str
    ham_half: str
    spam_half: str


class Glyphs(NamedTuple):
    group: Stroke
    clue: Stroke
    pivot: str


ASCII_GLYPHS = Glyphs(group=Stroke(*"###"), clue=Stroke(*"---"), pivot="|")
BLOCK_GLYPHS = Glyphs(group=Stroke(*"█▐▌"), clue=Stroke(*"━╺╸"), pivot="│")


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
        stroke = glyphs.clue if self.tally is None else glyphs.group
        cells, half = divmod(round(2 * ARM * self.length), 2)
        if self.bits < 0:
            ham = stroke.ham_half * half + stroke.whole * cells
            return Bar(ham=ham.rjust(ARM), spam=" " * ARM)
        spam = stroke.whole * cells + stroke.spam_half * half
        return Bar(ham=" " * ARM, spam=spam.ljust(ARM))


def balance_rows(
    groups: Sequence[Group], *, clues: int, width: int, spelling: Spelling
) -> list[BalanceRow]:
    """Each group, followed by its share of the `clues` strongest. Names are within `width`."""
    chosen = shown_clues(groups, clues)
    lines = {group.name: _with_the_rest(group, chosen) for group in groups}
    every_bits = [group.bits for group in groups]
    every_bits += [clue.bits for own in lines.values() for clue in own]
    longest = max(ARM, *map(abs, every_bits))  # a cell is a bit, unless a bar would not fit
    rows, running = [], 0.0
    for group in groups:
        running += group.bits
        name = group.name[0].upper() + group.name[1:]
        if group.name == STARTING_POINT:
            name += " (how unfamiliar mail scores)"
        elif group.is_empty:
            name += " (nothing familiar)"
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
            for clue in lines[group.name]
        ]
    return rows


def figure_width(groups: Sequence[Group]) -> int:
    """That of the widest bits or tally. The textbook methods reach hundreds."""
    tallies = accumulate(group.bits for group in groups)
    bits = [group.bits for group in groups] + [
        clue.bits for group in groups for clue in group.clues
    ]
    return max(len(f"{figure:+.2f}") for figure in (_USUAL_FIGURE, *tallies, *bits))


def _with_the_rest(group: Group, chosen: Sequence[Clue]) -> list[Clue]:
    """The group's chosen clues, and a line that makes them add up to it."""
    shown = [clue for clue in group.clues if clue in chosen]
    rest = [clue for clue in group.clues if clue not in chosen]
    bits = sum(clue.bits for clue in rest)
    if not shown or abs(bits) < _LEAST_PRINTED_BITS:
        return shown
    together = Clue(group.name, label=f"{len(rest)} weaker clues", bits=bits)
    return [*shown, rest[0] if len(rest) == 1 else together]
