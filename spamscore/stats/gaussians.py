"""A mixture of two Gaussians over scores, for the share of spam in unlabelled mail."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spamscore.stats.em import run_em
from spamscore.stats.presence import Bools, Floats


class Gaussians(NamedTuple):
    """Each array is ham's value, then spam's.

    They share a variance: with its own, spam's Gaussian widens to take in ham's long tail.
    """

    shares: Floats
    means: Floats
    variance: float


def fit_gaussians(
    scores: Floats, known_scores: Floats, is_spam: Bools
) -> tuple[Gaussians, list[float]]:
    """The mixture behind `scores`, and EM's bounds.

    Scores of known class, of which each class needs one, tie each Gaussian to its class without
    counting in the shares. So mail that is all of one class is not split in two.
    """
    known = np.column_stack([~is_spam, is_spam]).astype(np.float64)
    every = np.concatenate([scores, known_scores])[:, None]
    least_variance = 1e-3 * every.var() + 1e-12  # or equal scores would be infinitely likely

    def expect(mixture: Gaussians) -> tuple[Floats, float]:
        squares = (every - mixture.means) ** 2 / mixture.variance
        densities = -0.5 * (squares + np.log(2 * np.pi * mixture.variance))
        joint = densities[: len(scores)] + np.log(mixture.shares)
        totals = np.logaddexp(joint[:, 0], joint[:, 1])
        bound = totals.sum() + (known * densities[len(scores) :]).sum()
        return np.exp(joint - totals[:, None]), float(bound + np.log(mixture.shares).sum())

    def maximise(beliefs: Floats) -> Gaussians:
        weights = np.concatenate([beliefs, known])
        means = (weights * every).sum(axis=0) / weights.sum(axis=0)
        variance = float((weights * (every - means) ** 2).sum() / weights.sum())
        shares = (beliefs.sum(axis=0) + 1) / (beliefs.sum() + 2)
        return Gaussians(shares, means, max(variance, least_variance))

    middle = (known_scores[is_spam].mean() + known_scores[~is_spam].mean()) / 2
    start = maximise(np.column_stack([scores <= middle, scores > middle]).astype(np.float64))
    mixture, _, bounds = run_em(start, expect, maximise, most_steps=300, tolerance=1e-8)
    return mixture, bounds
