"""The shape of the scores: what the tables and plots of an evaluation are drawn from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spamscore.evaluation.metrics import (
    Errors,
    Rate,
    Scores,
    Verdicts,
    counts_between,
    errors_of,
    rate_among,
)
from spamscore.model.tally import probability_of, verdict_of
from spamscore.stats.presence import Bools, Floats

_BIN_WIDTHS = (2, 3, 5, 10, 20, 50, 100)  # round numbers of bits
_BINS_OF_A_VERDICT = 6  # the three verdicts then fit on one screen
_BINNED_QUANTILES = (0.05, 0.95)  # the open bins take the rest, or a few scores would set the scale
_OTHER_THRESHOLDS = (-4.0, -2.0, 0.0, 2.0, 4.0, 7.0, 10.0, 14.0)  # around the defaults
_ROC_POINTS = 80  # for each class; more would not show on the plot
_CALIBRATION_BINS = 10  # the usual number for expected calibration error
_CONFIDENT = 0.99  # near the usual spam thresholds
_FEWEST_STAGES = 5  # so that little mail still draws a curve


@dataclass(frozen=True)
class Bin:
    low: float | None  # bits; None at an open end
    high: float | None
    verdict: str
    ham: int
    spam: int


@dataclass(frozen=True)
class Cut:
    """What junking from `bits` would have done."""

    bits: float
    ham_junked: Rate
    spam_unjunked: Rate


@dataclass(frozen=True)
class CalibrationBin:
    probability: float  # the mean given to these messages
    spam: Rate


@dataclass(frozen=True)
class Calibration:
    error: float  # the gap between promised and actual spam, per message
    confident: Rate  # spam among the messages given 99% or more
    bins: list[CalibrationBin]


@dataclass(frozen=True)
class Stage(Errors):
    """The errors on the mail that came between `learned` and `until` lessons."""

    learned: int
    until: int


def histogram(scores: Scores, thresholds: Mapping[str, float]) -> list[Bin]:
    """No bin straddles a threshold."""
    ham, spam = thresholds["ham"], thresholds["spam"]
    low, high = np.quantile(np.concatenate([scores.ham, scores.spam]), _BINNED_QUANTILES)
    needed = max(ham - low, high - spam) / _BINS_OF_A_VERDICT
    width = next((width for width in _BIN_WIDTHS if width >= needed), _BIN_WIDTHS[-1])
    parts = min(_BINS_OF_A_VERDICT, math.ceil((spam - ham) / width))
    edges = sorted(
        {ham - width * step for step in range(_BINS_OF_A_VERDICT)}
        | {ham + round((spam - ham) * part / parts) for part in range(1, parts)}
        | {spam + width * step for step in range(_BINS_OF_A_VERDICT)}
    )
    spans = pairwise([None, *edges, None])
    counts = zip(counts_between(scores.ham, edges), counts_between(scores.spam, edges), strict=True)
    return [
        Bin(
            low=low,
            high=high,
            verdict="ham" if low is None else verdict_of(low, thresholds),
            ham=ham_count,
            spam=spam_count,
        )
        for (low, high), (ham_count, spam_count) in zip(spans, counts, strict=True)
    ]


def other_thresholds(scores: Scores, marked: Iterable[float]) -> list[Cut]:
    """Round figures, the `marked` ones, and the lowest tenth of a bit that junks no ham."""
    above_all_ham = [(math.floor(10 * top) + 1) / 10 for top in scores.ham[-1:]]
    wanted = sorted({*_OTHER_THRESHOLDS, *marked, *above_all_ham})
    return [
        Cut(
            bits=bits,
            ham_junked=rate_among(scores.ham >= bits),
            spam_unjunked=rate_among(scores.spam < bits),
        )
        for bits in wanted
    ]


def roc_curve(scores: Scores) -> list[tuple[float, float]]:
    """Shares of ham junked and of spam junked as the threshold falls, densest at few errors."""
    if not (len(scores.ham) and len(scores.spam)):
        return []

    def worst_first(bits: Floats) -> Floats:
        return bits[np.geomspace(1, len(bits), _ROC_POINTS).round().astype(np.intp) - 1]

    at = np.concatenate([worst_first(scores.ham[::-1]), worst_first(scores.spam)])
    cuts = np.concatenate([at, np.nextafter(at, np.inf), [-np.inf, np.inf]])
    ham, spam = (1 - np.searchsorted(bits, cuts) / len(bits) for bits in (scores.ham, scores.spam))
    return sorted(set(zip(ham.round(7).tolist(), spam.round(7).tolist(), strict=True)))


def calibration(bits: Floats, is_spam: Bools) -> Calibration:
    given = np.array(list(map(probability_of, bits.tolist())))
    numbers = np.minimum((given * _CALIBRATION_BINS).astype(np.intp), _CALIBRATION_BINS - 1)

    members = (numbers == number for number in np.unique(numbers))
    bins = [
        CalibrationBin(probability=float(given[chosen].mean()), spam=rate_among(is_spam[chosen]))
        for chosen in members
    ]
    gap = sum(abs(each.probability - each.spam.share) * each.spam.of for each in bins)
    confident = rate_among(is_spam[given >= _CONFIDENT])
    return Calibration(error=gap / len(bits), confident=confident, bins=bins)


def learning_curve(
    bits: Floats, verdicts: Verdicts, is_spam: Bools, refits: Sequence[int]
) -> list[Stage]:
    """Stages in which the lessons about double. `refits` has their number at each refit."""
    first, end = refits[0], refits[0] + len(bits)
    edges, growth = [first], min(2, (end / first) ** (1 / _FEWEST_STAGES))
    for learned in refits:
        if growth * edges[-1] <= learned <= end / growth**0.5:  # or the last would be mostly noise
            edges.append(learned)
    stages = []
    for learned, until in pairwise([*edges, end]):
        part = slice(learned - first, until - first)
        errors = errors_of(bits[part], verdicts[part], is_spam[part])
        stages.append(Stage(**vars(errors), learned=learned, until=until))
    return stages
