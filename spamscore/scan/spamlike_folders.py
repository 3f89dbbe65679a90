"""Finds Junk under a name that we do not know, by what is in it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from spamscore.lessons.lesson import Basis, Label, Lesson
from spamscore.mailboxes.mailbox import Folder
from spamscore.mailboxes.roles import Role, is_wanted
from spamscore.scan.likeness import Likeness
from spamscore.scan.scan import Scan

_NOTE = "folders"
_FEWEST_MESSAGES = 5
# Of older ham, up to half reads like spam beside recent lessons; of older spam, mostly over 80%.
_LIKE_SPAM = 2 / 3


class Check(NamedTuple):
    messages: int  # it is checked again once it has twice as many
    reads_like_spam: bool


def checks_in(notes: Mapping[str, str]) -> dict[str, Check]:
    """The last check of each kept folder, by its address."""
    return {folder: Check(**check) for folder, check in json.loads(notes.get(_NOTE, "{}")).items()}


def note_of(checks: Mapping[str, Check]) -> dict[str, str]:
    return {_NOTE: json.dumps({folder: checks[folder]._asdict() for folder in sorted(checks)})}


def spamlike_in(checks: Mapping[str, Check]) -> set[str]:
    return {folder for folder, check in checks.items() if check.reads_like_spam}


def describe(folder: str) -> str:
    return (
        f"{folder} reads like spam, so it teaches nothing:"
        ' give it the role "spam" or "ham" under [folders] in config.toml'
    )


def _is_checkable(folder: Folder) -> bool:
    """An inbox may be mostly spam and still be the inbox."""
    is_kept = bool(folder.account) and folder.role == Role.HAM
    return is_kept and not (folder.is_inbox or folder.is_configured or is_wanted([folder.name]))


def still_in_force(checks: Mapping[str, Check], scan: Scan) -> dict[str, Check]:
    """Without those of folders that have gone from a scanned account, or have a role now."""
    accounts = tuple({f"{folder.account}/" for folder in scan.folders if folder.account})
    checkable = {folder.address for folder in scan.folders if _is_checkable(folder)}
    return {
        folder: check
        for folder, check in checks.items()
        if folder in checkable or not f"{folder}/".startswith(accounts)
    }


def due_for_a_check(scan: Scan, checks: Mapping[str, Check]) -> dict[str, list[str]]:
    """The identities in each folder that is new, or has doubled since its last check."""
    checkable = {folder.address for folder in scan.folders if _is_checkable(folder)}
    members: dict[str, list[str]] = defaultdict(list)
    for identity, sightings in scan.sightings.items() if checkable else ():
        for each in sightings:
            if each.role == Role.HAM and each.folder.address in checkable:
                members[each.folder.address].append(identity)
    return {
        folder: identities
        for folder, identities in members.items()
        if len(identities)
        >= (2 * checks[folder].messages if folder in checks else _FEWEST_MESSAGES)
    }


def check_folder(members: Sequence[Lesson], likeness: Callable[[], Likeness]) -> Check | None:
    """None while there are too few other lessons to tell."""
    known_spam = sum(lesson.label == Label.SPAM for lesson in members)
    # What the user has vouched for is ham, however it reads.
    open_to_doubt = [
        lesson
        for lesson in members
        if not lesson.label or (lesson.label == Label.HAM and lesson.basis == Basis.FILED)
    ]
    enough = _LIKE_SPAM * len(members)
    like_spam: float = known_spam
    if known_spam < enough <= known_spam + len(open_to_doubt):
        share = likeness().like_spam(open_to_doubt, {lesson.identity for lesson in members})
        if share is None:
            return None
        like_spam += share * len(open_to_doubt)
    return Check(len(members), reads_like_spam=like_spam >= enough)
