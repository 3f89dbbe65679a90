"""Whether a heap of mail reads like spam, judged by the lessons outside it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import islice

from spamscore.lessons.lesson import Label, Lesson
from spamscore.scan.habits import is_spread_out

WordsOf = Callable[[Collection[str]], Mapping[str, bytes]]  # by identity, where there are any

# Enough to tell a third from two thirds. Identities are digests, so the first are a fair sample.
_SAMPLE = 60
_LESSONS_OF_A_CLASS = 300


class Likeness:
    def __init__(
        self, labels: Mapping[str, Label], spammers: Mapping[str, str], words: WordsOf
    ) -> None:
        """`labels` has every lesson's, and `spammers` each spam's sender, both by identity."""
        self._spammers = spammers
        self._words = words
        self._by_label = {
            label: sorted(identity for identity in labels if labels[identity] == label)
            for label in Label
        }

    def lacks(self, label: Label, apart_from: Collection[str]) -> bool:
        """Whether too few lessons have this label for anything to be compared with them."""
        from spamscore.fit.likeness import FEWEST_OF_A_CLASS

        return len(self._known(label, apart_from)) < FEWEST_OF_A_CLASS

    def _known(self, label: Label, apart_from: Collection[str]) -> list[str]:
        known = (identity for identity in self._by_label[label] if identity not in apart_from)
        return list(islice(known, _LESSONS_OF_A_CLASS))

    def like_spam(self, heap: Sequence[Lesson], apart_from: Collection[str]) -> float | None:
        """The share of `heap`, judged without the lessons `apart_from`. None if too few remain."""
        if any(self.lacks(label, apart_from) for label in Label):
            return None
        spam, ham = self._known(Label.SPAM, apart_from), self._known(Label.HAM, apart_from)
        sample = sorted(heap, key=lambda lesson: lesson.identity)[:_SAMPLE]
        steady = self._steady_domains(heap, apart_from)
        asked = [
            lesson.identity for lesson in sample if _domain(lesson.sender_address) not in steady
        ]
        return self._count_like_spam(asked, spam=spam, ham=ham) / len(sample) if asked else 0.0

    def _steady_domains(self, heap: Sequence[Lesson], apart_from: Collection[str]) -> set[str]:
        """Newsletters read like spam beside personal mail, but they keep one domain for weeks."""
        by_domain: dict[str, list[Lesson]] = defaultdict(list)
        for lesson in heap:
            by_domain[_domain(lesson.sender_address)].append(lesson)
        spammers = {
            _domain(sender) for key, sender in self._spammers.items() if key not in apart_from
        }
        return {
            each for each in by_domain.keys() - spammers - {""} if is_spread_out(by_domain[each])
        }

    def _count_like_spam(self, asked: list[str], *, spam: list[str], ham: list[str]) -> int:
        import numpy as np

        from spamscore.fit.likeness import reads_like_spam
        from spamscore.stats.presence import Presence

        everyone = [*spam, *ham, *asked]
        words = self._words(everyone)
        presence = Presence.of(words.get(each, b"").decode().split("\n") for each in everyone)
        lessons, others = np.split(np.arange(len(everyone)), [len(spam) + len(ham)])
        found = reads_like_spam(presence.take(lessons), lessons < len(spam), presence.take(others))
        return 0 if found is None else int(found.sum())


def _domain(address: str) -> str:
    return address.rpartition("@")[2]
