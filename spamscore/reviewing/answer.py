"""What one answer does to its lesson, and how that is taken back."""

from __future__ import annotations

from dataclasses import dataclass, field

from spamscore.learn.storing import note_of_a_write
from spamscore.lessons.lesson import Basis, Label, Lesson, Step, Swept
from spamscore.lessons.runs import next_run, with_one_more, with_run
from spamscore.lessons.store import Store, Update
from spamscore.lessons.sweeps import note_of_moves
from spamscore.scan.answers import REVIEW, with_undo


class Forgotten(Exception):
    """`forget` has erased the message's words since it was listed."""


@dataclass
class Answer:
    identity: str
    label: Label
    is_undone: bool = False
    # It is given twice if a move that the user made earlier came to light in between.
    steps: list[Step] = field(default_factory=list)
    before: Lesson | None = None
    move: Swept | None = None  # the one that files it, unless that is known not to have been made

    @property
    def is_stored(self) -> bool:
        return self.before is not None


class Recorder:
    """Writes a sitting's answers. They share one run for as long as no other run comes between."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._run: int | None = None

    def record(self, answer: Answer, move: Swept | None, *, account: str = "") -> bool:
        """Give the lesson this answer or its undoing, and enter the move in the same write.

        `account` is the one in which the move is made.
        False if another move of the message is under way, in which case this one is not entered.
        """
        with self._store.locked():
            notes = self._store.notes()
            stored = self._store.lessons([answer.identity]).get(answer.identity)
            if not stored or stored.is_forgotten:
                raise Forgotten
            if answer.is_undone:
                lesson, steps = self._undone(stored, answer, notes), []
            else:
                lesson = self._told(stored, answer.label, notes)
                steps = [*answer.steps, *lesson.steps[len(stored.steps) :]]
            is_free = not (lesson.swept and lesson.swept.is_under_way)
            if move and is_free:
                if answer.is_undone and _is_also_outside(lesson, account):
                    lesson = with_undo(lesson, move, next_run=next_run(notes))
                lesson = lesson._replace(swept=move._replace(replaced=lesson.swept))
            if lesson != stored:
                notes |= note_of_a_write() | note_of_moves(notes, [lesson])
                self._store.write(Update([lesson], notes=notes))
        answer.before, answer.steps = answer.before or stored, steps
        return is_free

    def _told(self, lesson: Lesson, label: Label, notes: dict[str, str]) -> Lesson:
        if lesson.is_told and lesson.label == label:
            return lesson
        if self._run is None or self._run + 1 != next_run(notes):
            self._run = next_run(notes)
            notes |= with_run(notes, REVIEW, learned=0, relabelled=0, unlabelled=0)
        notes |= with_one_more(notes, self._run, "learned")
        return lesson.taught(Step(self._run, label, Basis.REVIEWED))

    def _undone(self, lesson: Lesson, answer: Answer, notes: dict[str, str]) -> Lesson:
        if not (answer.steps and answer.before):
            return lesson
        for run in (step.run for step in answer.steps if step.label):
            notes |= with_one_more(notes, run, "taken_back")
        # A model may have been fitted on the answer, and would seem to have lost a lesson.
        taken_back = (Step(answer.steps[0].run, None, Basis.TAKEN_BACK),)
        return lesson._replace(
            steps=tuple(step for step in lesson.steps if step not in answer.steps) or taken_back,
            was_undone=answer.before.was_undone,
            is_held=answer.before.is_held,
        )


def _is_also_outside(lesson: Lesson, account: str) -> bool:
    return any(not f"{place.folder}/".startswith(f"{account}/") for place in lesson.places)
