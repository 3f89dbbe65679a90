"""Turns margins into honest bits, using lessons held out from their own fit."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spamscore.fit.examples import Examples
from spamscore.stats.curve import Curve, CurvePrior, improved
from spamscore.stats.presence import Bools, Floats, Ints

FEWEST_OF_A_CLASS = 8  # two in each fold; with fewer, held-out scores say nothing
# With few lessons the curve stays near this. The slope is the low end of what real mail supports.
USUAL_CURVE = Curve(slope=10.0, shift=0.0)
SLOPE_SPREAD = 2.5
# Even checked labels defy their scores about this often, and must not flatten the curve.
OUTLIERS = 0.002

_NEWEST_OF_A_CLASS = 8_000  # more would cost time and hardly move the curve
_FOLDS = 4
_ENOUGH_FOR_ONE_FOLD = 150  # of each class
_MOST_LOPSIDED = 2.0  # a full Junk folder, or an emptied one, says little about the next message
_SHIFT_SPREAD = 0.1  # with even classes a margin of 0 is close to even odds
_SHIFT_SPREAD_BY_LEAN = 0.7  # but margins lean towards a larger class
_STEPS = 40


class HeldOut(NamedTuple):
    margins: Floats
    is_spam: Bools
    weights: Floats


def hold_out(
    examples: Examples, is_typical: Bools, margins_of: Callable[[Ints, Ints], Floats]
) -> HeldOut:
    """Typical examples, each scored by `margins_of(fitted on, scored)` without it.

    The newest quarter of each class stands in for tomorrow's mail. When that is too few,
    every quarter takes a turn.
    """
    classes = examples.rows_by_class()
    counted = [rows[-_NEWEST_OF_A_CLASS:] for rows in classes]
    typical = [rows[is_typical[rows]][-_NEWEST_OF_A_CLASS:] for rows in classes]
    if min(map(len, typical)) < FEWEST_OF_A_CLASS:
        typical = counted
    rarer = min(map(len, typical))
    if rarer < FEWEST_OF_A_CLASS:
        return HeldOut(margins=np.zeros(0), is_spam=np.zeros(0, bool), weights=np.zeros(0))
    quarters = [np.array_split(members, _FOLDS) for members in typical]
    folds = [np.concatenate(pair) for pair in zip(*quarters, strict=True)]
    if rarer > _ENOUGH_FOR_ONE_FOLD:
        folds = folds[-1:]
    margins = [margins_of(np.setdiff1d(np.concatenate(counted), fold), fold) for fold in folds]
    scored = np.concatenate(folds)
    return HeldOut(np.concatenate(margins), examples.is_spam[scored], examples.weights[scored])


def calibrate(held_out: HeldOut, spam_share: float) -> Curve:
    """The most probable curve from margins to bits, with the classes weighted to be nearly even."""
    if not len(held_out.margins):
        return USUAL_CURVE
    odds = spam_share / (1 - spam_share)
    evened_odds = min(max(odds, 1 / _MOST_LOPSIDED), _MOST_LOPSIDED)
    is_spam = held_out.is_spam
    held_out_odds = held_out.weights[is_spam].sum() / held_out.weights[~is_spam].sum()
    evening = np.where(is_spam, evened_odds / held_out_odds, 1.0)
    weights = held_out.weights * evening / evening.max()
    lean = abs(math.log(odds / evened_odds))
    spread = Curve(slope=SLOPE_SPREAD, shift=_SHIFT_SPREAD + _SHIFT_SPREAD_BY_LEAN * lean)
    curve = USUAL_CURVE
    for _ in range(_STEPS):
        curve = improved(
            curve,
            CurvePrior(USUAL_CURVE, spread),
            scores=held_out.margins,
            outcomes=is_spam.astype(np.float64),
            weights=weights,
            outliers=OUTLIERS,
        )
    return curve
