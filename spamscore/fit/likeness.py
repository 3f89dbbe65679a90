"""A quick opinion on whether mail reads like spam, for judging a folder before it is learned."""

from __future__ import annotations

import numpy as np

from spamscore.fit.examples import Examples
from spamscore.fit.inputs import Origins
from spamscore.fit.margins import fit_margins
from spamscore.stats.presence import Bools, Presence, evenly_spread

FEWEST_OF_A_CLASS = 5
# More lessons cost time and hardly change the opinion of a whole folder.
_MOST_OF_A_CLASS = 500
# Against a far larger class, anything unfamiliar looks like that class.
_MOST_LOPSIDED = 10
_FOLDS = 4


def reads_like_spam(lessons: Presence, is_spam: Bools, others: Presence) -> Bools | None:
    """Whether each of `others` is more like the spam than the ham; None with too few lessons.

    Both have the same word numbering. The line lies halfway between the median held-out spam
    and ham, where neither the sizes of the classes nor a minority of wrong labels moves it.
    """
    classes = [np.flatnonzero(side) for side in (is_spam, ~is_spam)]
    rarer = min(map(len, classes))
    if rarer < FEWEST_OF_A_CLASS:
        return None
    most = min(_MOST_OF_A_CLASS, _MOST_LOPSIDED * rarer)
    sample = np.concatenate([evenly_spread(members, most) for members in classes])
    lessons, is_spam = lessons.take(sample), is_spam[sample]
    is_used = lessons.occurrences > 0
    lessons, others = lessons.only(is_used), others.only(is_used)
    examples = Examples.in_full(lessons, is_spam)
    origins = Origins.of(lessons.words)
    held_out, of_others = np.zeros(len(lessons)), np.zeros(len(others))
    for fold in range(_FOLDS):
        is_held = np.arange(len(lessons)) % _FOLDS == fold
        margins = fit_margins(examples.take(np.flatnonzero(~is_held)), origins)
        held_out[is_held] = margins.of(lessons.take(np.flatnonzero(is_held)))
        of_others += margins.of(others) / _FOLDS
    line = (np.median(held_out[is_spam]) + np.median(held_out[~is_spam])) / 2
    return of_others > float(line)
