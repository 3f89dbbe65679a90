"""What became of each message that came lately, as far as its lesson shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote

from spamscore.lessons.lesson import Basis, Label, Lesson, Place, Stage
from spamscore.lessons.runs import SWEEP
from spamscore.lessons.visits import Visits
from spamscore.mailboxes.roles import Role
from spamscore.reports.site_homes import is_of_a_site
from spamscore.scan.answers import sweep_of
from spamscore.scan.habits import DAY
from spamscore.scan.tracking import is_gone

_HOUR = 3600
_LONGEST_DELAY = 5 * DAY  # after which mail servers give up
_COPIED_IN_AN_HOUR = 50  # read messages with old dates; no mail comes like that


class Outcome(StrEnum):
    JUNKED = "junked"
    UNSURE = "unsure"
    KEPT = "kept"
    UNFILED = "unfiled"  # stamped as spam, and not put in Junk
    FOUND_IN_JUNK = "found_in_junk"  # neither we nor, as far as is known, the user put it there
    UNFILTERED = "unfiltered"


class Arrival(NamedTuple):
    time: float
    account: str  # empty if no run is on record for it
    outcome: Outcome
    is_stamped: bool  # with a score
    is_swept: bool  # a sweep judged it, whether or not it moved
    is_backlog: bool  # it was judged only afterwards, by the first sweep
    is_internal: bool  # from another user of the site, and so not meant to be stamped
    fault: str  # why delivery could not score it, though the next run could
    is_moved_spam: bool  # we let it through, and the user called it spam
    is_rescued: bool  # from Junk or Unsure
    is_open: bool  # it lies there without a label
    lies_in_unsure: bool  # where `review` is sure to ask about it
    is_discarded: bool  # it went without a label

    @property
    def is_filtered(self) -> bool:
        return self.is_stamped or self.is_swept

    @property
    def is_caught(self) -> bool:
        return self.outcome is Outcome.JUNKED and not self.is_rescued


class _Account(NamedTuple):
    address: str = ""
    first_visit: float = float("inf")
    first_sweep: float = float("inf")


def arrivals_of(
    lessons: Collection[Lesson], visits: Sequence[Visits], *, start: float
) -> list[Arrival]:
    """Oldest first. Mail that has no stamp and was there before the first run is left out."""
    accounts = {places: _account_of(places, visits) for places in set(map(_folders, lessons))}
    copying_hours = _hours_of_copying(lessons)
    first_seen_in = Counter(each.delivered_to for each in lessons if _is_stamped_spam(each))
    files_spam = first_seen_in[Role.SPAM] >= first_seen_in[Role.HAM]
    arrivals = []
    for lesson in map(_without_a_reviews_move, lessons):
        account = accounts[_folders(lesson)]
        time = _time_of(lesson, account, copying_hours)
        is_swept = _was_judged_by_a_sweep(lesson, account)
        is_ours_to_judge = lesson.stamp or lesson.verdict or is_swept or time > account.first_visit
        if time < start or not is_ours_to_judge:
            continue
        outcome = _outcome(lesson, is_swept=is_swept, files_spam=files_spam)
        arrivals.append(
            Arrival(
                time=time,
                account=account.address,
                outcome=outcome,
                is_stamped=lesson.is_stamped,
                is_swept=is_swept,
                is_backlog=is_swept and not lesson.is_stamped and time < account.first_sweep,
                is_internal=not lesson.stamp and _is_from_the_same_site(lesson, account),
                fault=unquote(lesson.stamp.partition("; reason=")[2]) if lesson.verdict else "",
                is_moved_spam=_is_moved_spam(lesson, outcome),
                is_rescued=_is_rescued(lesson, outcome),
                is_open=not lesson.label and not is_gone(lesson),
                lies_in_unsure=not lesson.is_told and any(map(_is_unsure, lesson.places)),
                is_discarded=not lesson.label and is_gone(lesson),
            )
        )
    return sorted(arrivals, key=lambda each: each.time)


def _without_a_reviews_move(lesson: Lesson) -> Lesson:
    """It looks like a sweep's, and is the user's."""
    return lesson._replace(swept=sweep_of(lesson)) if lesson.swept else lesson


def _is_unsure(place: Place) -> bool:
    return place.role is Role.UNSURE and not place.is_gone


def _folders(lesson: Lesson) -> tuple[str, ...]:
    return tuple(place.folder for place in lesson.places)


def _account_of(folders: Sequence[str], visits: Sequence[Visits]) -> _Account:
    own = [each for each in visits if each.is_account and any(map(each.covers, folders))]
    if not own:
        return _Account()
    sweeps = (each.first for each in own if each.command == SWEEP)
    return _Account(
        address=own[0].address,
        first_visit=min(each.first for each in own),
        first_sweep=min(sweeps, default=float("inf")),
    )


def _is_older_than_its_file(lesson: Lesson) -> bool:
    return lesson.dated and lesson.arrived < lesson.delivered - _LONGEST_DELAY


def _hours_of_copying(lessons: Collection[Lesson]) -> set[float]:
    old = (each for each in lessons if _is_older_than_its_file(each) and not each.delivered_to)
    by_hour = Counter(each.delivered // _HOUR for each in old)
    return {hour for hour, count in by_hour.items() if count >= _COPIED_IN_AN_HOUR}


def _time_of(lesson: Lesson, account: _Account, copying_hours: Collection[float]) -> float:
    """A fresh copy of old mail is dated by its headers."""
    if not lesson.dated:
        return lesson.delivered
    was_there_before = lesson.delivered <= account.first_visit
    was_uploaded = not (lesson.stamp or lesson.is_judged or lesson.delivered_to)
    was_copied = was_uploaded or lesson.delivered // _HOUR in copying_hours
    if was_there_before or (was_copied and _is_older_than_its_file(lesson)):
        return min(lesson.arrived, lesson.delivered)
    return lesson.delivered


def _is_from_the_same_site(lesson: Lesson, account: _Account) -> bool:
    domain = lesson.sender_address.rpartition("@")[2]
    return is_of_a_site(account.address) and account.address.lower().endswith(f"@{domain}")


def _is_stamped_spam(lesson: Lesson) -> bool:
    return lesson.is_stamped and lesson.verdict == "spam" and not lesson.swept


def _was_judged_by_a_sweep(lesson: Lesson, account: _Account) -> bool:
    if lesson.swept:
        return True
    # Mail that the user brings to the inbox is marked as judged too, so that it stays there.
    came_from_elsewhere = lesson.delivered_to not in (Role.HAM, None) or lesson.verdict == "spam"
    return lesson.is_judged and account.first_sweep < float("inf") and not came_from_elsewhere


def _outcome(lesson: Lesson, *, is_swept: bool, files_spam: bool) -> Outcome:
    if swept := lesson.swept:
        if swept.stage is Stage.RETURNED:
            return Outcome.UNFILTERED
        return Outcome.JUNKED if swept.role is Role.SPAM else Outcome.UNSURE
    if _is_stamped_spam(lesson):
        return Outcome.JUNKED if _was_filed(lesson, files_spam=files_spam) else Outcome.UNFILED
    is_by_user = any(
        step.label is Label.SPAM and step.basis is Basis.MOVED for step in lesson.steps
    )
    if lesson.delivered_to is Role.SPAM and not is_by_user:
        return Outcome.FOUND_IN_JUNK
    if not (lesson.is_stamped or is_swept):
        return Outcome.UNFILTERED
    return Outcome.UNSURE if lesson.verdict == "unsure" else Outcome.KEPT


def _was_filed(lesson: Lesson, *, files_spam: bool) -> bool:
    """If it was read before a run met it, only the user's other spam says where it came to."""
    if lesson.delivered_to:
        return lesson.delivered_to is Role.SPAM
    first = next((step for step in lesson.steps if step.basis is not Basis.TAKEN_BACK), None)
    if not first:
        return files_spam and all(place.role is not Role.HAM for place in lesson.places)
    return files_spam and (first.label is Label.SPAM or first.basis is Basis.MOVED)


def _is_moved_spam(lesson: Lesson, outcome: Outcome) -> bool:
    was_let_through = outcome in (Outcome.KEPT, Outcome.UNSURE, Outcome.UNFILED)
    is_by_user = lesson.is_told or lesson.basis is Basis.FOLDER or outcome is Outcome.UNFILED
    return was_let_through and lesson.label is Label.SPAM and is_by_user


def _is_rescued(lesson: Lesson, outcome: Outcome) -> bool:
    if lesson.label is not Label.HAM:
        return False
    if outcome is Outcome.UNSURE:  # without such a folder, there was nothing to rescue it from
        return lesson.basis in (Basis.MOVED, Basis.NAMED, Basis.REVIEWED)
    return outcome is Outcome.JUNKED
