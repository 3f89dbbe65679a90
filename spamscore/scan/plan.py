"""What a scan comes to: the lessons to write, and what is to be said of each message."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from spamscore.files.spill import Spill
from spamscore.lessons.lesson import Lesson


class Standing(StrEnum):
    """Where a message that was found stands afterwards. Most are reasons for skipping it."""

    KNOWN = "known"
    WAITING = "waiting"
    IN_BOTH = "filed as both spam and ham"
    FORGOTTEN = "forgotten earlier"
    OVERRULED = "labelled otherwise by you"
    NOT_HAM = "not called ham at delivery"
    SPAMLIKE = "in a folder that reads like spam"
    NO_LABEL = "only in All Mail"
    VANISHED = "vanished"


class Change(StrEnum):
    """What a new step did to a lesson."""

    LEARNED = "learned"
    RELABELLED = "relabelled"
    CONFIRMED = "confirmed"  # the label stays, and is now told
    TAKEN_BACK = "taken back"
    UNLABELLED = "unlabelled"


@dataclass
class Plan:
    run: int = 0  # the number that its steps carry
    notes_before: Mapping[str, str] = field(
        default_factory=dict
    )  # of the store that it was made for
    lessons: dict[str, Lesson] = field(default_factory=dict)  # those that are new or have changed
    words: Spill = field(default_factory=Spill)  # those that the store lacks
    removed: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    changes: dict[str, Change] = field(default_factory=dict)
    standings: dict[str, Standing] = field(default_factory=dict)
    spamlike_folders: set[str] = field(default_factory=set)
    news: list[str] = field(default_factory=list)  # problems that no earlier run has named
    old_news: list[str] = field(default_factory=list)
    # --spam or --ham was not obeyed, for a reason that must be looked at again on each run.
    has_disputed_options: bool = False
    due: float = math.inf  # when time alone will first change what the scan means


def change_between(before: Lesson, after: Lesson) -> Change:
    if after.is_unlabelled:
        return Change.UNLABELLED
    if not after.label:
        return Change.TAKEN_BACK
    if not before.label:
        return Change.LEARNED
    return Change.CONFIRMED if before.label == after.label else Change.RELABELLED
