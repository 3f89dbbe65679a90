"""The mail to evaluate on: the home's lessons, or mail read as `train` would read it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from spamscore.config.settings import Config
from spamscore.fit.from_lessons import in_fitting_order, lessons_in_fit
from spamscore.home import Home
from spamscore.learn.word_cache import lesson_words
from spamscore.lessons.correspondents import correspondents_in
from spamscore.lessons.lesson import Label, Lesson
from spamscore.lessons.store import Store
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.scan.counting import problems_of
from spamscore.scan.scan import Progress
from spamscore.scan.unlearned import label_without_learning
from spamscore.stats.presence import Bools, Ints, Presence


@dataclass(frozen=True)
class LabelledMail:
    lessons: list[Lesson]  # in arrival order; an index may list a message twice
    presence: Presence  # their words
    correspondents: Mapping[str, float] = field(default_factory=dict)
    problems: Sequence[str] = ()

    @cached_property
    def is_spam(self) -> Bools:
        return np.array([lesson.label == Label.SPAM for lesson in self.lessons], bool)

    def rows_in_fit(self, learned: Iterable[int], method: str) -> Ints:
        """Those that `train` would fit on, in its order. A repeat is learned once."""
        rows = {self.lessons[row].identity: row for row in learned}
        chosen = lessons_in_fit((self.lessons[row] for row in rows.values()), method)
        return np.array([rows[lesson.identity] for lesson in chosen], np.intp)

    def words(self, row: int) -> list[str]:
        return list(map(self.presence.words.__getitem__, self.presence.row(row).tolist()))


def from_store(home: Home, store: Store) -> LabelledMail:
    stored = store.lessons().values()
    lessons = in_fitting_order(lesson for lesson in stored if lesson.label)
    has_unlabelled = any(lesson.is_unlabelled for lesson in stored)
    problems = ["unlabelled mail is left out of these scores"] if has_unlabelled else []
    lessons, presence = lesson_words(home, store, lessons)
    return LabelledMail(lessons, presence, correspondents_in(store.notes()), problems)


def from_mailboxes(
    mailboxes: Sequence[Mailbox], home: Home, config: Config, progress: Progress | None
) -> LabelledMail:
    """What a new home would learn from them."""
    scan, plan, lessons = label_without_learning(mailboxes, home, config, progress)
    lessons = in_fitting_order(lessons)
    presence = Presence.of(plan.words[each.identity].decode().split("\n") for each in lessons)
    problems = problems_of(scan, plan, with_old_news=False)
    return LabelledMail(lessons, presence, correspondents_in(plan.notes), problems)
