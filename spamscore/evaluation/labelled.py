"""The mail to evaluate on: the home's lessons, or mail read as `train` would read it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spamscore.config.settings import Config
from spamscore.fit.from_lessons import in_fitting_order
from spamscore.home import Home
from spamscore.learn.report import Report
from spamscore.learn.word_cache import lesson_words
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.store import Store
from spamscore.scan.changes import Changes
from spamscore.scan.places import Place
from spamscore.scan.scan import Progress, Scan
from spamscore.stats.presence import Presence


@dataclass(frozen=True)
class LabelledMail:
    lessons: list[Lesson]  # in arrival order; an index may list a message twice
    presence: Presence  # their words
    correspondents: Mapping[str, float] = field(default_factory=dict)
    problems: Sequence[str] = ()

    def words(self, row: int) -> list[str]:
        return list(map(self.presence.words.__getitem__, self.presence.row(row).tolist()))


def from_store(home: Home, store: Store) -> LabelledMail:
    kept = [lesson for lesson in store.lessons().values() if not lesson.is_forgotten]
    lessons = in_fitting_order(lesson for lesson in kept if lesson.label)
    problems = ["unlabelled mail is left out of these scores"] if len(lessons) < len(kept) else []
    correspondents = _correspondents(store.notes())
    return LabelledMail(*lesson_words(home, store, lessons), correspondents, problems)


def from_places(
    places: Sequence[Place], home: Home, config: Config, progress: Progress | None
) -> LabelledMail:
    """What a new home would learn from them."""
    scan = Scan(home, places, config.folders, progress)
    changes = Changes(scan, places, {})
    scan.reread(changes.lacking_words())
    written, words = changes.to_write(run=0)
    report = Report(home.model)
    changes.count_in(report)
    lessons = in_fitting_order(lesson for lesson in written if lesson.label)
    presence = Presence.of(words[lesson.identity].decode().split("\n") for lesson in lessons)
    correspondents = _correspondents(changes.correspondents({}))
    return LabelledMail(lessons, presence, correspondents, report.problems)


def _correspondents(notes: Mapping[str, str]) -> dict[str, float]:
    return dict(json.loads(notes.get("correspondents", "{}")))
