"""Logistic regression: the same sum, with each word's weight fitted freely."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.stats.presence import Bools, Floats, Presence

# The loss is the log-loss plus this times half the squared weights. The prior is not shrunk.
_STIFFNESS = 1.0
_FLAT_GRADIENT = 1e-4  # far below what a score shows
_ROUGH_RESIDUAL = 0.01  # squared; a rough Newton step is enough, as the next corrects it
# Only bounds on the time that a fit can take.
_MOST_NEWTON_STEPS = 50
_MOST_INNER_STEPS = 100


def fit(lessons: Presence, is_spam: Bools) -> Fitted:
    # So that sums over words round alike, in whatever order the lessons were taught.
    lessons = lessons.without_unused_words().alphabetical()
    bits = np.round(_minimise(lessons, is_spam) / math.log(2), 6) + 0.0
    spam, ham = lessons.counts(is_spam)
    return Fitted(
        words=lessons.words,
        spam=spam,
        ham=ham,
        smoothing=Smoothing.proportional(is_spam, strength=1),
        prior_bits=float(bits[-1]),
        weights=bits[:-1],
    )


def _minimise(lessons: Presence, is_spam: Bools) -> Floats:
    """The words' weights and then the prior, in natural logs, by Newton's method."""

    def scores(weights: Floats) -> Floats:
        return lessons.sums(weights[:-1]) + float(weights[-1])

    def pulls(by_lesson: Floats, weights: Floats) -> Floats:
        return np.append(lessons.totals(by_lesson) + _STIFFNESS * weights[:-1], by_lesson.sum())

    def loss(weights: Floats) -> float:
        surprise = np.logaddexp(0, np.where(is_spam, -1, 1) * scores(weights)).sum()
        return float(surprise + _STIFFNESS * np.square(weights[:-1]).sum() / 2)

    def curved(direction: Floats) -> Floats:
        return pulls(p_spam * (1 - p_spam) * scores(direction), direction)

    weights = np.zeros(len(lessons.words) + 1)
    for _ in range(_MOST_NEWTON_STEPS):
        p_spam = np.exp(-np.logaddexp(0, -scores(weights)))
        gradient = pulls(p_spam - is_spam, weights)
        if np.abs(gradient).max() < _FLAT_GRADIENT:
            break
        step, before = _solve(curved, -gradient), loss(weights)
        while loss(weights + step) > before:
            step /= 2
        weights += step
    return weights


def _solve(times: Callable[[Floats], Floats], target: Floats) -> Floats:
    """Roughly the x for which `times(x)` is `target`, by conjugate gradients."""
    found, left, direction = np.zeros(len(target)), target.copy(), target.copy()
    size = start = _dot(left, left)
    for _ in range(_MOST_INNER_STEPS):
        change = times(direction)
        length = size / _dot(direction, change)
        found += length * direction
        left -= length * change
        size, previous = _dot(left, left), size
        if size < _ROUGH_RESIDUAL * start:
            break
        direction = left + size / previous * direction
    return found


def _dot(first: Floats, second: Floats) -> float:
    """Not BLAS, whose rounding depends on how many threads it has."""
    return float((first * second).sum())
