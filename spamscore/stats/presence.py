"""Which words are present in which messages: a sparse matrix of ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bytes = NDArray[np.int8]
Bools = NDArray[np.bool_]
Number = TypeVar("Number", np.float64, np.intp)
# Narrow numbers halve the memory of a whole store's words. Wide ones are quicker to look up with.
Ids = NDArray[np.signedinteger]

_MESSAGES_IN_A_PIECE = 200  # a few arrays with a value for each of their words fit a core's cache


def evenly_spread(members: Ints, most: int) -> Ints:
    """A sample that needs no random numbers: at most this many, at even steps."""
    count = min(most, len(members))
    return members[np.arange(count) * len(members) // max(count, 1)]


class Piece(NamedTuple):
    """Some neighbouring messages of a `Presence`."""

    messages: Presence
    rows: slice  # their place in an array with a value for each message
    entries: slice  # and in one with a value for each word of each message


class Presence:
    """Message i holds the words numbered `ids[starts[i]:starts[i + 1]]`, each once."""

    def __init__(self, words: list[str], ids: Ids, lengths: Ints) -> None:
        self.words = words
        self.ids = ids
        self.lengths = lengths
        self.starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.intp)

    @classmethod
    def of(cls, messages: Iterable[Sequence[str]]) -> Presence:
        numbers: dict[str, int] = defaultdict(count().__next__)
        number = numbers.__getitem__
        ids, lengths = bytearray(), []
        for words in messages:
            ids += np.fromiter(map(number, words), np.int32, len(words)).tobytes()
            lengths.append(len(words))
        return cls(list(numbers), np.frombuffer(ids, np.int32), np.array(lengths, np.intp))

    def __len__(self) -> int:
        return len(self.lengths)

    def pieces(self) -> Iterator[Piece]:
        """Work on every word of every message is quicker piece by piece, and needs less memory."""
        for first in range(0, len(self), _MESSAGES_IN_A_PIECE):
            rows = slice(first, min(first + _MESSAGES_IN_A_PIECE, len(self)))
            entries = slice(self.starts[rows.start], self.starts[rows.stop])
            ids = self.ids[entries].astype(np.intp)
            yield Piece(Presence(self.words, ids, self.lengths[rows]), rows, entries)

    def extended(self, messages: Iterable[Sequence[str]]) -> Presence:
        """With more messages at the end. Known words keep their numbers."""
        more = Presence.of(messages)
        if not (len(self) or self.words):
            return more
        # The known words are many and the added ones usually few, so only these are indexed.
        is_added = set(more.words).__contains__
        numbers = dict(compress(zip(self.words, count()), map(is_added, self.words)))
        new = [word for word in more.words if word not in numbers]
        numbers.update(zip(new, count(len(self.words))))
        renumbered = np.fromiter(map(numbers.__getitem__, more.words), np.int32, len(more.words))
        ids = np.concatenate([self.ids, renumbered[more.ids]])
        return Presence(self.words + new, ids, np.concatenate([self.lengths, more.lengths]))

    def take(self, messages: Ints) -> Presence:
        """These messages, in this order, over the same words."""
        starts, ends = self.starts[messages].tolist(), self.starts[messages + 1].tolist()
        rows = [self.ids[start:end] for start, end in zip(starts, ends, strict=True)]
        return Presence(self.words, np.concatenate([self.ids[:0], *rows]), self.lengths[messages])

    def only(self, kept: Bools) -> Presence:
        """Without the other words, and renumbered."""
        numbers = np.cumsum(kept, dtype=np.int32) - 1
        ids, lengths = [numbers[:0]], np.zeros(len(self), np.intp)
        for piece, rows, _ in self.pieces():
            is_kept = kept[piece.ids]
            ids.append(numbers[piece.ids[is_kept]])
            lengths[rows] = piece.add_up(is_kept, np.intp)
        return Presence(list(compress(self.words, kept.tolist())), np.concatenate(ids), lengths)

    def without_unused_words(self) -> Presence:
        is_used = self.occurrences > 0
        numbers = np.cumsum(is_used, dtype=np.int32) - 1
        words = list(compress(self.words, is_used.tolist()))
        return Presence(words, numbers[self.ids], self.lengths)

    def alphabetical(self) -> Presence:
        """Renumbered in the order of the words."""
        order = sorted(range(len(self.words)), key=self.words.__getitem__)
        numbers = np.empty(len(order), np.int32)
        numbers[order] = np.arange(len(order))
        return Presence(list(map(self.words.__getitem__, order)), numbers[self.ids], self.lengths)

    def row(self, message: int) -> Ids:
        return self.ids[self.starts[message] : self.starts[message + 1]]

    def sums(self, by_word: Floats) -> Floats:
        """For each message, the sum over its words."""
        return self.add_up(by_word[self.ids], np.float64)

    def totals(self, by_message: Floats | Bools) -> Floats:
        """For each word, the sum over the messages that hold it."""
        totals, values = np.zeros(len(self.words)), by_message.astype(np.float64)
        for piece, rows, _ in self.pieces():
            np.add.at(totals, piece.ids, np.repeat(values[rows], piece.lengths))
        return totals

    def counts(self, is_spam: Bools) -> tuple[Floats, Floats]:
        """For each word, the spam and the ham messages that hold it."""
        spam = self.totals(is_spam)
        return spam, self.occurrences - spam

    @cached_property
    def occurrences(self) -> Ints:
        occurrences = np.zeros(len(self.words), np.intp)
        np.add.at(occurrences, self.ids, 1)
        return occurrences

    def add_up(self, by_entry: NDArray[np.generic], kind: type[Number]) -> NDArray[Number]:
        """For each message, the sum of values that lie in the order of `ids`."""
        sums = np.zeros(len(self), kind)
        has_words = self.lengths > 0
        sums[has_words] = np.add.reduceat(by_entry, self.starts[:-1][has_words], dtype=kind)
        return sums
