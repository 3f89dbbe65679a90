"""A trial fits a model on some of the mail as `train` would, and scores other mail with it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.evaluation.labelled import LabelledMail
from spamscore.fit.from_lessons import fit_lessons, lessons_in_fit
from spamscore.lessons.lesson import Lesson
from spamscore.parallel import ordered_map
from spamscore.score.sender import lesson_tally
from spamscore.stats.presence import Floats, Ints

FIRST_OF_A_CLASS = 20
_SHORTEST_STEP = 25
# Steps grow with what has been learned, so all the fits together cost about nine of the last.
_STEPS_IN_LEARNED = 8
_FOLDS = 4
_WEIGHT_OF_A_LESSON = 1_000


class Trial(NamedTuple):
    learned: range | Ints  # rows of the mail
    scored: range | Ints
    now: float = math.inf  # replies sent later are not known yet


class Outcome(NamedTuple):
    bits: Floats  # of the scored messages
    thresholds: dict[str, float]  # the trial's own model's, unless config.toml sets them


def replay_trials(lessons: Sequence[Lesson]) -> list[Trial]:
    """Learn the first few of each class; then score a step of mail, learn it, and repeat."""
    trials, learned = [], _first_lessons(lessons)
    while learned < len(lessons):
        end = min(len(lessons), learned + max(_SHORTEST_STEP, learned // _STEPS_IN_LEARNED))
        first = lessons[learned]
        now = first.arrived if first.dated else -math.inf
        trials.append(Trial(range(learned), range(learned, end), now))
        learned = end
    return trials


def _first_lessons(lessons: Sequence[Lesson]) -> int:
    counts: Counter[str] = Counter()
    for number, lesson in enumerate(lessons, 1):
        counts[lesson.state] += 1
        if min(counts["spam"], counts["ham"]) >= FIRST_OF_A_CLASS and number < len(lessons):
            return number
    raise SpamscoreError(
        f"too little mail to evaluate: {counts['spam']:,} spam and {counts['ham']:,} ham, where"
        f" over {FIRST_OF_A_CLASS} of each are needed; train on more, or give a maildir,"
        " an index, or --spam PATH and --ham PATH"
    )


def held_out_trials(lessons: Sequence[Lesson]) -> list[Trial]:
    """Each message is scored once, by a model that learned neither it nor a copy of it."""
    by_class = sorted(lessons, key=lambda lesson: lesson.state)
    identities = dict.fromkeys(lesson.identity for lesson in by_class)
    fold_of = {identity: number % _FOLDS for number, identity in enumerate(identities)}
    folds = np.array([fold_of[lesson.identity] for lesson in lessons])
    return [Trial(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in range(_FOLDS)]


def run_trials(
    mail: LabelledMail, config: Config, jobs: Sequence[tuple[str, Trial]]
) -> Iterator[Outcome]:
    """An outcome for each method and trial."""
    return ordered_map(
        lambda job: _outcome(mail, config, *job),
        jobs,
        lambda job: _WEIGHT_OF_A_LESSON * len(job[1].learned),
    )


def _outcome(mail: LabelledMail, config: Config, method: str, trial: Trial) -> Outcome:
    lessons = mail.lessons
    rows = {lessons[row].identity: row for row in trial.learned}  # a repeat is learned once
    chosen = lessons_in_fit((lessons[row] for row in rows.values()), method)
    presence = mail.presence.take(np.array([rows[each.identity] for each in chosen], np.intp))
    known = {address: sent for address, sent in mail.correspondents.items() if sent < trial.now}
    model = fit_lessons(chosen, presence, method, known, config.mail_servers)
    tallies = (lesson_tally(model, lessons[row], mail.words(row)) for row in trial.scored)
    return Outcome(
        bits=np.array([tally.bits for tally in tallies], np.float64),
        thresholds=config.thresholds_over(model.thresholds),
    )
