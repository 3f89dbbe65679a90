"""Simulated users: how their mail is delivered, and what they then do with each message."""

import random
from dataclasses import dataclass, replace
from enum import Enum

# Chosen to be plausible, not measured. The rest is judged by its subject and stays unread.
INBOX_READ_SHARE = 0.9
JUNK_READ_SHARE = 0.3


class Folder(Enum):
    INBOX = ""
    ARCHIVE = ".Archive"
    JUNK = ".Junk"
    UNSURE = ".Unsure"
    TRASH = ".Trash"


@dataclass(frozen=True)
class Step:
    """Where a message lies after the user has touched it."""

    folder: Folder | None  # None once it is deleted.
    is_read: bool


@dataclass(frozen=True)
class Habit:
    """The defaults are a user who rescues ham from Junk and leaves all else where it lands."""

    has_cron: bool = True
    is_stamped: bool = True
    is_filed: bool = True
    is_swept: bool = False  # Then `sweep` does the filing, and is all that cron runs.
    has_unsure_folder: bool = False
    sorts_unsure: bool = True
    looks_in_junk: bool = True
    missed_spam_to: Folder | None = Folder.INBOX
    junked_spam_to: Folder | None = Folder.JUNK
    read_ham_to: Folder | None = Folder.INBOX
    share_of_ham_moved: float = 1.0

    def with_sweep(self) -> "Habit":
        """The frozen model stays as it is, since a sweep always learns."""
        return replace(self, is_stamped=False, is_swept=True) if self.has_cron else self

    def steps(self, *, is_spam: bool, landed_in: Folder, chance: random.Random) -> list[Step]:
        """First the look at a new message, then each move."""
        is_junked = landed_in is Folder.JUNK
        if is_junked and not self.looks_in_junk:
            return []
        if landed_in is Folder.UNSURE and not self.sorts_unsure:
            return []
        is_read = chance.random() < (JUNK_READ_SHARE if is_junked and is_spam else INBOX_READ_SHARE)
        route: list[Folder | None] = [landed_in]
        if is_spam:
            route.append(self.junked_spam_to if is_junked else self.missed_spam_to)
        else:
            route.append(Folder.INBOX)
            if is_read and chance.random() < self.share_of_ham_moved:
                route.append(self.read_ham_to)
        return [Step(folder, is_read) for folder in dict.fromkeys(route)]


FROZEN = "frozen"
HABITS = {
    FROZEN: Habit(has_cron=False, missed_spam_to=Folder.JUNK),
    "tidy": Habit(missed_spam_to=Folder.JUNK),
    "sorts-unsure": Habit(has_unsure_folder=True, missed_spam_to=Folder.JUNK),
    "ignores-unsure": Habit(has_unsure_folder=True, sorts_unsure=False),
    "trashes-spam": Habit(missed_spam_to=Folder.TRASH),
    "deletes-spam": Habit(missed_spam_to=None),
    "leaves-spam": Habit(),
    "stamps-only": Habit(is_filed=False),
    "unstamped": Habit(is_stamped=False, is_filed=False),
    "deletes-all": Habit(missed_spam_to=None, junked_spam_to=None, read_ham_to=None),
    "ignores-junk": Habit(missed_spam_to=Folder.JUNK, looks_in_junk=False),
    "trashes-half": Habit(
        missed_spam_to=Folder.TRASH, read_ham_to=Folder.TRASH, share_of_ham_moved=0.5
    ),
}
