"""Multinomial naive Bayes with Boolean counts: a message draws each of its words once."""

from __future__ import annotations

import math

from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.stats.presence import Bools, Presence


def fit(lessons: Presence, is_spam: Bools) -> Fitted:
    lessons = lessons.without_unused_words()
    spam, ham = lessons.counts(is_spam)
    words = max(1, len(lessons.words))
    laplace = Smoothing(
        spam_added=1,
        spam_total=int(spam.sum()) + words,
        ham_added=1,
        ham_total=int(ham.sum()) + words,
    )
    return Fitted(
        words=lessons.words,
        spam=spam,
        ham=ham,
        smoothing=laplace,
        prior_bits=math.log2(is_spam.sum() / (~is_spam).sum()),
        weights=laplace.ratios(spam, ham),
    )
