"""Figures from scored messages. Shares are fractions, and NaN where nothing was counted."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from bench.filters import Score

BINS = 10
CONFIDENT = 0.99


@dataclass(frozen=True)
class Figures:
    ham: int
    spam: int
    roc_error: float
    ham_junked: int
    spam_junked: int
    ham_unsure: float
    spam_called_ham: float
    ham_below_zero: float
    spam_above_zero: float
    confident: int
    spam_among_confident: float
    calibration_error: float

    @property
    def spam_unjunked(self) -> float:
        return share(self.spam - self.spam_junked, self.spam)


def measure(is_spam: Sequence[bool], scores: Sequence[Score]) -> Figures:
    scored = list(zip(is_spam, scores, strict=True))
    spam = [score for label, score in scored if label]
    ham = [score for label, score in scored if not label]
    confident = [label for label, score in scored if score.probability >= CONFIDENT]
    return Figures(
        ham=len(ham),
        spam=len(spam),
        roc_error=roc_error([s.bits for s in spam], [s.bits for s in ham]),
        ham_junked=sum(s.junked for s in ham),
        spam_junked=sum(s.junked for s in spam),
        ham_unsure=share(sum(s.verdict == "unsure" for s in ham), len(ham)),
        spam_called_ham=share(sum(s.verdict == "ham" for s in spam), len(spam)),
        ham_below_zero=share(sum(s.bits < 0 for s in ham), len(ham)),
        spam_above_zero=share(sum(s.bits > 0 for s in spam), len(spam)),
        confident=len(confident),
        spam_among_confident=share(sum(confident), len(confident)),
        calibration_error=calibration_error(is_spam, [s.probability for s in scores]),
    )


def roc_error(spam: Sequence[float], ham: Sequence[float]) -> float:
    """1 - AUC: the share of (spam, ham) pairs in the wrong order, ties counting half."""
    ranked = sorted(spam)
    wrong = sum(bisect_left(ranked, bits) + bisect_right(ranked, bits) for bits in ham) / 2
    return share(wrong, len(spam) * len(ham))


def calibration_error(is_spam: Sequence[bool], probabilities: Sequence[float]) -> float:
    """The gap between promised and actual spam, over bins of equal width, per message."""
    gaps = [0.0] * BINS
    for label, probability in zip(is_spam, probabilities, strict=True):
        gaps[min(int(probability * BINS), BINS - 1)] += probability - label
    return share(sum(map(abs, gaps)), len(is_spam))


def share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


def ratio(above: float, below: float) -> float:
    """Like `share`, but an error against no error at all is infinitely larger."""
    return math.inf if above > 0 and not below else share(above, below)


def mean(values: Sequence[float]) -> float:
    return share(sum(values), len(values))


def geometric_mean(values: Sequence[float]) -> float:
    return math.pow(math.prod(values), 1 / len(values)) if values else math.nan
