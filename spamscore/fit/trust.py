"""How far to trust each word: a soft-margin fit whose weights cannot fall below zero."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spamscore.fit.examples import Examples
from spamscore.stats.presence import Floats, Presence

# These were chosen together with those in inputs.py.
_USUAL_TRUST = 0.06  # what a word has until a lesson pulls on it
_STIFFNESS = 1 / 6  # more keeps trust nearer the usual; less fits each lesson more closely
_HARDEST_PULL = 0.42  # bounds the harm of a wrong label, and the effect of one correction
_BIAS_INPUT = 0.4  # more lets the bias follow the larger class
_PASSES = 4  # more cost time and rank no better
_NEAR_MARGIN = 0.03  # about as far as a pass moves a lesson that does not pull


class TrustFit(NamedTuple):
    unclipped: Floats  # by word; its trust is this or zero, whichever is greater
    bias: float
    pulls: Floats  # by example: the multiple of its inputs that it added to `unclipped`


def fit_trust(examples: Examples, inputs: Floats) -> TrustFit:
    """Trust by word, and a bias, that give spam a margin of +1 and ham of -1 where they can.

    `inputs` has a value for each word of each example. This is dual coordinate descent on a
    Huber hinge loss (Hsieh and others, 2008), shrunk towards the usual trust.
    """
    lessons, is_spam = examples.messages, examples.is_spam
    trust = np.full(len(lessons.words), _USUAL_TRUST)  # before it is clipped at zero
    bias = 0.0
    pulls = [0.0] * len(lessons)
    hardest_pulls = (_HARDEST_PULL * examples.weights).tolist()
    starts, ids = lessons.starts.tolist(), lessons.ids
    signs = np.where(is_spam, 1.0, -1.0).tolist()
    shuffle = np.random.Generator(np.random.PCG64(0)).permutation
    sizes = [piece.add_up(inputs[at] ** 2, np.float64) for piece, _, at in lessons.pieces()]
    curvatures = (np.concatenate(sizes) + _STIFFNESS + _BIAS_INPUT**2).tolist()
    zero = np.zeros(1)  # quicker to compare with than a Python number
    is_active = is_counted = examples.weights > 0
    for number in range(_PASSES):
        if number:  # only lessons that pull, or soon may, need another visit
            margins = _weighted_sums(lessons, inputs, np.maximum(trust, 0)) + bias
            is_near = np.where(is_spam, margins, -margins) < 1 + _NEAR_MARGIN
            is_active = is_counted & (is_near | (np.array(pulls) > 0))
        for lesson in shuffle(np.flatnonzero(is_active)).tolist():
            start, end = starts[lesson], starts[lesson + 1]
            words, values = ids[start:end].astype(np.intp), inputs[start:end]
            held = trust[words]
            pull, sign = pulls[lesson], signs[lesson]
            margin = sign * (float(values.dot(np.maximum(held, zero))) + bias)
            wanted = pull - (margin - 1 + _STIFFNESS * pull) / curvatures[lesson]
            if pull or wanted > 0:
                pulls[lesson] = min(max(wanted, 0.0), hardest_pulls[lesson])
                if step := sign * (pulls[lesson] - pull):
                    held += step * values
                    trust[words] = held
                    bias += step * _BIAS_INPUT**2
    return TrustFit(unclipped=trust, bias=bias, pulls=np.multiply(signs, pulls))


def _weighted_sums(lessons: Presence, inputs: Floats, trust: Floats) -> Floats:
    return np.concatenate(
        [
            piece.add_up(inputs[entries] * trust[piece.ids], np.float64)
            for piece, _, entries in lessons.pieces()
        ]
    )
