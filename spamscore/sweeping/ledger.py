"""What the lessons remember of our moves. Each is entered before it is made, and again after."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection

from spamscore.learn.storing import note_of_a_write
from spamscore.lessons.answers import note_of_moved_away
from spamscore.lessons.lesson import Basis, Label, Lesson, Place, Stage, Step, Swept
from spamscore.lessons.runs import SWEEP, next_run, with_run
from spamscore.lessons.store import Store, Update
from spamscore.lessons.sweeps import note_of_moves
from spamscore.mailboxes.roles import Role
from spamscore.scan.tracking import in_fixed_order
from spamscore.score.verdicts import Verdict

# Given a lesson and the number of the next run, it returns the lesson as it is to be.
Change = Callable[[Lesson, int], Lesson]


def enter(store: Store, identities: Collection[str], change: Change) -> dict[str, Lesson]:
    """Change these lessons as they are now, in one write, and return those that did change."""
    if not identities:
        return {}
    with store.locked():
        notes, before = store.notes(), store.lessons(identities)
        run = next_run(notes)
        after = {key: change(each, run) for key, each in before.items()}
        changed = {key: each for key, each in after.items() if each != before[key]}
        new_notes = note_of_a_write() | note_of_moves(notes, after.values())
        if change is as_moved:  # an answer's record now goes, and its copies must stay known
            answers = filter(None, map(answer_under_way, before.values()))
            new_notes |= note_of_moved_away(notes, (mark for it in answers for mark in it.copies))
        taught = (each for each in changed.values() if run in each.runs)
        if counts := Counter("learned" if each.label else "taken_back" for each in taught):
            new_notes |= with_run(notes, SWEEP, **counts)
        store.write(Update(changed.values(), notes=new_notes))
    return changed


def answer_under_way(lesson: Lesson) -> Swept | None:
    swept = lesson.swept
    return swept if swept and swept.is_answer and swept.is_under_way else None


def judged(lesson: Lesson, verdict: Verdict) -> Lesson:
    return lesson._replace(
        is_judged=True,
        verdict=verdict.verdict,
        bits=round(verdict.bits, 1),
        is_overruled=verdict.is_overruled,
    )


def left_in_place(lesson: Lesson, verdict: Verdict) -> Lesson:
    """A lesson that had its label first keeps the verdict, or the lack of one, behind that."""
    if lesson.is_forgotten:
        return lesson
    return lesson._replace(is_judged=True) if lesson.label else judged(lesson, verdict)


def as_moved(lesson: Lesson, run: int) -> Lesson:
    """Once the move that is under way is known to have been made."""
    swept = lesson.swept
    if not swept or not swept.is_under_way:
        return lesson
    if swept.stage == Stage.RETURNING:
        return _returned(lesson, swept, run)
    if swept.is_answer:
        return _refiled(lesson, swept)
    lesson = _placed(lesson, Place(swept.target, swept.role), left=swept.inbox)
    if lesson.label == Label.HAM and not lesson.is_told:
        lesson = lesson.taught(Step(run, None, Basis.TAKEN_BACK))
    return lesson._replace(swept=swept._replace(stage=Stage.MOVED))


def as_not_moved(lesson: Lesson, _: int) -> Lesson:
    swept = lesson.swept
    if not swept or not swept.is_under_way:
        return lesson
    if swept.is_answer:
        return lesson._replace(swept=swept.replaced)
    if swept.stage == Stage.RETURNING:
        return lesson._replace(swept=swept._replace(stage=Stage.MOVED, copies=()))
    return lesson._replace(swept=None, is_judged=False)


def _refiled(lesson: Lesson, swept: Swept) -> Lesson:
    # Some servers keep the old copy, flagged as deleted. The next scan sees whether this one did.
    may_linger = lesson.is_deleted_in_junk or Place(swept.inbox, Role.SPAM) in lesson.places
    lesson = _placed(lesson, Place(swept.target, swept.role), left=swept.inbox)
    return lesson._replace(swept=swept.replaced, is_deleted_in_junk=may_linger)


def _returned(lesson: Lesson, swept: Swept, run: int) -> Lesson:
    lesson = _placed(lesson, Place(swept.inbox, Role.HAM), left=swept.target)
    earlier = (step for step in reversed(lesson.steps) if step.run < swept.next_run)
    before = next(earlier, Step(run, None, Basis.TAKEN_BACK))
    if lesson.label != before.label and not lesson.is_told:  # what was assumed from the move
        lesson = lesson.taught(before._replace(run=run))
    return lesson._replace(swept=swept._replace(stage=Stage.RETURNED))


def _placed(lesson: Lesson, place: Place, *, left: str) -> Lesson:
    others = {each for each in lesson.places if each.folder not in (left, place.folder)}
    return lesson._replace(places=in_fixed_order({place, *others}))
