"""A balance's bars and running tally, however it is drawn. The server uses this: no rich."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from spamscore.model.tally import Evidence

SHOWN_WORDS = 12  # with the other rows, a balance then fits on a screen of 24 lines
_LEAST_PRINTED_BITS = 0.005  # any less prints as 0.00, and gets no bar


class Glyphs(NamedTuple):
    block: str
    pivot: str
    ham_tip: str  # the tips end a bar that was cut short
    spam_tip: str


ASCII_GLYPHS = Glyphs(block="#", pivot="|", ham_tip="<", spam_tip=">")
BLOCK_GLYPHS = Glyphs(block="▇", pivot="│", ham_tip="◀", spam_tip="▶")


class Bar(NamedTuple):
    """The two sides of the pivot, each an arm wide."""

    ham: str
    spam: str


class BalanceRow(NamedTuple):
    name: str
    bits: float
    tally: float  # of this row and those above it
    length: float  # of its bar, in arms

    def bar(self, *, arm: int, glyphs: Glyphs) -> Bar:
        cells = max(1, round(self.length * arm)) if abs(self.bits) >= _LEAST_PRINTED_BITS else 0
        blocks = glyphs.block * min(cells, arm)
        if self.bits < 0:
            blocks = glyphs.ham_tip + blocks[1:] if cells > arm else blocks
            return Bar(ham=blocks.rjust(arm), spam=" " * arm)
        blocks = blocks[1:] + glyphs.spam_tip if cells > arm else blocks
        return Bar(ham=" " * arm, spam=blocks.ljust(arm))


def balance_rows(evidence: Sequence[Evidence], *, ends_with_rest: bool) -> list[BalanceRow]:
    """The rest, a sum of many words, may outweigh any one: its bar is cut, not theirs shrunk."""
    single = evidence[:-1] if ends_with_rest else evidence
    longest = max(2 * _LEAST_PRINTED_BITS, *(abs(row.bits) for row in single))
    return [
        BalanceRow(name=row.name, bits=row.bits, tally=running, length=abs(row.bits) / longest)
        for row, running in zip(evidence, accumulate(row.bits for row in evidence), strict=True)
    ]
