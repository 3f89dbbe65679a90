"""Which words are present in which messages: a sparse matrix of ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Number = TypeVar("Number", np.float64, np.intp)


def evenly_spread(members: Ints, most: int) -> Ints:
    """A sample that needs no random numbers: at most this many, at even steps."""
    count = min(most, len(members))
    return members[np.arange(count) * len(members) // max(count, 1)]


class Presence:
    """Message i holds the words numbered `ids[starts[i]:starts[i + 1]]`, each once."""

    def __init__(self, words: list[str], ids: Ints, lengths: Ints) -> None:
        self.words = words
        self.ids = ids
        self.lengths = lengths
        self.starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.intp)

    @classmethod
    def of(cls, messages: Iterable[Sequence[str]]) -> Presence:
        return cls([], np.zeros(0, np.intp), np.zeros(0, np.intp)).extended(messages)

    def __len__(self) -> int:
        return len(self.lengths)

    def extended(self, messages: Iterable[Sequence[str]]) -> Presence:
        """With more messages at the end. Known words keep their numbers."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        number = numbers.__getitem__
        added = [np.fromiter(map(number, words), np.intp, len(words)) for words in messages]
        lengths = np.concatenate([self.lengths, np.fromiter(map(len, added), np.intp)])
        if not self.words:
            return Presence(list(numbers), np.concatenate([self.ids, *added]), lengths)
        # The known words are many and the added ones usually few, so only these are indexed.
        known = dict(compress(zip(self.words, count()), map(numbers.__contains__, self.words)))
        new = [word for word in numbers if word not in known]
        known.update(zip(new, count(len(self.words))))
        renumbered = np.fromiter(map(known.__getitem__, numbers), np.intp, len(numbers))
        ids = np.concatenate([self.ids, *(renumbered[row] for row in added)])
        return Presence(self.words + new, ids, lengths)

    def take(self, messages: Ints) -> Presence:
        """These messages, in this order, over the same words."""
        lengths = self.lengths[messages]
        entries = np.repeat(self.starts[messages] - (np.cumsum(lengths) - lengths), lengths)
        entries += np.arange(len(entries))
        return Presence(self.words, self.ids[entries], lengths)

    def only(self, kept: Bools) -> Presence:
        """Without the other words, and renumbered."""
        is_kept = kept[self.ids]
        ids = (np.cumsum(kept) - 1)[self.ids[is_kept]]
        words = list(compress(self.words, kept.tolist()))
        return Presence(words, ids, self.add_up(is_kept, np.intp))

    def alphabetical(self) -> Presence:
        """Renumbered in the order of the words."""
        order = sorted(range(len(self.words)), key=self.words.__getitem__)
        numbers = np.empty(len(order), np.intp)
        numbers[order] = np.arange(len(order))
        return Presence(list(map(self.words.__getitem__, order)), numbers[self.ids], self.lengths)

    def row(self, message: int) -> Ints:
        return self.ids[self.starts[message] : self.starts[message + 1]]

    def sums(self, by_word: Floats) -> Floats:
        """For each message, the sum over its words."""
        return self.add_up(by_word[self.ids], np.float64)

    def totals(self, by_message: Floats | Bools) -> Floats:
        """For each word, the sum over the messages that hold it."""
        weights = np.repeat(by_message.astype(np.float64), self.lengths)
        return np.bincount(self.ids, weights, len(self.words)).astype(np.float64, copy=False)

    def counts(self, is_spam: Bools) -> tuple[Floats, Floats]:
        """For each word, the spam and the ham messages that hold it."""
        spam = self.totals(is_spam)
        return spam, self.occurrences - spam

    @cached_property
    def occurrences(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.words))

    def add_up(self, by_entry: NDArray[np.generic], kind: type[Number]) -> NDArray[Number]:
        """For each message, the sum of values that lie in the order of `ids`."""
        sums = np.zeros(len(self), kind)
        has_words = self.lengths > 0
        sums[has_words] = np.add.reduceat(by_entry, self.starts[:-1][has_words], dtype=kind)
        return sums
