"""A logistic curve from one score to log-odds, fitted under a Gaussian prior."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from spamscore.stats.presence import Floats

_FLATTEST_SLOPE = 0.1  # a higher score never means lower odds
# Far from the best curve a whole step overshoots, so each is halved and bounded.
_DAMPING = 0.5
_LONGEST_STEP = 2.0


class Curve(NamedTuple):
    slope: float
    shift: float

    def bits(self, scores: Floats) -> Floats:
        return self.slope * scores + self.shift


class CurvePrior(NamedTuple):
    usual: Curve
    spread: Curve  # standard deviations

    def log_density(self, curve: Curve) -> float:
        """Less a constant."""
        return -float(np.square(np.subtract(curve, self.usual) / self.spread).sum()) / 2


def probabilities(bits: Floats) -> Floats:
    odds_against: Floats = np.exp2(-np.clip(bits, -50, 50))  # so that neither side is certain
    return 1 / (1 + odds_against)


def improved(
    curve: Curve,
    prior: CurvePrior,
    *,
    scores: Floats,
    outcomes: Floats,
    weights: Floats,
    outliers: float = 0.0,
) -> Curve:
    """One step of Fisher scoring. `outliers` is the share of outcomes that defy any score."""
    inputs = math.log(2) * np.array([scores, np.ones(len(scores))])
    on_curve = probabilities(curve.bits(scores))
    expected = outliers + (1 - 2 * outliers) * on_curve
    steepness = (1 - 2 * outliers) * on_curve * (1 - on_curve)
    gains = weights * steepness / (expected * (1 - expected))
    stiffness = np.diag(np.power(prior.spread, -2.0))
    gradient = inputs @ (gains * (outcomes - expected))
    gradient -= stiffness @ np.subtract(curve, prior.usual)
    information = (inputs * (gains * steepness)) @ inputs.T + stiffness
    step = _DAMPING * np.linalg.solve(information, gradient)
    slope, shift = (curve + step / max(1.0, np.abs(step).max() / _LONGEST_STEP)).tolist()
    return Curve(slope=max(slope, _FLATTEST_SLOPE), shift=shift)
