"""How far to trust each word: a soft-margin fit whose weights cannot fall below zero."""

from __future__ import annotations

import numpy as np

from spamscore.stats.presence import Bools, Floats, Presence

_USUAL_TRUST = 0.06
_STIFFNESS = 1 / 6
# No lesson pulls harder than this, so a wrongly labelled one does bounded harm.
_HARDEST_PULL = 0.42
_BIAS_INPUT = 0.4
_PASSES = 4
_NEAR_MARGIN = 0.03


def fit_trust(lessons: Presence, inputs: Floats, is_spam: Bools) -> tuple[Floats, float]:
    """Trust by word, and a bias, that give spam a margin of +1 and ham of -1 where they can.

    `inputs` has a value for each entry of `lessons`. This is dual coordinate descent on a
    Huber hinge loss (Hsieh and others, 2008), shrunk towards the usual trust.
    """
    trust = np.full(len(lessons.words), _USUAL_TRUST)  # before it is clipped at zero
    bias = 0.0
    pulls = [0.0] * len(lessons)
    starts, ids = lessons.starts.tolist(), lessons.ids
    signs = np.where(is_spam, 1.0, -1.0).tolist()
    shuffle = np.random.Generator(np.random.PCG64(0)).permutation
    curvatures = (lessons.add_up(inputs**2, np.float64) + _STIFFNESS + _BIAS_INPUT**2).tolist()
    zero = np.zeros(1)  # quicker to compare with than a Python number
    active = np.arange(len(lessons))
    for number in range(_PASSES):
        if number:  # only lessons that pull, or soon may, need another visit
            margins = lessons.add_up(inputs * np.maximum(trust, 0)[ids], np.float64) + bias
            is_near = np.where(is_spam, margins, -margins) < 1 + _NEAR_MARGIN
            active = np.flatnonzero(is_near | (np.array(pulls) > 0))
        for lesson in shuffle(active).tolist():
            start, end = starts[lesson], starts[lesson + 1]
            words, values = ids[start:end], inputs[start:end]
            held = trust[words]
            pull, sign = pulls[lesson], signs[lesson]
            margin = sign * (float(values.dot(np.maximum(held, zero))) + bias)
            wanted = pull - (margin - 1 + _STIFFNESS * pull) / curvatures[lesson]
            if pull or wanted > 0:
                pulls[lesson] = min(max(wanted, 0.0), _HARDEST_PULL)
                if step := sign * (pulls[lesson] - pull):
                    held += step * values
                    trust[words] = held
                    bias += step * _BIAS_INPUT**2
    return np.maximum(trust, 0), bias
