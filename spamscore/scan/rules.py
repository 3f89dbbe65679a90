"""What one message's sightings mean for its lesson. docs/learning.md states these rules."""

from __future__ import annotations

import glob
import os
from collections.abc import Sequence
from typing import NamedTuple

from spamscore.lessons.lesson import Lesson
from spamscore.mail.stamp import read_stamp
from spamscore.mailboxes.mail_files import without_flags
from spamscore.mailboxes.roles import ALL_MAIL, HAM, SPAM
from spamscore.scan.places import UNLABELLED
from spamscore.scan.scan import Sighting

LEARNED, RELABELLED, KNOWN, WAITING = "learned", "relabelled", "known", "waiting"
IN_BOTH = "filed as both spam and ham"
FORGOTTEN = "forgotten earlier"
NO_LABEL = "only in All Mail"

_UNSCANNED = "?"  # the role of a folder known only from --spam or --ham


class Decision(NamedTuple):
    outcome: str  # one of the four above, UNLABELLED, or the reason for skipping
    label: str = ""
    explicit: bool = False
    places: str = ""
    origin: Sighting | None = None  # None leaves the lesson as it is


def decide(sightings: list[Sighting], lesson: Lesson | None, accounts: Sequence[str]) -> Decision:
    """`accounts` are the paths being scanned, each ending in a slash."""
    labelled = [s for s in sightings if s.role in (SPAM, HAM)]
    filed = [s for s in labelled if s.place.account]
    if len(filed) < len(labelled):
        return _named([s for s in labelled if not s.place.account], filed, lesson)
    # Unlabelled mail has no past, unless a scan's label for it was undone.
    past = lesson if lesson and (lesson.label or lesson.is_forgotten or lesson.places) else None
    if filed:
        return _seen_again(filed, past, accounts) if past else _first_seen(filed)
    if not past and all(s.role == ALL_MAIL and s.seen.verdict != SPAM for s in sightings):
        return _first_seen([s._replace(role=HAM) for s in sightings])
    if lesson and not lesson.is_forgotten:
        return Decision(KNOWN)
    if unlabelled := [s for s in sightings if s.role == UNLABELLED]:
        return Decision(UNLABELLED, places=lesson.places if lesson else "", origin=unlabelled[0])
    return Decision(FORGOTTEN if lesson else NO_LABEL)


def _outcome(label: str, lesson: Lesson | None) -> str:
    if lesson and lesson.label:
        return KNOWN if lesson.label == label else RELABELLED
    return LEARNED


def _named(named: list[Sighting], filed: list[Sighting], lesson: Lesson | None) -> Decision:
    """Only a move from now on may overrule the user, so `places` must be where it lies now."""
    label = named[0].role
    if any(s.role != label for s in named):
        return Decision(IN_BOTH)
    places = _places(filed) or {
        f"{_UNSCANNED} {s.place.key}" for s in named if s.place.folder.is_maildir
    }
    if not places and lesson and _has_stayed(lesson):
        places = set(lesson.places.splitlines())
    return Decision(_outcome(label, lesson), label, True, _joined(places), named[0])


def _has_stayed(lesson: Lesson) -> bool:
    """Whether its file is still in the maildir where the last scan saw it, under any flags."""
    folder = os.path.dirname(os.path.dirname(lesson.origin))
    if folder not in _paths(set(lesson.places.splitlines())):
        return False
    return os.path.exists(lesson.origin) or bool(
        glob.glob(f"{glob.escape(without_flags(lesson.origin))}[:!;]2,*")
    )


def _first_seen(filed: list[Sighting]) -> Decision:
    if any(s.role != filed[0].role for s in filed):
        return Decision(IN_BOTH)
    if all(s.is_unreviewed for s in filed):
        return Decision(WAITING)
    return Decision(LEARNED, filed[0].role, False, _joined(_places(filed)), filed[0])


def _seen_again(filed: list[Sighting], lesson: Lesson, accounts: Sequence[str]) -> Decision:
    role, origin, now = filed[0].role, filed[0], _places(filed)
    in_both = any(s.role != role for s in filed)
    places, has_moved = lesson.places, False
    if (recorded := set(places.split("\n")) - {""}) != now:
        before = {place for place in recorded if _within(place, accounts)}
        elsewhere = {place for place in recorded - before if not place.startswith(_UNSCANNED)}
        places, has_moved = _joined(now | elsewhere), _has_moved(lesson, role, before, now)
    if has_moved and not in_both:
        return Decision(_outcome(role, lesson), role, False, places, origin)
    # Old places are kept while it is in both, so that a copy and then a delete is still a move.
    if not lesson.label:
        return Decision(FORGOTTEN, "", False, lesson.places if in_both else places, origin)
    if in_both and (has_moved or not lesson.explicit):
        places = lesson.places if lesson.explicit else places
        return Decision(IN_BOTH, lesson.label, lesson.explicit, places, origin)
    return Decision(KNOWN, lesson.label, lesson.explicit, places, origin)


def _has_moved(lesson: Lesson, role: str, before: set[str], now: set[str]) -> bool:
    if not lesson.label:  # it was forgotten, and filing it away is no reason to bring it back
        roles_before = {place.partition(" ")[0] for place in before} - {_UNSCANNED}
        return bool(roles_before) and role not in roles_before
    if lesson.explicit and not lesson.places and len(lesson.runs) == 1:
        # It was piped in before any scan recorded it, so it lay where our verdict had filed it.
        verdict, _ = read_stamp(lesson.stamp)
        return bool(verdict) and role not in (lesson.label, SPAM if verdict == SPAM else HAM)
    if lesson.explicit:
        return bool(before and _paths(now) - _paths(before))
    return now != before


def _places(filed: list[Sighting]) -> set[str]:
    return {f"{s.role} {s.place.key}" for s in filed}


def _joined(places: set[str]) -> str:
    return "\n".join(sorted(places))


def _within(place: str, accounts: Sequence[str]) -> bool:
    return f"{place.partition(' ')[2]}/".startswith(tuple(accounts))


def _paths(places: set[str]) -> set[str]:
    return {place.partition(" ")[2] for place in places}
