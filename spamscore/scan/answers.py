"""What `review` leaves in a lesson, so that later scans know its work."""

from __future__ import annotations

from spamscore.lessons.lesson import Lesson, Stage, Swept

REVIEW = "review"  # the command of a run whose steps are answers


def sweep_of(lesson: Lesson) -> Swept | None:
    """What a sweep did with it, apart from any move of a review."""
    swept = lesson.swept
    while swept and swept.is_answer:
        swept = swept.replaced
    return swept


def with_undo(lesson: Lesson, move: Swept, *, next_run: int) -> Lesson:
    """Remember the move that undoes an answer, for a mirror of the account to repeat."""
    undo = move._replace(stage=Stage.RETURNED, next_run=next_run, copies=())
    sweep = sweep_of(lesson)
    return lesson._replace(swept=sweep._replace(replaced=undo) if sweep else undo)


def undo_of(lesson: Lesson) -> Swept | None:
    """The move that `with_undo` remembered."""
    swept = lesson.swept
    return swept.replaced if swept and not swept.is_answer else swept
