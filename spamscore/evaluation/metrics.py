"""Error rates of scored mail. Shares are fractions, and intervals are 95%."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spamscore.stats.presence import Bools, Floats

Verdicts = NDArray[np.str_]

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
    spam_junked: Rate
    spam_unsure: Rate
    spam_missed: Rate  # called ham
    spam_unjunked: Rate  # unsure or missed
    roc_error: Estimate | None  # None unless both classes were scored


def errors_of(bits: Floats, verdicts: Verdicts, is_spam: Bools) -> Errors:
    of_spam, of_ham = verdicts[is_spam], verdicts[~is_spam]
    return Errors(
        ham_junked=rate_among(of_ham == "spam"),
        ham_unsure=rate_among(of_ham == "unsure"),
        spam_junked=rate_among(of_spam == "spam"),
        spam_unsure=rate_among(of_spam == "unsure"),
        spam_missed=rate_among(of_spam == "ham"),
        spam_unjunked=rate_among(of_spam != "spam"),
        roc_error=roc_error(Scores.of(bits, is_spam)),
    )


def counts_between(rising: Floats, edges: list[float]) -> list[int]:
    """One count more than there are edges. A score on an edge counts above it, as in a verdict."""
    return list(np.diff([0, *np.searchsorted(rising, edges), len(rising)]).tolist())


def rate_among(is_counted: Bools) -> Rate:
    return rate(int(is_counted.sum()), of=len(is_counted))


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
