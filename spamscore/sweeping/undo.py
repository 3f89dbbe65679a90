"""Puts the last sweep back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from spamscore.lessons.lesson import Label, Lesson, Stage
from spamscore.mailboxes.mailbox import CopyMark, Folder
from spamscore.scan.scan import Sighting
from spamscore.sweeping import ledger
from spamscore.sweeping.mover import Mover, marks


def undo_last(mover: Mover) -> None:
    """Put back what still lies where the last sweep of these accounts put it."""
    inboxes = {folder.address: folder for folder in mover.scan.folders if folder.is_inbox}
    lessons = mover.store.lessons()
    moves = {
        identity: swept
        for identity, lesson in lessons.items()
        if (swept := lesson.swept) and swept.stage == Stage.MOVED and swept.inbox in inboxes
    }
    if not moves:
        others = (each.swept for each in lessons.values() if each.swept)
        if elsewhere := {each.inbox for each in others if each.stage == Stage.MOVED}:
            names = " and ".join(sorted(elsewhere))
            mover.report.add_problems(f"what can be undone was swept from {names}: give that")
        return
    mover.report.undone = last = mover.report.undone or max(swept.time for swept in moves.values())
    going: dict[str, dict[str, Sequence[Sighting]]] = defaultdict(dict)
    dealt_with = set()
    for identity in (identity for identity, swept in moves.items() if swept.time == last):
        lesson, swept = lessons[identity], moves[identity]
        copies = mover.live_copies(lesson, swept.target)
        is_confirmed = lesson.is_told and lesson.label == Label.SPAM
        if copies and not is_confirmed and not mover.live_copies(lesson, swept.inbox):
            going[swept.inbox][lesson.identity] = copies
        else:
            dealt_with.add(lesson.identity)
    for inbox, copies_by_identity in going.items():
        _return(mover, copies_by_identity, inboxes[inbox])
    if not mover.report.dry_run:  # so that the next undo reaches the sweep before
        ledger.enter(mover.store, dealt_with, lambda it, _: _at_stage(it, Stage.RETURNED, ()))


def _return(mover: Mover, copies: Mapping[str, Sequence[Sighting]], inbox: Folder) -> None:
    if mover.report.dry_run:
        for lesson in mover.store.lessons(copies).values():
            mover.note(lesson, to=inbox.name)
        return

    def about_to_return(lesson: Lesson, _: int) -> Lesson:
        return _at_stage(lesson, Stage.RETURNING, marks(copies[lesson.identity]))

    mover.move(copies, about_to_return, target=inbox.address, name=inbox.name)


def _at_stage(lesson: Lesson, stage: Stage, copies: tuple[CopyMark, ...]) -> Lesson:
    if not lesson.swept or lesson.swept.is_answer:  # which was given just now
        return lesson
    return lesson._replace(swept=lesson.swept._replace(stage=stage, copies=copies))
