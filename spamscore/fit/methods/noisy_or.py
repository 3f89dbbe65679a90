"""Noisy-or: each present word may make a message spam, independently, and so may a leak.

P(ham) = (1 - leak) x the product of (1 - strength) over the words. The tally adds up -log2 of
those factors, and has a row of its own for the step from that sum to the log-odds.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.stats.em import run_em
from spamscore.stats.presence import Bools, Floats, Presence

# Each cause is taken to have failed once more than it did. Otherwise the likeliest strength of
# any word seen only in spam is 1, which is infinitely many bits.
_ADDED_FAILURES = 1
# The leak is also taken to have fired once, so that spam with no known word stays possible.
_ADDED_LEAKS = 1
_FIRST_STRENGTH = 0.01  # so that a hundred words leave a message in doubt


class Causes(NamedTuple):
    """A strength, or a number of firings, for each cause."""

    words: Floats
    leak: float


def fit(lessons: Presence, is_spam: Bools) -> Fitted:
    lessons = lessons.without_unused_words()
    spam, ham = lessons.counts(is_spam)
    can_fire = spam > 0
    spam_lessons = lessons.take(np.flatnonzero(is_spam)).only(can_fire)
    strengths = np.zeros(len(lessons.words))
    strengths[can_fire], leak = _likeliest(spam_lessons, ham[can_fire], int((~is_spam).sum()))
    weights = np.log2(1 / (1 - strengths), dtype=np.float64).round(6)
    return Fitted(
        words=lessons.words,
        spam=spam,
        ham=ham,
        smoothing=Smoothing.proportional(is_spam, strength=1),
        prior_bits=-math.log2(1 - leak),
        weights=weights,
    )


def _likeliest(spam: Presence, ham_with_word: Floats, ham: int) -> Causes:
    """In ham every cause failed. What is hidden is which causes fired in each spam."""
    failures, leak_failures = ham_with_word + _ADDED_FAILURES, ham + _ADDED_FAILURES

    def expect(causes: Causes) -> tuple[Causes, float]:
        strengths, leak = causes
        log_fails, log_no_leak = np.log1p(-strengths), math.log1p(-leak)
        p_spam = -np.expm1(spam.sums(log_fails) + log_no_leak)
        firings = Causes(
            words=strengths * spam.totals(1 / p_spam), leak=leak * float((1 / p_spam).sum())
        )
        bound = np.log(p_spam).sum() + (failures * log_fails).sum()
        return firings, float(bound + leak_failures * log_no_leak + _ADDED_LEAKS * math.log(leak))

    def maximise(firings: Causes) -> Causes:
        by_word, leaks = firings
        leak = (leaks + _ADDED_LEAKS) / (len(spam) + leak_failures + _ADDED_LEAKS)
        return Causes(words=by_word / (spam.occurrences + failures), leak=leak)

    start = Causes(words=np.full(len(spam.words), _FIRST_STRENGTH), leak=_FIRST_STRENGTH)
    strengths, _, _ = run_em(start, expect, maximise, most_steps=200)
    return strengths
