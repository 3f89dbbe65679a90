"""The default method: each word's ratio times a learned trust. docs/model.md explains it."""

from __future__ import annotations

from dataclasses import replace

from spamscore.fit.calibration import calibrate, typical_held_out
from spamscore.fit.doubt import Doubting, fit_with_doubt
from spamscore.fit.examples import Filing
from spamscore.fit.fitted import Fitted
from spamscore.fit.inputs import Origins
from spamscore.fit.thresholds import spam_threshold
from spamscore.stats.presence import Bools, Presence

# A word seen once is worth keeping only while its campaign or thread may still be running.
_LESSONS_WITH_RARE_WORDS = 5_000


def fit(lessons: Presence, is_spam: Bools) -> Fitted:
    return fit_filed(lessons, Filing.assumed(is_spam))


def fit_filed(lessons: Presence, filing: Filing) -> Fitted:
    margins, chances_wrong = doubting(lessons, filing)
    examples = margins.examples
    held_out = typical_held_out(examples, filing.is_typical, margins.left_out())
    curve = calibrate(held_out, examples.spam_share)
    threshold = spam_threshold(held_out, curve, examples, filing)
    return replace(margins.in_bits(curve), spam_threshold=threshold, chances_wrong=chances_wrong)


def doubting(lessons: Presence, filing: Filing) -> Doubting:
    """The fit as far as it goes before calibration."""
    is_kept = lessons.occurrences > 1
    first_recent = max(0, len(lessons) - _LESSONS_WITH_RARE_WORDS)
    is_kept[lessons.ids[lessons.starts[first_recent] :]] = True
    lessons = lessons.only(is_kept)
    return fit_with_doubt(lessons, filing, Origins.of(lessons.words))
