"""Turns a method's raw margins into honest bits, using lessons held out from their own fit."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from spamscore.stats.presence import Bools, Floats, Ints

_RECENT_LESSONS = 16_000
_FEW_OF_A_CLASS = 150
_FOLDS = 4
_FEWEST_OF_A_CLASS = 8
_WRONG_LABELS = 0.002
_MOST_LOPSIDED = 2.0
# With few lessons the slope stays near this, the low end of what real mail supports.
_USUAL_SLOPE = 10.0
_SLOPE_SPREAD = 2.5
_SHIFT_SPREAD = 0.1
_LEAN_SPREAD = 0.7


def held_out_margins(
    is_spam: Bools, margins: Callable[[Ints, Ints], Floats]
) -> tuple[Floats, Bools]:
    """Margins and labels of lessons scored by `margins(fitted on, scored)` without them.

    The newest quarter of each class stands in for tomorrow's mail. When that is too few,
    every quarter takes a turn.
    """
    classes = [np.flatnonzero(is_spam == label) for label in (True, False)]
    if min(map(len, classes)) < _FEWEST_OF_A_CLASS:
        return np.zeros(0), np.zeros(0, bool)
    quarters = [np.array_split(members[-_RECENT_LESSONS // 2 :], _FOLDS) for members in classes]
    folds = [np.concatenate(pair) for pair in zip(*quarters, strict=True)]
    recent = np.concatenate(folds)
    if min(map(len, classes)) > _FEW_OF_A_CLASS:
        folds = folds[-1:]
    found = [margins(np.setdiff1d(recent, fold), fold) for fold in folds]
    return np.concatenate(found), is_spam[np.concatenate(folds)]


def calibrate(margins: Floats, is_spam: Bools, spam_share: float) -> tuple[float, float]:
    """Slope and shift such that slope x margin + shift is the log-odds in bits.

    The most probable logistic curve, allowing for a few wrong labels. The classes are weighted
    to be nearly even: a full Junk folder or an emptied one says little about the next message.
    """
    usual = np.array([_USUAL_SLOPE, 0.0])
    if not len(margins):
        return _USUAL_SLOPE, 0.0
    share = min(max(spam_share, 1 / (1 + _MOST_LOPSIDED)), _MOST_LOPSIDED / (1 + _MOST_LOPSIDED))
    weights = np.where(is_spam, share / is_spam.mean(), (1 - share) / (1 - is_spam.mean()))
    weights /= max(1.0, weights.max())
    inputs = math.log(2) * np.column_stack([margins, np.ones(len(margins))])
    # Margins lean towards the larger class, so lopsided lessons leave the shift more doubtful.
    lean = abs(math.log(spam_share / (1 - spam_share) * (1 - share) / share))
    stiffness = np.diag([_SLOPE_SPREAD**-2, (_SHIFT_SPREAD + _LEAN_SPREAD * lean) ** -2])
    curve = usual.copy()
    for _ in range(40):  # Fisher scoring, damped
        true = 1 / (1 + np.exp(-np.clip(inputs @ curve, -40, 40)))
        labelled = _WRONG_LABELS + (1 - 2 * _WRONG_LABELS) * true
        steepness = (1 - 2 * _WRONG_LABELS) * true * (1 - true)
        gain = weights * steepness / (labelled * (1 - labelled))
        gradient = inputs.T @ (gain * (is_spam - labelled)) - stiffness @ (curve - usual)
        information = (inputs.T * (gain * steepness)) @ inputs + stiffness
        curve += 0.5 * np.linalg.solve(information, gradient)
        curve[0] = max(curve[0], 0.1)
    return float(curve[0]), float(curve[1])
