"""A model's own spam threshold, from how its lessons score when they are held out."""

from __future__ import annotations

import numpy as np

from spamscore.fit.calibration import HeldOut
from spamscore.fit.examples import Examples, Filing
from spamscore.stats.curve import Curve
from spamscore.stats.presence import Floats

# These were chosen on many stretches of each corpus, young models and old. Each bit more halves the
# ham that is junked, and leaves about 7% more of the spam unsure.
_BASE_BITS = 4.5
# As lessons accrue, spam and the hardest new ham both score higher. Held-out ham hardly shows it.
_SHARE_OF_MEDIAN_SPAM = 0.2
_BITS_WITHOUT_HAM = 10.0
_HAM_FOR_HALFWAY = 20  # fewer junks more in the first week, of both classes
# Doubt takes some hard ham for spam along with the misfiled, and then its like scores higher.
_BITS_FOR_DOUBT = 5.0  # times the share of the spam that was filed as ham
# Ham from a new source can score far above all earlier ham. Where nearly all spam scores high,
# guarding against that is cheap: up to this share of spam is given up, for up to these bits.
_SPAM_TO_SPARE = 0.05
_SAFEST_BITS = 11.0


def spam_threshold(held_out: HeldOut, curve: Curve, examples: Examples, filing: Filing) -> float:
    """In bits. `filing` is how the `examples` were come by."""
    margins, is_spam, weights = held_out
    if not len(margins):
        return _BITS_WITHOUT_HAM
    bits = curve.bits(margins)
    hard_spam, median_spam = (
        _quantile(bits[is_spam], weights[is_spam], share) for share in (_SPAM_TO_SPARE, 0.5)
    )

    needed = _BASE_BITS + _SHARE_OF_MEDIAN_SPAM * median_spam
    scarcity = _scarcity(ham=float(weights[~is_spam].sum()), spam_share=examples.spam_share)
    needed = _raised(needed, towards=_BITS_WITHOUT_HAM, share=scarcity)
    spam, _ = examples.rows_by_class()
    needed += _BITS_FOR_DOUBT * float(np.mean(~filing.is_spam[spam]))

    # Spam that the filter taught itself lifts its like among the held-out lessons, but not the new
    # spam that is missed. So the more of it there is, the less can be known to be cheap.
    typical_share = float(np.average(filing.is_typical, weights=examples.weights))
    return round(_raised(needed, towards=min(hard_spam, _SAFEST_BITS), share=typical_share), 1)


def _raised(bits: float, *, towards: float, share: float) -> float:
    return bits + share * max(towards - bits, 0)


def _scarcity(*, ham: float, spam_share: float) -> float:
    """1 without ham, sinking to 0 as it accrues."""
    # A fit to lopsided classes judges new mail worse than its own lessons, so they count for less.
    evenness = 4 * spam_share * (1 - spam_share)
    return _HAM_FOR_HALFWAY / (_HAM_FOR_HALFWAY + ham * evenness**2)


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    """numpy's weighted quantile jumps from one value to the next; this one interpolates."""
    order = np.argsort(values, kind="stable")
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(share * weights.sum(), middles, values[order]))
