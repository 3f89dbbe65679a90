"""What is wrong with the home itself: its settings, its lessons and its model."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.home import Home
from spamscore.learn.refit import about_lost_lessons, has_lost_lessons
from spamscore.lessons.census import Census
from spamscore.lessons.sweeps import under_way
from spamscore.lessons.visits import Visits
from spamscore.model.format import Model
from spamscore.model.index import IndexedModel
from spamscore.reports.steps import Finding, NextStep, Steps
from spamscore.scan import spamlike_folders
from spamscore.scan.bulk_moves import describe_held
from spamscore.scan.tracking import is_gone
from spamscore.words import TOKENIZER

_COMMAND_OF_A_SLIP = "run: spamscore "  # how the description of held mail ends


class Stored(NamedTuple):
    """What a status needs to know of the store."""

    census: Census
    notes: dict[str, str]
    revision: str
    visits: list[Visits]
    unfiled_answers: int = 0  # of the moves that are under way
    problem: str = ""  # why it could not be read


def faults_of_the_model(
    model: Model, stored: Stored, home: Home, steps: Steps
) -> Iterator[Finding]:
    refit = steps.refit()
    if not stored.problem:  # of a store that cannot be reached, nothing is known
        if has_lost_lessons(home, model.header, stored.census.elements(), stored.notes):
            step = NextStep(
                why="Restore a backup, as this says:", command="spamscore restore --help"
            )
            yield Finding(about_lost_lessons(model.header), step)
        elif model.header.get("revision") != stored.revision:
            yield Finding("the model is behind the lessons: run 'spamscore train'", refit)
            return
    if not isinstance(model, IndexedModel) or not model.is_sound():
        yield Finding("the index is out of date, so delivery is slow: run 'spamscore train'", refit)


def faults_of_the_settings(config: Config, steps: Steps) -> Iterator[Finding]:
    for problem in config.problems:
        yield Finding(problem, steps.edit_settings("Correct the settings:"))


def other_faults(stored: Stored, home: Home, steps: Steps) -> Iterator[Finding]:
    checks = spamlike_folders.checks_in(stored.notes)
    for folder in sorted(spamlike_folders.spamlike_in(checks)):
        step = steps.edit_settings("Give that folder a role:")
        yield Finding(spamlike_folders.describe(folder), step)
    held = Census({kind: count for kind, count in stored.census.items() if kind.is_held})
    for slip in describe_held(held.elements()):
        arguments = shlex.split(slip.rpartition(_COMMAND_OF_A_SLIP)[2])
        why = "If that move was a slip, move the mail back. If you meant it:"
        yield Finding(slip, steps.run(why, *arguments))
    if cut := len(under_way(stored.notes)) - stored.unfiled_answers:
        yield Finding(_cut_short("sweep", cut), steps.sweep_again())
    if stored.unfiled_answers:
        step = steps.run("Have your answers filed. You can quit at the first question:", "review")
        yield Finding(_cut_short("review", stored.unfiled_answers), step)
    if old := _with_outdated_words(stored.census):
        yield Finding(
            f"{old} lessons have another version's words: a rescan rereads their mail",
            steps.first_train(),
        )
    if os.path.isdir(home.path) and os.stat(home.path).st_mode & 0o022:
        step = NextStep(why="Make the home private:", command=f"chmod 700 {shlex.quote(home.path)}")
        yield Finding(f"other users can write in the home: run chmod 700 {home.path}", step)


def _cut_short(command: str, count: int) -> str:
    messages = "1 message" if count == 1 else f"{count:,} messages"
    return f"a {command} was cut short, or is at work, on {messages}: the next one finishes it"


def _with_outdated_words(census: Census) -> int:
    """Those whose mail is gone keep their words for good, which is no fault."""
    return sum(
        count
        for kind, count in census.items()
        if kind.tokenizer != TOKENIZER and kind.places and not (kind.is_forgotten or is_gone(kind))
    )
