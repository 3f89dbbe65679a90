"""Fits margins with the true labels hidden: judge each lesson by the others, reweigh, refit."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from spamscore.fit.calibration import FEWEST_OF_A_CLASS
from spamscore.fit.examples import Examples, Filing
from spamscore.fit.filing_errors import chances_wrong
from spamscore.fit.inputs import Origins
from spamscore.fit.margins import Margins, fit_margins
from spamscore.stats.presence import Bools, Floats, Presence

_MOST_REFITS = 6  # enough for an inbox that holds a third of the spam
# A refit is not worth its time unless the weights move by this share of the rarer class.
_LEAST_CHANGE = 0.005
# At 1, each wanted newsletter that was turned helped to turn the next. Less junks less spam.
_MOST_WEIGHT_WHEN_TURNED = 0.7


class Doubting(NamedTuple):
    margins: Margins
    chances_wrong: Floats  # by lesson


def fit_with_doubt(lessons: Presence, filing: Filing, origins: Origins) -> Doubting:
    """When the labels look right, this is a single fit on them as they are."""
    chances = np.zeros(len(lessons))
    margins = fit_margins(weighed_examples(lessons, filing, chances), origins)
    rarer = min(map(len, margins.examples.rows_by_class()))
    if rarer < FEWEST_OF_A_CLASS:
        return Doubting(margins, chances)
    for _ in range(_MOST_REFITS):
        chances, before = chances_wrong(margins.left_out(), filing), chances
        if np.abs(chances - before)[filing.is_counted].sum() <= _LEAST_CHANGE * rarer:
            break
        del margins  # or two fits would be in memory at once
        margins = fit_margins(weighed_examples(lessons, filing, chances), origins)
    return Doubting(margins, chances)


def is_doubted(chances: Floats) -> Bools:
    """Whether a label is more likely wrong than right."""
    return chances > 0.5


def weighed_examples(lessons: Presence, filing: Filing, chances: Floats) -> Examples:
    """A lesson counts by its chance of being right, or for the other class if that is likelier.

    It then counts only by the lead of wrong over right, since no person put it in that class.
    """
    is_turned = is_doubted(chances)
    lead_of_wrong = chances - (1 - chances)
    weights = np.where(is_turned, _MOST_WEIGHT_WHEN_TURNED * lead_of_wrong, 1 - chances)
    return Examples(lessons, filing.is_spam ^ is_turned, weights * filing.is_counted)
