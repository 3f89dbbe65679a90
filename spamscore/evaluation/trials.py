"""A trial fits a model on some of the mail as `train` would, and scores other mail with it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.evaluation.labelled import LabelledMail
from spamscore.fit.from_lessons import fit_lessons
from spamscore.lessons.lesson import Label, Lesson
from spamscore.model.format import Model
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.score.sender import lesson_tally
from spamscore.stats.presence import Floats, Ints

_FIRST_OF_A_CLASS = 20
_FEWEST_FOR_A_REPLAY = 2 * _FIRST_OF_A_CLASS  # or it would leave most of a class unscored
_SHORTEST_STEP = 25
# Steps grow with what has been learned, so all the fits together cost about nine of the last.
_STEPS_IN_LEARNED = 8
_FOLDS = 5  # more flattered the filter against the spam that came next; fewer starve a fit of 10


class Trial(NamedTuple):
    learned: range | Ints  # rows of the mail
    scored: range | Ints
    now: float = math.inf  # replies sent later are not known yet


class Outcome(NamedTuple):
    rows: Ints  # of the scored messages
    bits: Floats
    thresholds: dict[str, float]  # the trial's own model's, unless config.toml sets them


def check_enough(lessons: Sequence[Lesson]) -> None:
    counts = _distinct_by_label(lessons)
    if min(counts[label] for label in Label) < FEWEST_LESSONS:
        raise SpamscoreError(
            f"too little mail to evaluate: {counts[Label.SPAM]:,} spam and {counts[Label.HAM]:,}"
            f" ham, and the filter calls all mail unsure until it has {FEWEST_LESSONS} of each;"
            " train on more, or give a maildir, an index, or --spam PATH and --ham PATH"
        )


def is_enough_for_a_replay(lessons: Sequence[Lesson]) -> bool:
    counts = _distinct_by_label(lessons)
    return min(counts[label] for label in Label) >= _FEWEST_FOR_A_REPLAY


def _distinct_by_label(lessons: Sequence[Lesson]) -> Counter[Label | None]:
    return Counter({lesson.identity: lesson.label for lesson in lessons}.values())


def replay_trials(lessons: Sequence[Lesson]) -> list[Trial]:
    """Learn the first few of each class; then score a step of mail, learn it, and repeat."""
    trials, learned = [], _first_lessons(lessons)
    while learned < len(lessons):
        end = min(len(lessons), learned + max(_SHORTEST_STEP, learned // _STEPS_IN_LEARNED))
        trials.append(Trial(range(learned), range(learned, end), _arrival(lessons[learned])))
        learned = end
    return trials


def _first_lessons(lessons: Sequence[Lesson]) -> int:
    classes = (np.flatnonzero([each.label == label for each in lessons]) for label in Label)
    return 1 + max(int(rows[_FIRST_OF_A_CLASS - 1]) for rows in classes)


def _arrival(lesson: Lesson) -> float:
    return lesson.arrived if lesson.dated else -math.inf


def held_out_trials(lessons: Sequence[Lesson]) -> list[Trial]:
    """Each message is scored once, by a model that learned neither it nor a copy of it.

    A fold is a stretch of time in each class, so that a campaign is mostly held out as a whole.
    """
    fold_of: dict[str, int] = {}
    for label in Label:
        identities = dict.fromkeys(each.identity for each in lessons if each.label == label)
        fold_of |= {each: at * _FOLDS // len(identities) for at, each in enumerate(identities)}
    folds = np.array([fold_of[lesson.identity] for lesson in lessons])
    trials = []
    for fold in np.unique(folds):
        scored = np.flatnonzero(folds == fold)
        trials.append(Trial(np.flatnonzero(folds != fold), scored, _arrival(lessons[scored[0]])))
    return trials


def model_of(mail: LabelledMail, config: Config, method: str, trial: Trial) -> Model:
    rows = mail.rows_in_fit(trial.learned, method)
    lessons = [mail.lessons[row] for row in rows]
    known = {address: sent for address, sent in mail.correspondents.items() if sent < trial.now}
    return fit_lessons(lessons, mail.presence.take(rows), method, known, config.mail_servers)


def outcome_of(mail: LabelledMail, config: Config, method: str, trial: Trial) -> Outcome:
    model = model_of(mail, config, method, trial)
    tallies = (lesson_tally(model, mail.lessons[row], mail.words(row)) for row in trial.scored)
    return Outcome(
        rows=np.array(trial.scored, np.intp),
        bits=np.array([tally.bits for tally in tallies], np.float64),
        thresholds=config.thresholds_over(model.thresholds),
    )
