"""Finishes the moves that a kill or a dropped connection cut short."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from spamscore.errors import AccountFault, Unreachable
from spamscore.files.lock import Lock
from spamscore.home import Home
from spamscore.lessons.lesson import Lesson, Stage, Swept
from spamscore.lessons.sweeps import under_way
from spamscore.mailboxes.mailbox import CopyMark
from spamscore.scan.scan import Sighting
from spamscore.sweeping import ledger
from spamscore.sweeping.mover import Mover, marks


def unfinished(mover: Mover) -> list[Lesson]:
    """Those of these accounts whose move was begun."""
    inboxes = {folder.address for folder in mover.scan.folders}
    begun = mover.store.lessons(under_way(mover.store.notes())).values()
    return [each for each in begun if each.swept and each.swept.inbox in inboxes]


def abandoned(lessons: Sequence[Lesson], home: Home, *, listed_at: float) -> list[Lesson]:
    """Without the answers that a review is still filing, or began to after our listing."""
    answers = {each.identity: it for each in lessons if (it := ledger.answer_under_way(each))}
    if answers and not _is_in_review(home):
        answers = {key: each for key, each in answers.items() if each.time >= listed_at}
    return [each for each in lessons if each.identity not in answers]


def _is_in_review(home: Home) -> bool:
    try:
        Lock(home.lock("review"), wait=False).release()
    except BlockingIOError:
        return True
    return False


def finish(mover: Mover, lessons: Sequence[Lesson]) -> None:
    """See how far each move got, and leave as many copies as there were before it."""
    names = {folder.address: folder.name for folder in mover.scan.folders}
    unread = {each.folder.address for each in mover.scan.unread if each.fault.may_pass}
    arrived: dict[str, list[str]] = defaultdict(list)
    moved_back: list[str] = []
    called_off: list[str] = []
    for lesson, swept in ((each, each.swept) for each in lessons if each.swept):
        source, target = swept.inbox, swept.target
        if swept.stage == Stage.RETURNING:
            source, target = target, source
            if mover.report.is_undo:  # it is the same undo again, and must go no further back
                mover.report.undone = swept.time
        if mover.live_copies(lesson, target):
            is_moved = _leave_one_side(mover, lesson, swept, source=source, target=target)
            (arrived[target] if is_moved else called_off).append(lesson.identity)
        elif target not in unread:
            here = mover.live_copies(lesson, source)
            if _are_other_copies(marks(here), swept.copies):
                moved_back.append(lesson.identity)
            elif swept.is_answer and here and target in names:  # no later sweep would choose it
                _file_answer(mover, lesson, here, target, name=names[target])
            else:
                called_off.append(lesson.identity)
    for target, identities in arrived.items():
        mover.confirm(identities, to=names[target])
    ledger.enter(mover.store, moved_back, ledger.as_moved)  # the next scan sees the user's move
    mover.call_off(called_off)


def _file_answer(
    mover: Mover, lesson: Lesson, copies: Sequence[Sighting], target: str, *, name: str
) -> None:
    try:
        mover.carry_out({lesson.identity: copies}, target, name=name)
    except Unreachable:
        raise
    except AccountFault as refusal:  # which must not stop every sweep from now on
        mover.call_off([lesson.identity])
        mover.report.add_problems(f"an answered message is not filed: {refusal}")


def _are_other_copies(now: Sequence[CopyMark], before: Sequence[CopyMark]) -> bool:
    is_comparable = {each.validity for each in now} == {each.validity for each in before}
    return is_comparable and set(now).isdisjoint(before)


def _leave_one_side(
    mover: Mover, lesson: Lesson, swept: Swept, *, source: str, target: str
) -> bool:
    """True if that is the target's."""
    there, here = mover.live_copies(lesson, target), mover.live_copies(lesson, source)
    mailbox = there[0].mailbox
    surplus = max(0, len(there) + len(here) - len(swept.copies))
    is_our_verdict = swept.stage == Stage.MOVING and not swept.is_answer
    if is_our_verdict and any(each.flags.is_marked for each in here):
        mailbox.remove_copies([each.entry for each in there[:surplus]])
        return False
    flagged = [
        each
        for each in mover.scan.sightings[lesson.identity]
        if each.flags.is_deleted and each.entry.copy_mark in swept.copies
    ]
    mailbox.remove_copies([each.entry for each in (*flagged, *here[:surplus])])
    mailbox.move([each.entry for each in here[surplus:]], target)
    return True
