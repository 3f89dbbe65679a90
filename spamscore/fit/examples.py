"""Lessons as they were filed, and the weighted examples that the default method fits on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from spamscore.stats.presence import Bools, Floats, Ints, Presence


@dataclass(frozen=True)
class Filing:
    """For each lesson, its label and how it was come by."""

    is_spam: Bools
    is_believed: Bools  # never doubted
    is_counted: Bools  # the others are judged, but nothing is fitted on them
    is_typical: Bools  # together, a fair sample of mail to calibrate on

    @classmethod
    def assumed(cls, is_spam: Bools) -> Filing:
        """The labels of two folders that nobody has checked."""
        every = np.ones(len(is_spam), bool)
        return cls(is_spam=is_spam, is_believed=~every, is_counted=every, is_typical=every)


@dataclass(frozen=True)
class Examples:
    """Messages, each in its likelier class, and counting as this part of a lesson."""

    messages: Presence
    is_spam: Bools
    weights: Floats

    @classmethod
    def in_full(cls, messages: Presence, is_spam: Bools) -> Examples:
        return cls(messages, is_spam, weights=np.ones(len(messages)))

    def take(self, rows: Ints) -> Examples:
        return Examples(self.messages.take(rows), self.is_spam[rows], self.weights[rows])

    def rows_by_class(self) -> list[Ints]:
        """The spam and the ham that have any weight."""
        return [np.flatnonzero(side & (self.weights > 0)) for side in (self.is_spam, ~self.is_spam)]

    @property
    def spam_share(self) -> float:
        return float(np.average(self.is_spam, weights=self.weights))
