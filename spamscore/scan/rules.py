"""What a message in an account teaches. docs/learning.md has these rules as a table."""

from __future__ import annotations

from typing import NamedTuple

from spamscore.lessons.lesson import Basis, Label, Lesson
from spamscore.mailboxes.roles import Role, is_archive
from spamscore.scan.accounts import Accounts
from spamscore.scan.answers import sweep_of
from spamscore.scan.habits import DAY, FOLDER_FOR_VERDICT, Habits, sender_of
from spamscore.scan.tracking import Move, Track, is_gone

# Most people look at their mail within a week, and act on it within two.
WAITING_SECONDS = 7 * DAY
SOON_SECONDS = 14 * DAY

LABEL_OF_ROLE = {Role.SPAM: Label.SPAM, Role.HAM: Label.HAM}


class Teaching(NamedTuple):
    label: Label | None
    basis: Basis


_TAKEN_BACK = Teaching(None, Basis.TAKEN_BACK)


def teaching_of(track: Track, habits: Habits, accounts: Accounts, now: float) -> Teaching | None:
    """The lesson's next step, or None if it stays as it is."""
    lesson = track.lesson
    if track.move:
        return _after_move(lesson, track.move)
    if lesson.is_forgotten:
        return None
    if told := _told_without_a_seen_move(track, habits):
        return told
    if lesson.label:
        return _TAKEN_BACK if _is_taken_back(track, habits, accounts, now) else None
    if lesson.is_told or lesson.was_undone or lesson.is_held:
        return None
    if lesson.is_overruled:  # a blocked acquaintance writes like a friend, and lists carry spam
        return None
    return (
        _after_going(track, habits) if is_gone(lesson) else _assumed(track, habits, accounts, now)
    )


def _after_move(lesson: Lesson, move: Move) -> Teaching | None:
    label = LABEL_OF_ROLE.get(move.to.role)  # a move into Unsure says "I do not know"
    if move.is_by_person:
        if label == Label.HAM and _is_named_spam_put_away(lesson, move):
            return None
        is_news = not (lesson.is_told and lesson.label == label)
        return Teaching(label, Basis.MOVED) if is_news and (label or lesson.label) else None
    if lesson.basis not in (Basis.FILED, Basis.REGULAR) or lesson.label == label:
        return None
    return Teaching(label, Basis.FILED) if label else _TAKEN_BACK


def _is_named_spam_put_away(lesson: Lesson, move: Move) -> bool:
    """People keep a fraud that they have reported. Only the inbox says that it was none.

    An answer may have been a wrong key, and so any rescue from Junk corrects it.
    """
    if lesson.label != Label.SPAM or move.to.folder.is_inbox:
        return False
    has_left_junk = any(place.role != Role.UNSURE for place in move.left)
    if lesson.basis in (Basis.FOLDER, Basis.REVIEWED):
        return not has_left_junk
    return lesson.basis == Basis.NAMED


def _told_without_a_seen_move(track: Track, habits: Habits) -> Teaching | None:
    lesson, side = track.lesson, track.last_side
    is_newly_marked = lesson.is_marked and not track.before.is_marked
    if is_newly_marked and _mark_means_ham(lesson, side):
        return Teaching(Label.HAM, Basis.MARKED)
    if not (track.lying and track.is_first_sight and lesson.is_stamped):
        return None
    if side == Role.SPAM and lesson.verdict in ("ham", "unsure"):
        may_be_another_filters_work = track.lying[0].flags.is_untouched
        return None if may_be_another_filters_work else Teaching(Label.SPAM, Basis.MOVED)
    if side == Role.HAM and lesson.verdict in FOLDER_FOR_VERDICT:
        was_rescued = lesson.is_read and habits.was_filed_by_verdict(lesson)
        return Teaching(Label.HAM, Basis.MOVED) if was_rescued else None
    return None


def _mark_means_ham(lesson: Lesson, side: Role | None) -> bool:
    """People also flag a fraud, or answer it, and then call it spam."""
    if lesson.is_told or (lesson.label == Label.SPAM and lesson.basis != Basis.FILED):
        return False
    if side == Role.SPAM:
        swept = sweep_of(lesson)
        we_put_it_in = swept.role if swept else lesson.delivered_to
        return lesson.verdict == "spam" and we_put_it_in == Role.SPAM
    if side == Role.TRASH:
        return lesson.verdict in ("ham", "unsure")
    return side is not None and lesson.label != Label.SPAM


def _is_taken_back(track: Track, habits: Habits, accounts: Accounts, now: float) -> bool:
    lesson = track.lesson
    if lesson.is_told or not track.has_just_gone:
        return False
    if lesson.basis == Basis.FOLDER:
        if not track.trashed:  # a folder kept only for teaching is emptied once it has taught
            return False
    elif all(_has_lost_its_role(place.folder, accounts) for place in lesson.places):
        return True
    is_soon = now - lesson.delivered < SOON_SECONDS
    return lesson.label == Label.HAM and is_soon and not habits.discards_everything


def _has_lost_its_role(folder: str, accounts: Accounts) -> bool:
    return accounts.role_now(folder) in (Role.TRASH, Role.IGNORE, Role.DRAFTS, Role.SENT)


def _assumed(track: Track, habits: Habits, accounts: Accounts, now: float) -> Teaching | None:
    lesson, side = track.lesson, track.last_side
    if not track.lying:
        return None
    is_read_here = lesson.is_read and not (lesson.swept and lesson.swept.was_read)
    has_had_the_chance = is_read_here or now - lesson.waiting_since > WAITING_SECONDS
    if side == Role.SPAM:
        return Teaching(Label.SPAM, Basis.FILED) if has_had_the_chance else None
    if side and _is_from_a_regular(lesson, habits):
        return Teaching(Label.HAM, Basis.REGULAR)
    if side != Role.HAM or lesson.verdict == "spam":
        return None
    is_ham = _was_put_away(track, accounts) if lesson.verdict == "unsure" else has_had_the_chance
    return Teaching(Label.HAM, Basis.FILED) if is_ham else None


def _was_put_away(track: Track, accounts: Accounts) -> bool:
    """Whether a person chose to keep it. In other folders it may lie by a delivery rule."""
    folder = track.lying[0].folder
    if folder.is_inbox or folder.role == Role.ALL_MAIL:  # at Gmail, deleting often only archives
        return False
    if is_archive([folder.name]):
        return track.lesson.is_read
    lay_in = (accounts.folders.get(place.folder) for place in track.before.places)
    return len(track.lying) == 1 and any(each and each.is_inbox for each in lay_in)


def _after_going(track: Track, habits: Habits) -> Teaching | None:
    lesson = track.lesson
    if track.last_side == Role.SPAM:  # emptying Junk leaves no more to wait for
        return Teaching(Label.SPAM, Basis.FILED) if track.has_just_gone else None
    if _is_from_a_regular(lesson, habits):
        return Teaching(Label.HAM, Basis.REGULAR)
    was_never_opened = track.trashed and not lesson.is_read
    if habits.may_be_ham(lesson) and not was_never_opened and habits.discards_everything:
        return Teaching(Label.HAM, Basis.FILED)
    return None


def _is_from_a_regular(lesson: Lesson, habits: Habits) -> bool:
    return (
        lesson.verdict == "unsure"
        and sender_of(lesson) in habits.regular_senders
        and habits.has_kept(lesson)
    )
