"""How alike two messages are, from 0 to 1: the cosine of their words, rare ones weighing most."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from spamscore.lessons.lesson import Lesson
from spamscore.stats.presence import Floats, Presence

# Random filler hides a campaign from the cosine, but its sender or its subject often stays.
_OF_SAME_SENDER_OR_SUBJECT = 0.5


class Resemblance:
    def __init__(self, lessons: Sequence[Lesson], words: Presence) -> None:
        self._lessons = lessons
        self._words = words
        rarity = np.log((len(words) + 1) / np.maximum(words.occurrences, 1))
        self._squares = rarity**2 * (words.occurrences > 1)  # a word seen once joins nothing
        self._norms = np.maximum(np.sqrt(words.sums(self._squares)), 1e-9)

    def to(self, message: int) -> Floats:
        """That of every message to this one."""
        own, row = np.zeros(len(self._squares)), self._words.row(message)
        own[row] = self._squares[row] / self._norms[message]
        cosines = self._words.sums(own) / self._norms
        sender, subject = self._lessons[message].sender_address, self._lessons[message].subject
        is_related = [
            bool(
                (sender and each.sender_address == sender) or (subject and each.subject == subject)
            )
            for each in self._lessons
        ]
        return np.clip(cosines, _OF_SAME_SENDER_OR_SUBJECT * np.array(is_related), 1)

    def shares_of_words(self, message: int) -> Floats:
        """The plain cosine. Strange messages can resemble each other by a few common words."""
        own = np.zeros(len(self._squares))
        own[self._words.row(message)] = 1
        lengths = np.maximum(self._words.lengths, 1)
        shares: Floats = self._words.sums(own) / np.sqrt(lengths * lengths[message])
        return shares

    def to_all_others(self, weights: Floats) -> Floats:
        """For each message, the weighted sum of its cosines, without a table of all pairs."""
        by_word = self._squares * self._words.totals(weights / self._norms)
        return np.maximum(self._words.sums(by_word) / self._norms - weights, 0)
