"""Whether the scores speak clearly for another spam threshold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from spamscore.evaluation.metrics import Scores, counts_between, rate
from spamscore.stats.presence import Floats

# Junking one wanted message is taken to be as bad as leaving this many spams out of Junk.
SPAM_FOR_ONE_HAM = 100
_FEWEST_HAM_TO_SAVE = 2  # one may be chance


@dataclass(frozen=True)
class Advice:
    """A spam threshold, and the mail that scored between it and the one in force."""

    bits: float
    ham: int
    spam: int


def advice_for(
    scores: Scores, thresholds: Mapping[str, float], *, undoubted_ham: Floats
) -> Advice | None:
    """The whole number of bits that costs least, of those that win by more than chance.

    Doubted ham is probably spam, so it is no reason to junk less. But it may be wanted, so it does
    count against junking more.
    """
    now = thresholds["spam"]
    # A threshold is best just above some ham, or just below some spam.
    raised, lowered = np.floor(undoubted_ham) + 1, np.floor(scores.spam)
    whole_bits = np.unique(np.concatenate([raised[raised > now], lowered[lowered < now]]))
    even_share = 1 / (1 + SPAM_FOR_ONE_HAM)  # of ham, in mail that is as well junked as not
    gains = {}
    for bits in whole_bits[whole_bits >= thresholds["ham"]].tolist():
        edges = sorted([bits, now])
        _, ham, _ = counts_between(undoubted_ham if bits > now else scores.ham, edges)
        _, spam, _ = counts_between(scores.spam, edges)
        between = rate(ham, of=ham + spam)
        is_clear_rise = bits > now and between.low > even_share and ham >= _FEWEST_HAM_TO_SAVE
        is_clear_fall = bits < now and between.high < even_share
        if is_clear_rise or is_clear_fall:
            gains[Advice(bits=bits, ham=ham, spam=spam)] = abs(SPAM_FOR_ONE_HAM * ham - spam)
    return max(gains, key=gains.__getitem__, default=None)
