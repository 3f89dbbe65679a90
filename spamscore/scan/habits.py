"""What the rest of an account says about how to take one message in it."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from spamscore.lessons.lesson import Label, Lesson
from spamscore.mailboxes.roles import Role
from spamscore.scan.tracking import is_gone

DAY = 24 * 3600

# Far more than the share of spam in mail that we call ham, over enough mail to be no accident.
_DISCARDED_BY_HABIT = 0.75
_FEWEST_DISCARDED = 20
_RECENT_HAM = 50
# Spam seldom keeps one address for days, and a weekly newsletter gets there in a fortnight.
_DAYS_OF_A_REGULAR = 3
# One or two unread messages in Junk may have been dragged there; one outside, rescued.
_RECENT_VERDICTS = 10
_FEWEST_FILED = 3
_MOST_RESCUED = 1

FOLDER_FOR_VERDICT = {"spam": Role.SPAM, "unsure": Role.UNSURE}
_by_delivery = attrgetter("delivered")


class Sender(NamedTuple):
    """Mail that fails its checks may be forged, and so has to earn its standing apart."""

    address: str
    fails_checks: bool


def sender_of(lesson: Lesson) -> Sender:
    """Any report will do, since no sender forges a failure."""
    said = {result for report in lesson.trace.reports for result in report.results.items()}
    is_unsigned_failure = ("spf", "fail") in said and ("dkim", "pass") not in said
    return Sender(lesson.sender_address, ("dmarc", "fail") in said or is_unsigned_failure)


class Habits:
    def __init__(self, lessons: Collection[Lesson], *, lacks_ham: bool) -> None:
        """`lessons` are the account's. `lacks_ham` is whether the home has too little to judge."""
        self._lessons = lessons
        self._lacks_ham = lacks_ham

    def may_be_ham(self, lesson: Lesson) -> bool:
        """Whether discarded mail would count, if discarding were this user's habit."""
        if any(place.role in (Role.SPAM, Role.UNSURE) for place in lesson.places):
            return False
        if lesson.verdict:
            return lesson.verdict == "ham"
        return self._lacks_ham or bool(lesson.steps)

    @cached_property
    def discards_everything(self) -> bool:
        """Whether this user throws away wanted mail too, so that doing so is no sign of spam."""
        dealt_with = (
            lesson
            for lesson in self._lessons
            if (lesson.label or lesson.is_read or is_gone(lesson)) and self.may_be_ham(lesson)
        )
        recent = nlargest(_RECENT_HAM, dealt_with, key=_by_delivery)
        discarded = sum(map(is_gone, recent))
        return discarded >= max(_FEWEST_DISCARDED, _DISCARDED_BY_HABIT * len(recent))

    def has_kept(self, lesson: Lesson) -> bool:
        """Whether the user read it and did nothing against it."""
        if any(place.role == Role.SPAM for place in lesson.places):
            return False
        return self.discards_everything if is_gone(lesson) else lesson.is_read

    @cached_property
    def regular_senders(self) -> set[Sender]:
        """Those whose mail we keep calling unsure, and the user keeps again and again."""
        kept: dict[Sender, list[Lesson]] = defaultdict(list)
        suspect = {""}
        for lesson in self._lessons:
            if lesson.label == Label.SPAM or (not lesson.label and _is_spam_so_far(lesson)):
                suspect.add(lesson.sender_address)
            elif lesson.verdict == "unsure" and self.has_kept(lesson):
                kept[sender_of(lesson)].append(lesson)
        return {each for each in kept if each.address not in suspect and is_spread_out(kept[each])}

    def was_filed_by_verdict(self, lesson: Lesson) -> bool:
        """Whether, when this arrived, the user's recipe was putting such mail in its own folder."""
        alike = self._stamped[lesson.verdict]
        end = bisect_left(alike, lesson.delivered, key=_by_delivery)
        recent = alike[max(0, end - _RECENT_VERDICTS) : end]
        around = [each for each in alike[end : end + _FEWEST_FILED + 1] if each is not lesson]
        around += recent
        folder = FOLDER_FOR_VERDICT[lesson.verdict]
        filed = sum(each.delivered_to == folder for each in recent)
        unfiled = [each for each in around if each.delivered_to != folder and _is_kept(each)]
        if any(each.delivered_to for each in unfiled):
            return False
        return filed >= _FEWEST_FILED and len(unfiled) <= _MOST_RESCUED

    @cached_property
    def _stamped(self) -> dict[str, list[Lesson]]:
        by_verdict: dict[str, list[Lesson]] = defaultdict(list)
        for lesson in sorted((each for each in self._lessons if each.is_stamped), key=_by_delivery):
            by_verdict[lesson.verdict].append(lesson)
        return by_verdict


def is_spread_out(lessons: Collection[Lesson]) -> bool:
    """Whether they came on enough different days to be a regular sender's."""
    # By either clock, since a sync may bring the mail of many days at once.
    by_mailbox = {lesson.delivered // DAY for lesson in lessons}
    by_server = {lesson.arrived // DAY for lesson in lessons}
    return max(len(by_mailbox), len(by_server)) >= _DAYS_OF_A_REGULAR


def _is_spam_so_far(lesson: Lesson) -> bool:
    return lesson.verdict == "spam" or any(each.role == Role.SPAM for each in lesson.places)


def _is_kept(lesson: Lesson) -> bool:
    return lesson.delivered_to == Role.HAM or any(each.role == Role.HAM for each in lesson.places)
