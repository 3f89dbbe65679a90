"""A model's own spam threshold, from how its lessons score when they are held out."""

from __future__ import annotations

import numpy as np

from spamscore.fit.calibration import HeldOut
from spamscore.fit.examples import Examples, Filing
from spamscore.stats.curve import Curve
from spamscore.stats.presence import Floats

# These were chosen with bench/accuracy.py and bench/robustness.py.
_HARD_HAM = 0.99  # a higher quantile follows single messages, and a lower one misses newsletters
# From hard ham towards the median spam. Less junks more spam, and soon far more ham.
_SHARE_OF_THE_GAP = 0.54
# That point is a noisy guide, so it has only this much say against what suits most mail.
_OWN_SAY = 0.5
_USUAL_BITS = 6.5
# The threshold has a floor, which sinks from the first of these to the second as ham accrues.
_FLOOR_WITHOUT_HAM = 10.0
_FLOOR_WITH_PLENTY = 4.0
_HAM_FOR_HALFWAY = 20  # fewer junks more in the first week, of both classes
# Ham from a new source can score far above all earlier ham. Where nearly all spam scores high,
# guarding against that is cheap: up to this share of spam is given up, for up to these bits.
_SPAM_TO_SPARE = 0.05
_SAFEST_BITS = 11.0
# Doubt takes some hard ham for spam along with the misfiled, and then its like scores higher.
_BITS_FOR_DOUBT = 5.0  # times the share of the spam that was filed as ham


def spam_threshold(held_out: HeldOut, curve: Curve, examples: Examples, filing: Filing) -> float:
    """In bits. `filing` is how the `examples` were come by."""
    margins, is_spam, weights = held_out
    if not len(margins):
        return _FLOOR_WITHOUT_HAM
    bits = curve.bits(margins)
    hard_ham = _quantile(bits[~is_spam], weights[~is_spam], _HARD_HAM)
    hard_spam, median_spam = (
        _quantile(bits[is_spam], weights[is_spam], share) for share in (_SPAM_TO_SPARE, 0.5)
    )
    own = hard_ham + _SHARE_OF_THE_GAP * (median_spam - hard_ham)
    # Where most lessons are the filter's own choice, the held-out ones are old and say less.
    say = _OWN_SAY * float(np.average(filing.is_typical, weights=examples.weights))
    drawn = _USUAL_BITS + say * (own - _USUAL_BITS)
    floor = _floor(ham=float(weights[~is_spam].sum()), spam_share=examples.spam_share)
    affordable = min(hard_spam, _SAFEST_BITS)
    spam, _ = examples.rows_by_class()
    filed_as_ham = float(np.mean(~filing.is_spam[spam]))
    return round(max(max(drawn, floor) + _BITS_FOR_DOUBT * filed_as_ham, affordable), 1)


def _floor(*, ham: float, spam_share: float) -> float:
    # A fit to lopsided classes judges new mail worse than its own lessons, so they count for less.
    evenness = 4 * spam_share * (1 - spam_share)
    scarcity = _HAM_FOR_HALFWAY / (_HAM_FOR_HALFWAY + ham * evenness**2)
    return _FLOOR_WITH_PLENTY + scarcity * (_FLOOR_WITHOUT_HAM - _FLOOR_WITH_PLENTY)


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    """numpy's weighted quantile jumps from one value to the next; this one interpolates."""
    order = np.argsort(values, kind="stable")
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(share * weights.sum(), middles, values[order]))
