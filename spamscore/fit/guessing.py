"""Guesses labels for unlabelled mail by EM over a two-class mixture of word counts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spamscore.stats.em import run_em
from spamscore.stats.presence import Bools, Floats, Presence

# Every message counts as this many words, which keeps beliefs soft whatever its length.
_LENGTH = 10
_SMOOTHING = 0.1  # the part of a class's counts that is spread evenly over the words
_FEWEST_OCCURRENCES = 3  # a rarer word would only tie its few messages to their first guess
# Run to the end, the two clusters drift from spam and ham towards mailing lists.
_STEPS = 8


class _Mixture(NamedTuple):
    """Each array has ham's row, then spam's."""

    log_shares: Floats
    log_frequencies: Floats  # of each word


def em_log_odds(mail: Presence, is_spam: Bools, first_guess: Floats) -> tuple[Floats, list[float]]:
    """Log-odds of spam for the messages after the labelled ones, and EM's bounds."""
    known = len(is_spam)
    seen = mail.occurrences
    rarity = np.where(seen >= _FEWEST_OCCURRENCES, np.log((len(mail) + 1) / np.maximum(seen, 1)), 0)
    is_used = rarity > 0
    if not is_used.any():
        return np.zeros(len(first_guess)), []
    per_word = _LENGTH / np.maximum(mail.sums(rarity), 1e-9)
    # Together the lessons weigh half as much as the unlabelled mail, so as not to be drowned.
    weights = np.ones(len(mail))
    weights[:known] = max(1, len(first_guess) / known / 2)
    added = _SMOOTHING * _LENGTH * weights.sum() / 2 / is_used.sum()
    labels = np.array([~is_spam, is_spam], np.float64)

    def maximise(beliefs: Floats) -> _Mixture:
        mass = np.concatenate([labels, beliefs], axis=1) * weights
        counts = np.array([mail.totals(row * per_word) * rarity + added for row in mass])
        frequencies = counts / counts[:, is_used].sum(axis=1, keepdims=True)
        return _Mixture(
            log_shares=np.log(mass.sum(axis=1) / mass.sum()), log_frequencies=np.log(frequencies)
        )

    def log_joint(mixture: _Mixture) -> Floats:
        fits = np.array([mail.sums(rarity * row) * per_word for row in mixture.log_frequencies])
        return fits + mixture.log_shares[:, None]

    def expect(mixture: _Mixture) -> tuple[Floats, float]:
        joint = log_joint(mixture)
        totals = np.logaddexp(*joint[:, known:])
        bound = totals.sum() + (weights[:known] * labels * joint[:, :known]).sum()
        prior = added * mixture.log_frequencies[:, is_used].sum()
        return np.exp(joint[:, known:] - totals), float(bound + prior)

    start = maximise(np.array([1 - first_guess, first_guess]))
    mixture, _, bounds = run_em(start, expect, maximise, most_steps=_STEPS)
    ham, spam = log_joint(mixture)[:, known:]
    return spam - ham, bounds
