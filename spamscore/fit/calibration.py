"""Turns margins into honest bits, using lessons held out from their own fit."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spamscore.fit.examples import Examples
from spamscore.stats.curve import Curve, CurvePrior, improved
from spamscore.stats.presence import Bools, Floats, Ints

FEWEST_OF_A_CLASS = 8  # two in each fold; with fewer, held-out scores say nothing
# With few lessons the curve stays near this slope, which is usual for real mail, and near even
# odds halfway between the median ham and the median spam. Margins lean towards a larger class.
_PRIOR = CurvePrior(usual=Curve(slope=15.0, shift=0.0), spread=Curve(slope=3.0, shift=2.0))
# Even checked labels defy their scores about this often, and must not flatten the curve.
OUTLIERS = 0.002

_NEWEST_OF_A_CLASS = 8_000  # more would cost time and hardly move the curve
_FOLDS = 4
_ENOUGH_FOR_ONE_FOLD = 150  # of each class
_MOST_LOPSIDED = 2.0  # a full Junk folder, or an emptied one, says little about the next message
_STEPS = 40


class HeldOut(NamedTuple):
    margins: Floats
    is_spam: Bools
    weights: Floats


_NOTHING = HeldOut(margins=np.zeros(0), is_spam=np.zeros(0, bool), weights=np.zeros(0))


def typical_held_out(examples: Examples, is_typical: Bools, left_out: Floats) -> HeldOut:
    """The newest typical examples, given the margin that each example has without itself."""
    classes = examples.rows_by_class()
    typical = [rows[is_typical[rows]] for rows in classes]
    for sample in (typical, classes):
        if min(map(len, sample)) >= FEWEST_OF_A_CLASS:
            rows = np.concatenate([members[-_NEWEST_OF_A_CLASS:] for members in sample])
            return HeldOut(left_out[rows], examples.is_spam[rows], examples.weights[rows])
    return _NOTHING


def hold_out(examples: Examples, margins_of: Callable[[Ints, Ints], Floats]) -> HeldOut:
    """Examples, each scored by `margins_of(fitted on, scored)` without it.

    The newest quarter of each class stands in for tomorrow's mail. When that is too few,
    every quarter takes a turn.
    """
    counted = [rows[-_NEWEST_OF_A_CLASS:] for rows in examples.rows_by_class()]
    rarer = min(map(len, counted))
    if rarer < FEWEST_OF_A_CLASS:
        return _NOTHING
    quarters = [np.array_split(members, _FOLDS) for members in counted]
    folds = [np.concatenate(pair) for pair in zip(*quarters, strict=True)]
    if rarer > _ENOUGH_FOR_ONE_FOLD:
        folds = folds[-1:]
    margins = [margins_of(np.setdiff1d(np.concatenate(counted), fold), fold) for fold in folds]
    scored = np.concatenate(folds)
    return HeldOut(np.concatenate(margins), examples.is_spam[scored], examples.weights[scored])


def calibrate(held_out: HeldOut, spam_share: float) -> Curve:
    """The most probable curve from margins to bits, with the classes weighted to be nearly even."""
    if not len(held_out.margins):
        return _PRIOR.usual
    odds = spam_share / (1 - spam_share)
    evened_odds = min(max(odds, 1 / _MOST_LOPSIDED), _MOST_LOPSIDED)
    is_spam = held_out.is_spam
    held_out_odds = held_out.weights[is_spam].sum() / held_out.weights[~is_spam].sum()
    evening = np.where(is_spam, evened_odds / held_out_odds, 1.0)
    weights = held_out.weights * evening / evening.max()
    margins = held_out.margins
    middle = float(np.median(margins[is_spam]) + np.median(margins[~is_spam])) / 2
    curve = _PRIOR.usual
    for _ in range(_STEPS):
        curve = improved(
            curve,
            _PRIOR,
            scores=margins - middle,
            outcomes=is_spam.astype(np.float64),
            weights=weights,
            outliers=OUTLIERS,
        )
    return Curve(slope=curve.slope, shift=curve.shift - curve.slope * middle)
