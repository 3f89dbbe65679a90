"""The state of a home, and anything wrong with it."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.fit.revision import revision_of
from spamscore.home import Home, HomeLike
from spamscore.learn.refit import about_lost_lessons, has_lost_lessons
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.open_store import open_store
from spamscore.lessons.runs import recent_runs
from spamscore.model.format import Model
from spamscore.model.index import IndexedModel
from spamscore.model.schema import Counts
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.scan import spamlike_folders
from spamscore.scan.bulk_moves import describe_held
from spamscore.scan.tracking import is_gone
from spamscore.score.classifier import Classifier
from spamscore.words import TOKENIZER


class Status(NamedTuple):
    home: str
    spam: int
    ham: int
    words: int
    unlabelled: int
    forgotten: int
    waiting: int  # seen, and without a label until the user acts
    told: int
    doubted: int  # assumed lessons whose label the fit finds more likely wrong than right
    doubted_as: dict[str, int]
    method: str | None
    thresholds: dict[str, float] | None
    model_age_seconds: float | None
    runs: list[dict[str, Any]]
    problems: list[str]


class _Stored(NamedTuple):
    lessons: dict[str, Lesson]
    notes: dict[str, str]
    problem: str = ""  # why they could not be read


def status(home: HomeLike = None) -> Status:
    classifier = Classifier(home)
    home, config = classifier.home, classifier.config
    stored = _read_store(home, config)
    lessons = stored.lessons.values()
    problems = [*config.problems, *filter(None, [stored.problem])]
    counts = Counter(lesson.state for lesson in lessons if lesson.steps or lesson.is_forgotten)
    model: Model | None = None
    try:
        model = classifier.model
    except SpamscoreError as error:
        problems.append(str(error))
    else:
        problems += _model_problems(model, stored, home, config)
        if not counts:  # the model's own are the best there are
            counts.update(spam=model.spam, ham=model.ham)
        if min(counts["spam"], counts["ham"]) < FEWEST_LESSONS:
            problems.append(f"verdicts need {FEWEST_LESSONS} lessons of each class: train on more")
    problems += _other_problems(stored, home)
    doubted = model.header.get("doubted") if model else None
    doubted = doubted or Counts(spam=0, ham=0)
    return Status(
        home=home.path,
        spam=counts["spam"],
        ham=counts["ham"],
        words=model.header.get("word_count", 0) if model else 0,
        unlabelled=counts["unlabelled"],
        forgotten=counts["forgotten"],
        waiting=sum(
            each.state == "waiting" and not is_gone(each) for each in lessons if not each.label
        ),
        told=sum(each.is_told and bool(each.label) for each in lessons),
        doubted=doubted["spam"] + doubted["ham"],
        doubted_as={"spam": doubted["spam"], "ham": doubted["ham"]},
        method=model.method if model else None,
        thresholds=classifier.thresholds if model else None,
        model_age_seconds=time.time() - os.path.getmtime(home.model) if model else None,
        runs=recent_runs(stored.notes),
        problems=problems,
    )


def _read_store(home: Home, config: Config) -> _Stored:
    try:
        with open_store(home, config) as store:
            return _Stored(store.lessons(), store.notes())
    except SpamscoreError as error:
        return _Stored({}, {}, problem=str(error))


def _model_problems(model: Model, stored: _Stored, home: Home, config: Config) -> Iterator[str]:
    if not stored.problem:  # of a store that cannot be reached, nothing is known
        if has_lost_lessons(home, model.header, stored.lessons.values(), stored.notes):
            yield about_lost_lessons(model.header)
        elif model.header.get("revision") != revision_of(stored.lessons, stored.notes, config):
            yield "the model is behind the lessons: run 'spamscore train'"
            return
    if not isinstance(model, IndexedModel) or not model.is_sound():
        yield "the index is out of date, so delivery is slow: run 'spamscore train'"


def _other_problems(stored: _Stored, home: Home) -> Iterator[str]:
    checks = spamlike_folders.checks_in(stored.notes)
    yield from map(spamlike_folders.describe, sorted(spamlike_folders.spamlike_in(checks)))
    yield from describe_held(stored.lessons.values())
    if cut := sum(bool(each.swept and each.swept.is_under_way) for each in stored.lessons.values()):
        yield f"a sweep was cut short, or is at work, on {cut:,} messages: the next one finishes it"
    # Those whose mail is gone keep their words for good, which is no fault.
    outdated = (each for each in stored.lessons.values() if each.tokenizer != TOKENIZER)
    if old := sum(
        bool(each.places) and not (each.is_forgotten or is_gone(each)) for each in outdated
    ):
        yield f"{old} lessons have another version's words: a rescan rereads their mail"
    if os.path.isdir(home.path) and os.stat(home.path).st_mode & 0o022:
        yield f"other users can write in the home: run chmod 700 {home.path}"
