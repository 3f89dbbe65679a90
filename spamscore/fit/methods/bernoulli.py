"""Textbook naive Bayes: every word is present or absent, independently given the class."""

from __future__ import annotations

import math

import numpy as np

from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.stats.presence import Bools, Presence


def fit(lessons: Presence, is_spam: Bools) -> Fitted:
    lessons = lessons.without_unused_words()
    spam, ham = lessons.counts(is_spam)
    spam_lessons, ham_lessons = int(is_spam.sum()), int((~is_spam).sum())
    laplace = Smoothing(
        spam_added=1, spam_total=spam_lessons + 2, ham_added=1, ham_total=ham_lessons + 2
    )
    p_spam, p_ham = laplace.likelihoods(spam, ham)
    # The tally takes the present words' terms back out of this.
    all_absent = math.fsum(np.log2((1 - p_spam) / (1 - p_ham)))
    return Fitted(
        words=lessons.words,
        spam=spam,
        ham=ham,
        smoothing=laplace,
        prior_bits=math.log2(spam_lessons / ham_lessons),
        weights=laplace.ratios(spam, ham),
        extras={"all_absent_bits": all_absent},
    )
