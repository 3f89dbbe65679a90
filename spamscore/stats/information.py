"""Entropy and mutual information, in bits.

A table holds counts or probabilities. Its first axes are the variables; any further axes hold
many tables at once, such as one for each word.
"""

from __future__ import annotations

import numpy as np

from spamscore.stats.presence import Bools, Floats, Presence


def entropy(table: Floats, variables: int = 1) -> Floats:
    """The joint entropy of the first `variables` axes."""
    axes = tuple(range(variables))
    shares = table / np.maximum(table.sum(axes, keepdims=True), np.finfo(float).tiny)
    bits: Floats = 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axes)
    return bits


def mutual_information(table: Floats) -> Floats:
    """I(X;Y) of a table [x, y]."""
    return np.maximum(entropy(table.sum(1)) + entropy(table.sum(0)) - entropy(table, 2), 0)


def conditional_information(table: Floats) -> Floats:
    """I(X;Y|Z) of a table [x, y, z]."""
    each_with_z = entropy(table.sum(1), 2) + entropy(table.sum(0), 2)
    return np.maximum(each_with_z - entropy(table, 3) - entropy(table.sum((0, 1))), 0)


def class_information(holding: Floats, lessons: Floats) -> Floats:
    """I(W;class) of each word, from the lessons that hold it [class, word] and all [class]."""
    return mutual_information(np.array([holding, lessons[:, None] - holding]))


def overlap(lessons: Presence, is_spam: Bools, word: int) -> tuple[Floats, Floats]:
    """For each word V: I(W;V|class), and the lessons that hold both.

    The information is 0 where the two avoid each other, which is not saying the same thing.
    """
    holds = lessons.add_up(lessons.ids == word, np.intp) > 0
    both = np.array(lessons.take(np.flatnonzero(holds)).counts(is_spam[holds]))
    other = np.array(lessons.counts(is_spam))
    own = both[:, [word]]
    everyone = np.array([[is_spam.sum()], [(~is_spam).sum()]])
    table = np.array([[both, own - both], [other - both, everyone - own - other + both]])
    by_chance = (own * other / np.maximum(everyone, 1)).sum(0)
    return np.where(both.sum(0) > by_chance, conditional_information(table), 0), both.sum(0)
