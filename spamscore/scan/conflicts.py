"""Names the messages that lie on both sides, so that no label is in question without a word."""

from __future__ import annotations

from collections.abc import Sequence

from spamscore.lessons.lesson import Basis
from spamscore.mailboxes.roles import Role
from spamscore.scan.plan import Standing
from spamscore.scan.scan import Sighting
from spamscore.scan.tracking import Track

_OPPOSED = {Role.SPAM, Role.HAM}

_SAID_OUTRIGHT = (Basis.NAMED, Basis.REVIEWED, Basis.FOLDER)


def conflict_in(track: Track, *, is_taught: bool) -> str:
    """A line for the user, or the empty string."""
    lesson = track.lesson
    if not track.lying or lesson.is_forgotten or lesson.basis in _SAID_OUTRIGHT:
        return ""
    if lesson.swept and len({each.role for each in track.lying}) == 1:
        return ""  # another account's copy, which has yet to follow our move
    where = {place.role: place.folder for place in lesson.places if not place.is_gone}
    if track.is_newly_in_an_account and lesson.label and not is_taught:
        where = {place.role: place.folder for place in lesson.places} | where
    where |= {each.role: each.where for each in track.lying}
    return _described(where[Role.SPAM], where[Role.HAM]) if where.keys() >= _OPPOSED else ""


def conflict_of_options(given: Sequence[Sighting]) -> str:
    where = {each.role: each.where for each in given}
    return _described(where[Role.SPAM], where[Role.HAM]) if where.keys() >= _OPPOSED else ""


def _described(spam: str, ham: str) -> str:
    return f"{Standing.IN_BOTH}: {spam} and {ham}; name one copy with --spam or --ham"
