"""The state of a home, and anything wrong with it."""

from __future__ import annotations

import os
import time
from collections import Counter
from typing import Any, NamedTuple

from spamscore.errors import SpamscoreError
from spamscore.fit.revision import revision_of
from spamscore.home import HomeLike
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.open_store import open_store
from spamscore.lessons.runs import recent_runs
from spamscore.model.index import IndexedModel
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.score.classifier import Classifier
from spamscore.words import TOKENIZER


class Status(NamedTuple):
    home: str
    spam: int
    ham: int
    words: int
    unlabelled: int
    forgotten: int
    method: str | None
    thresholds: dict[str, float] | None
    model_age_seconds: float | None
    runs: list[dict[str, Any]]
    problems: list[str]


def status(home: HomeLike = None) -> Status:
    classifier = Classifier(home)
    home, config = classifier.home, classifier.config
    problems = list(config.problems)
    lessons: dict[str, Lesson] = {}
    notes: dict[str, str] = {}
    try:
        with open_store(home, config) as store:
            lessons, notes = store.lessons(), store.notes()
    except SpamscoreError as error:
        problems.append(str(error))
    counts = Counter([lesson.label for lesson in lessons.values() if lesson.tokenizer])
    words, method, thresholds, age = 0, None, None, None
    try:
        model = classifier.model
    except SpamscoreError as error:
        problems.append(str(error))
    else:
        words, method = model.header.get("word_count", 0), model.method
        thresholds, age = classifier.thresholds, time.time() - os.path.getmtime(home.model)
        if not lessons:  # a model copied here
            counts.update(spam=model.spam, ham=model.ham)
            problems.append("the model's lessons are not here: restore them before training more")
        if lessons and model.header.get("revision") != revision_of(lessons, notes, config):
            problems.append("the model is behind the lessons: run 'spamscore train'")
        elif not isinstance(model, IndexedModel) or not model.is_sound():
            problems.append("the index is out of date, so delivery is slow: run 'spamscore train'")
        if min(counts["spam"], counts["ham"]) < FEWEST_LESSONS:
            problems.append(f"verdicts need {FEWEST_LESSONS} lessons of each class: train on more")
    if old := sum(lesson.tokenizer not in (0, TOKENIZER) for lesson in lessons.values()):
        problems.append(f"{old} lessons have another version's words: a rescan rereads their mail")
    if os.path.isdir(home.path) and os.stat(home.path).st_mode & 0o022:
        problems.append(f"other users can write in the home: run chmod 700 {home.path}")
    forgotten = len(lessons) - sum(lesson.tokenizer > 0 for lesson in lessons.values())
    return Status(
        *(home.path, counts["spam"], counts["ham"], words, counts[""], forgotten),
        *(method, thresholds, age, recent_runs(notes), problems),
    )
