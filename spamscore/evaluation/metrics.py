"""Error rates of scored mail. Shares are fractions, and intervals are 95%."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from spamscore.stats.presence import Bools, Floats

_Z = 1.959964  # standard deviations that hold 95% of a normal distribution


@dataclass(frozen=True)
class Estimate:
    share: float
    low: float
    high: float


@dataclass(frozen=True)
class Rate(Estimate):
    count: int
    of: int


@dataclass(frozen=True)
class Scores:
    """Each class's bits, in rising order."""

    spam: Floats
    ham: Floats

    @classmethod
    def of(cls, bits: Floats, is_spam: Bools) -> Scores:
        return cls(spam=np.sort(bits[is_spam]), ham=np.sort(bits[~is_spam]))


@dataclass(frozen=True)
class Errors:
    ham_junked: Rate
    ham_unsure: Rate
    spam_unsure: Rate
    spam_missed: Rate  # called ham
    spam_unjunked: Rate  # unsure or missed
    roc_error: Estimate | None  # None unless both classes were scored


def errors_of(scores: Scores, thresholds: Mapping[str, float]) -> Errors:
    edges = [thresholds["ham"], thresholds["spam"]]
    _, ham_unsure, ham_junked = counts_between(scores.ham, edges)
    spam_missed, spam_unsure, _ = counts_between(scores.spam, edges)
    ham, spam = len(scores.ham), len(scores.spam)
    return Errors(
        ham_junked=rate(ham_junked, of=ham),
        ham_unsure=rate(ham_unsure, of=ham),
        spam_unsure=rate(spam_unsure, of=spam),
        spam_missed=rate(spam_missed, of=spam),
        spam_unjunked=rate(spam_unsure + spam_missed, of=spam),
        roc_error=roc_error(scores),
    )


def counts_between(rising: Floats, edges: list[float]) -> list[int]:
    """One count more than there are edges. A score on an edge counts above it, as in a verdict."""
    return list(np.diff([0, *np.searchsorted(rising, edges), len(rising)]).tolist())


def rate(count: int, of: int) -> Rate:
    """With Wilson's interval, which stays honest when the count is zero."""
    if not of:
        return Rate(share=0.0, low=0.0, high=1.0, count=0, of=0)
    middle = (count + _Z**2 / 2) / (of + _Z**2)
    reach = _Z * math.sqrt(count * (of - count) / of + _Z**2 / 4) / (of + _Z**2)
    low = middle - reach if count else 0.0
    high = middle + reach if count < of else 1.0
    return Rate(share=count / of, low=low, high=high, count=count, of=of)


def roc_error(scores: Scores) -> Estimate | None:
    """The share of (spam, ham) pairs in the wrong order, with DeLong's interval in log-odds."""
    fewest = min(len(scores.spam), len(scores.ham))
    if not fewest:
        return None
    by_ham, by_spam = _share_below(scores.spam, scores.ham), _share_below(scores.ham, scores.spam)
    error = float(by_ham.mean())
    if fewest == 1:
        return Estimate(share=error, low=0.0, high=1.0)
    if error in (0, 1):  # no spread to go by, but this many pairs are independent
        pairs = rate(round(error * fewest), of=fewest)
        return Estimate(share=error, low=pairs.low, high=pairs.high)
    variance = by_ham.var(ddof=1) / len(by_ham) + by_spam.var(ddof=1) / len(by_spam)
    factor = math.exp(_Z * math.sqrt(variance) / (error * (1 - error)))
    odds = error / (1 - error)
    return Estimate(share=error, low=odds / (odds + factor), high=odds / (odds + 1 / factor))


def _share_below(rising: Floats, bits: Floats) -> Floats:
    """A tie counts half."""
    below = np.searchsorted(rising, bits, "left") + np.searchsorted(rising, bits, "right")
    return below / (2 * len(rising))
