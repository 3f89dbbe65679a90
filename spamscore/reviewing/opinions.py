"""What the other lessons make of each message that a person could be asked about."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from spamscore.fit.calibration import calibrate, typical_held_out
from spamscore.fit.from_lessons import in_fitting_order, lessons_in_fit
from spamscore.fit.methods import weighed
from spamscore.fit.self_taught import filing_of
from spamscore.home import Home
from spamscore.learn.word_cache import lesson_words
from spamscore.lessons.lesson import Label, Lesson
from spamscore.lessons.store import Store
from spamscore.stats.presence import Floats, Presence

_NEWEST_WITHOUT_LABEL = 5_000  # plenty to choose from


class Opinions(NamedTuple):
    """Each has an entry for every lesson, those with a label first."""

    lessons: Sequence[Lesson]
    words: Presence
    bits: Floats  # owing nothing to its own label, and NaN while there is only one class
    chances_wrong: Floats  # as far as the fit already doubts its label


def opinions_of(askable: Collection[Lesson], home: Home, store: Store) -> Opinions:
    """The default method gives them, since no other scores a lesson without itself."""
    without_label = in_fitting_order(each for each in askable if not each.label)
    wanted = lessons_in_fit(store.lessons().values()) + without_label[-_NEWEST_WITHOUT_LABEL:]
    lessons, words = lesson_words(home, store, wanted)
    labelled = [each for each in lessons if each.label]
    bits, chances_wrong = np.full(len(lessons), np.nan), np.zeros(len(lessons))
    if {each.label for each in labelled} == set(Label):
        in_fit, others = np.split(np.arange(len(lessons)), [len(labelled)])
        filing = filing_of(labelled)
        margins, chances_wrong[in_fit] = weighed.doubting(words.take(in_fit), filing)
        examples, left_out = margins.examples, margins.left_out()
        held_out = typical_held_out(examples, filing.is_typical, left_out)
        fitted_words = set(examples.messages.words)
        is_fitted = np.array([word in fitted_words for word in words.words], bool)
        of_others = margins.of(words.take(others).only(is_fitted)) if len(others) else np.zeros(0)
        bits = calibrate(held_out, examples.spam_share).bits(np.concatenate([left_out, of_others]))
    return Opinions(lessons, words, bits, chances_wrong)
