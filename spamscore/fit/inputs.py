"""Each word's starting input: its ratio, flattened and adjusted before any trust is fitted."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from spamscore.fit.examples import Examples
from spamscore.fit.fitted import Smoothing
from spamscore.model.format import Budget
from spamscore.stats.presence import Bools, Bytes, Floats, Presence
from spamscore.words.origins import BODY, HIDDEN, OF_ADDED_TEXT, emphasis_of, origin_of

# These were chosen together, for the lowest ROC error in bench/accuracy.py.
_SMOOTHING = 0.25  # for even classes; small, as a word seen in one class alone is good evidence
_UNEVEN_POWER = 1.5  # how fast smoothing rises as the classes grow apart
_RATIO_POWER = 0.6  # under 1, as extreme ratios come from small counts
_RARITY_POWER = 0.7  # a rare word says more of a message than a common one with its ratio
_LEAST_RARITY = 0.1  # so that a word in every lesson still counts
_TYPICAL_LOG_RARITY = 5  # brings most words' rarity near 1
_ECHO_POWER = 0.25  # words that always come together are fewer facts than they are words


@dataclass(frozen=True)
class Origins:
    """For each word, what its origin says about it."""

    emphasis: Floats
    is_body: Bools
    is_hidden: Bools
    is_header: Bools  # or from the message's build: not from its text

    @classmethod
    def of(cls, words: list[str]) -> Origins:
        origins = list(map(origin_of, words))
        distinct = {origin: number for number, origin in enumerate(set(origins))}
        numbers = np.fromiter(map(distinct.__getitem__, origins), np.intp, len(origins))
        return cls(
            emphasis=np.array(list(map(emphasis_of, distinct)))[numbers],
            is_body=numbers == distinct.get(BODY, -1),
            is_hidden=numbers == distinct.get(HIDDEN, -1),
            is_header=np.isin(list(distinct), [BODY, *OF_ADDED_TEXT], invert=True)[numbers],
        )

    def budgets(self, inputs: Floats) -> Bytes:
        for_spam = np.where(self.is_body, Budget.BODY_FOR_SPAM, Budget.OTHER_FOR_SPAM)
        for_ham = np.where(self.is_body, Budget.BODY_FOR_HAM, Budget.OTHER_FOR_HAM)
        return np.where(inputs > 0, for_spam, for_ham).astype(np.int8)


@dataclass(frozen=True)
class WordCounts:
    """For each word, the weight of the spam and of the ham that hold it, in whole lessons."""

    spam: Floats
    ham: Floats
    lessons: float
    smoothing: Smoothing
    emphasis: Floats  # by origin and echoes
    origins: Origins

    @classmethod
    def of(cls, examples: Examples, origins: Origins) -> WordCounts:
        messages, weights = examples.messages, examples.weights
        as_spam, as_ham = weights * examples.is_spam, weights * ~examples.is_spam
        # Absence from a few lessons proves little, so the rarer class sets how much is smoothed.
        evenness = 4 * examples.spam_share * (1 - examples.spam_share)
        return cls(
            spam=np.rint(messages.totals(as_spam)),
            ham=np.rint(messages.totals(as_ham)),
            lessons=float(weights.sum()),
            smoothing=Smoothing.for_sizes(
                spam=float(as_spam.sum()),
                ham=float(as_ham.sum()),
                strength=_SMOOTHING / evenness**_UNEVEN_POWER,
            ),
            emphasis=origins.emphasis * _echoes(messages, weights > 0) ** -_ECHO_POWER,
            origins=origins,
        )

    def inputs(self, *, less_spam: int = 0, less_ham: int = 0) -> Floats:
        """Each word's input, as it would be if that many fewer lessons held it."""
        spam, ham = np.maximum(self.spam - less_spam, 0), np.maximum(self.ham - less_ham, 0)
        ratios = math.log(2) * self.smoothing.ratios(spam, ham)
        seen = spam + ham
        log_rarity = np.log((self.lessons + 1) / np.maximum(seen, 1))
        rarity = _LEAST_RARITY + log_rarity / _TYPICAL_LOG_RARITY
        inputs: Floats = np.sign(ratios) * np.abs(ratios) ** _RATIO_POWER * rarity**_RARITY_POWER
        inputs *= self.emphasis
        inputs[(seen == 0) | (self.origins.is_hidden & (ratios < 0))] = 0
        return inputs


def _echoes(lessons: Presence, is_counted: Bools) -> Floats:
    """For each repeated word, how many words are in exactly the same lessons."""
    if not is_counted.all():
        lessons = lessons.take(np.flatnonzero(is_counted))
    # Whole numbers this small add up exactly, in any order.
    marks = np.random.Generator(np.random.PCG64(0)).integers(2**34, size=len(lessons))
    repeated = lessons.occurrences > 1
    signatures = lessons.totals(marks.astype(np.float64))[repeated]
    _, group, group_sizes = np.unique(signatures, return_inverse=True, return_counts=True)
    echoes = np.ones(len(lessons.words))
    echoes[repeated] = group_sizes[group]
    return echoes
