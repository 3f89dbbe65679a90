"""Tells a sweep's moves from the user's."""

from __future__ import annotations

import time
from collections.abc import Sequence, Set

from spamscore.lessons.lesson import Lesson, Place, Stage, Swept
from spamscore.mailboxes.mailbox import CopyMark
from spamscore.scan.answers import sweep_of, undo_of
from spamscore.scan.scan import Sighting

_SECONDS_OF_A_SYNC = 3600  # from a sync tool's upload of a moved message to its next full pass
_SECONDS_OF_A_LATE_SCAN = 86400  # until a mirror is scanned, which may be only daily


def is_being_swept(
    lesson: Lesson, sightings: Sequence[Sighting], moved_by_review: Set[CopyMark]
) -> bool:
    """Whether a move of ours is unfinished, or was made after the scan had passed."""
    live = [each.entry for each in sightings if not each.flags.is_deleted]
    if lesson.steps and any(each.copy_mark in moved_by_review for each in live):
        return True
    if not (swept := lesson.swept):
        return False
    return swept.is_under_way or any(each.copy_mark in swept.copies for each in live)


def copy_put_back(
    lesson: Lesson, was: Sequence[Place], copies: Sequence[Sighting]
) -> Sighting | None:
    """A rescue that was seen halfway, as a watch sees most: copied, and not yet deleted.

    The same bytes may also have been delivered again, which is no rescue.
    """
    swept = lesson.swept
    if not swept or swept.stage != Stage.MOVED:
        return None
    folders_then = {place.folder for place in was if not place.is_gone}
    back = next((each for each in copies if each.folder.address == swept.inbox), None)
    if not back or swept.target not in folders_then:
        return None
    if ours := [each for each in copies if each.folder.address == swept.target]:
        has_our_date = any(each.delivered == back.delivered for each in ours)
        return back if has_our_date and swept.inbox not in folders_then else None
    return back if time.time() - back.delivered < _SECONDS_OF_A_SYNC else None


def is_echo_of_ours(lesson: Lesson, moved_to: Sighting) -> bool:
    """Whether this is our own move again, in a copy of the account such as mbsync keeps."""
    undo, swept = undo_of(lesson), sweep_of(lesson)
    if undo and _may_echo(undo, lesson, moved_to):
        may_be_the_answers_move = time.time() - undo.time < _SECONDS_OF_A_LATE_SCAN
        if moved_to.role == undo.role or may_be_the_answers_move:
            return True
    if not (swept and _may_echo(swept, lesson, moved_to)):
        return False
    is_return = swept.stage == Stage.RETURNED and moved_to.folder.is_inbox
    return is_return or moved_to.role == swept.role


def _may_echo(ours: Swept, lesson: Lesson, moved_to: Sighting) -> bool:
    was_told_since = lesson.is_told and lesson.runs[-1] >= ours.next_run
    return not (was_told_since or f"{ours.inbox}/".startswith(f"{moved_to.folder.account}/"))


def was_brought_to_inbox(lesson: Lesson, was: Sequence[Place], copies: Sequence[Sighting]) -> bool:
    """As for a reminder. New mail may also show first in All Mail, and only then in the inbox."""
    inboxes = {each.folder.address for each in copies if each.folder.is_inbox}
    is_new_there = not any(place.folder in inboxes and not place.is_gone for place in was)
    return bool(was and inboxes and is_new_there and (lesson.is_read or lesson.label))
