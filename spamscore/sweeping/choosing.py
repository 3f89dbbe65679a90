"""Which mail a sweep may judge, and where it goes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from spamscore.errors import AccountFault
from spamscore.lessons.lesson import Label, Lesson
from spamscore.lessons.store import Store
from spamscore.mailboxes.mailbox import Folder, Mailbox
from spamscore.mailboxes.roles import Role, is_usual_name
from spamscore.scan.answers import sweep_of
from spamscore.scan.habits import FOLDER_FOR_VERDICT, Habits
from spamscore.scan.scan import Scan, Sighting
from spamscore.scan.tracking import SIDES

NEW_FOLDER_NAMES = {Role.SPAM: "Junk", Role.UNSURE: "Unsure"}


class Candidate(NamedTuple):
    lesson: Lesson
    copies: Sequence[Sighting]  # all in one inbox


def candidates(scan: Scan, store: Store, *, read_too: bool) -> list[Candidate]:
    """Oldest first."""
    in_inboxes = {
        identity: copies
        for identity, sightings in scan.sightings.items()
        if any(each.folder.is_inbox and (read_too or not each.flags.is_read) for each in sightings)
        and (copies := _if_only_in_inboxes(sightings, read_too=read_too))
    }
    habits = cache(lambda: Habits(store.lessons().values(), lacks_ham=False))
    found = [
        Candidate(lesson, in_inboxes[identity])
        for identity, lesson in store.lessons(in_inboxes).items()
        if may_be_judged(lesson)
        # Where delivery files such mail, only the user can have brought it here.
        and not (_has_a_filing_stamp(lesson) and habits().was_filed_by_verdict(lesson))
    ]
    return sorted(found, key=lambda each: (each.lesson.delivered, each.lesson.identity))


def may_be_judged(lesson: Lesson) -> bool:
    was_dealt_with = lesson.is_judged or sweep_of(lesson)
    is_vouched_for = lesson.is_believed and lesson.label != Label.SPAM
    return not (was_dealt_with or lesson.is_forgotten or lesson.is_held or is_vouched_for)


def _has_a_filing_stamp(lesson: Lesson) -> bool:
    return lesson.is_stamped and lesson.verdict in FOLDER_FOR_VERDICT


def _if_only_in_inboxes(sightings: Sequence[Sighting], *, read_too: bool) -> list[Sighting]:
    """A copy in another folder, or a label at Gmail, is the doing of the user or their rules."""
    copies = [each for each in sightings if each.role in SIDES or each.role == Role.SENT]
    for each in copies:
        is_plain = each.folder.is_inbox and each.role == Role.HAM and each.entry.is_one_message
        if not is_plain or each.flags.is_marked or (each.flags.is_read and not read_too):
            return []
    # Another inbox may be a synced copy of this one, where a second move would end as a duplicate.
    return [each for each in copies if each.folder.address == copies[0].folder.address]


def target_folder(mailbox: Mailbox, inbox: Folder, role: Role) -> Folder | None:
    """The account's folder for this role, or None if one has to be made."""
    own = [folder for folder in mailbox.folders if folder.account == inbox.account]
    if fitting := [folder for folder in own if folder.role == role]:
        return max(fitting, key=_fitness)
    name = NEW_FOLDER_NAMES[role]
    if any(folder.name.rpartition("/")[2] == name and folder.is_configured for folder in own):
        problem = f'{name} has another role: give some folder the role "{role}" in config.toml'
        raise AccountFault(mailbox.address, problem)
    return None


def _fitness(folder: Folder) -> tuple[bool, bool, bool, int, int]:
    """The one that the user chose, or that their clients take for it, or that is most in use."""
    levels = folder.name.split("/")
    is_usual = is_usual_name(levels)
    return folder.has_special_use, is_usual, folder.is_configured, -len(levels), len(folder.entries)
