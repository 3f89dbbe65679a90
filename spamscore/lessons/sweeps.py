"""What the lessons remember of sweeps, which must stay true whatever else is rolled back."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping

from spamscore.lessons.lesson import Lesson

_UNDER_WAY = "moves under way"  # the note that spares a search through all lessons


def under_way(notes: Mapping[str, str]) -> set[str]:
    """The identities of messages whose move was begun and is not known to have ended."""
    return set(json.loads(notes.get(_UNDER_WAY, "[]")))


def note_of_moves(notes: Mapping[str, str], changed: Iterable[Lesson]) -> dict[str, str]:
    moving = {each.identity: bool(each.swept and each.swept.is_under_way) for each in changed}
    now = (key for key in under_way(notes) | moving.keys() if moving.get(key, True))
    return {_UNDER_WAY: json.dumps(sorted(now))}


def swept_since(backup: Iterable[Lesson], present: Iterable[Lesson]) -> dict[str, Lesson]:
    """The messages that sweeps have moved since the backup, with no label but a told one of its.

    As the backup has them, they would seem to have been moved by the user.
    """
    then = {lesson.identity: lesson for lesson in backup}
    found = {}
    for lesson in present:
        before = then.get(lesson.identity, Lesson(lesson.identity))
        if lesson.swept and lesson.swept != before.swept:
            steps = before.steps if before.is_told and not lesson.is_forgotten else ()
            found[lesson.identity] = lesson._replace(steps=steps)
    return found
