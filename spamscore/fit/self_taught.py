"""Keeps the filter from teaching itself when nobody checks its verdicts.

A user who moves missed spam to Junk vouches for the mail that they leave alone. Without such
moves, new lessons only repeat our own verdicts: easy spam, and ham with our misses among it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import numpy as np

from spamscore.fit.examples import Filing
from spamscore.lessons.lesson import Lesson
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.stats.presence import Bools

# These were chosen with the habits of bench/habits.py.
_CLOSE_CALL_BITS = -4.0  # most spam that is called ham scores above this, and little ham does
_EASY_BITS = -8.0  # nearer the line, unchecked ham left some corpora junking less than before
_RECENT_VERDICTS = 1_000  # habits change
# If ham grows while spam does not, whatever is new comes to look like ham.
_HAM_GROWTH = 2  # times as fast as spam


def filing_of(lessons: Sequence[Lesson]) -> Filing:
    """`lessons` are oldest first, and of both classes."""
    is_spam = np.array([lesson.label == "spam" for lesson in lessons], bool)
    is_believed = np.array([lesson.is_believed for lesson in lessons], bool)
    verdicts = np.array([lesson.verdict for lesson in lessons])
    had_verdict = verdicts != ""
    is_silent_ham = (verdicts == "ham") & ~is_spam & ~is_believed
    bits_then = np.full(len(lessons), -np.inf)
    bits_then[is_silent_ham] = list(map(_bits_then, compress(lessons, is_silent_ham)))
    is_close_call = bits_then > _CLOSE_CALL_BITS
    is_missed_spam = is_spam & had_verdict & (verdicts != "spam")

    recent = np.flatnonzero(had_verdict)[-_RECENT_VERDICTS:]
    is_counted = np.ones(len(lessons), bool)
    # Each close call may be a miss. A user who moves more misses than that would have moved it.
    if is_missed_spam[recent].sum() > is_close_call[recent].sum():
        return Filing(is_spam, is_believed, is_counted=is_counted, is_typical=is_counted)

    newest_easy_ham = np.flatnonzero(is_silent_ham & (bits_then <= _EASY_BITS))[::-1]
    is_counted[is_silent_ham] = False
    is_counted[newest_easy_ham[: _room_for_ham(is_spam, had_verdict)]] = True
    if (is_counted & ~is_spam).sum() < FEWEST_LESSONS:
        is_counted[:] = True  # doubtful ham is better than none
    return Filing(is_spam, is_believed, is_counted=is_counted, is_typical=~had_verdict)


def _bits_then(lesson: Lesson) -> float:
    """A stamp without a score is taken to have been easy."""
    return -np.inf if lesson.bits is None else lesson.bits


def _room_for_ham(is_spam: Bools, had_verdict: Bools) -> int:
    """How much of the ham that only we vouch for may count, going by the first lessons."""
    first_spam, first_ham = (is_spam & ~had_verdict).sum(), (~is_spam & ~had_verdict).sum()
    if min(first_spam, first_ham) < FEWEST_LESSONS:  # no earlier balance to keep
        return len(is_spam)
    new_spam = (is_spam & had_verdict).sum()
    return int(_HAM_GROWTH * max(1.0, first_ham / first_spam) * new_spam)
