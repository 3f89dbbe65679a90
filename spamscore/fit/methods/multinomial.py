"""Multinomial naive Bayes with Boolean counts: a message draws each of its words once."""

from __future__ import annotations

import math

from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.stats.presence import Bools, Presence


def fit(lessons: Presence, is_spam: Bools) -> Fitted:
    lessons = lessons.only(lessons.occurrences > 0)
    spam, ham = lessons.counts(is_spam)
    words = max(1, len(lessons.words))
    laplace = Smoothing(1, int(spam.sum()) + words, 1, int(ham.sum()) + words)
    prior_bits = math.log2(is_spam.sum() / (~is_spam).sum())
    return Fitted(lessons.words, spam, ham, laplace, prior_bits, laplace.ratios(spam, ham))
