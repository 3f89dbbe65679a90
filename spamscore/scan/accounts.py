"""Sets the folders that lessons remember against the accounts of this scan."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache

from spamscore.lessons.lesson import Lesson, Place
from spamscore.mailboxes.addresses import folder_exists, is_remote, is_whole_account, remote_user
from spamscore.mailboxes.mailbox import Folder
from spamscore.mailboxes.roles import Role
from spamscore.scan.scan import Scan


class Accounts:
    def __init__(self, scan: Scan, lessons: Iterable[Lesson], set_aside: Collection[str]) -> None:
        """`set_aside` are the kept folders that read like spam, which are now to be ignored."""
        self.folders = {folder.address: folder for folder in scan.folders if folder.account}
        self.set_aside = set_aside
        self.has_all_mail = any(each.role == Role.ALL_MAIL for each in self.folders.values())
        tops = {folder.account for folder in self.folders.values()}
        self._innermost_first = sorted(tops, key=len, reverse=True)
        self._unreadable = tuple(
            f"{each.folder.address}/" for each in scan.unread if each.fault.may_pass
        )
        self.account_of = cache(self._account_of)
        self.exists = cache(self._exists)
        places = {place for places in {lesson.places for lesson in lessons} for place in places}
        self._seen_before = {place.folder for place in places if place.role}
        self._accounts_seen_before = set(map(self.account_of, self._seen_before))

    def _account_of(self, folder: str) -> str:
        """The scanned account that has or had this folder, or the empty string."""
        if folder in self.folders:
            return self.folders[folder].account
        inside = (top for top in self._innermost_first if f"{folder}/".startswith(f"{top}/"))
        return next(inside, "")

    def _exists(self, folder: str) -> bool:
        if not is_remote(folder):
            return folder_exists(folder)
        # Its account may be scanned under another port, scheme or name of the host by now.
        users = {remote_user(top) for top in self._innermost_first if is_whole_account(top)}
        is_listed_here = remote_user(folder) in users or self.account_of(folder)
        return folder in self.folders or not is_listed_here

    def was_read_whole(self, folder: str) -> bool:
        """Whether a message that the scan did not find there is really not there."""
        return bool(self.account_of(folder)) and not f"{folder}/".startswith(self._unreadable)

    def role_now(self, folder: str) -> Role | None:
        if folder in self.set_aside:
            return Role.IGNORE
        return self.folders[folder].role if folder in self.folders else None

    def role_then(self, place: Place) -> Role | None:
        return place.role or self.role_now(place.folder)

    def is_watched(self, folder: Folder) -> bool:
        """Whether an earlier scan was here, so that what is new to us has just arrived."""
        if folder.is_inbox or folder.role != Role.HAM:
            return folder.account in self._accounts_seen_before
        return not self.is_new(folder)

    def is_new(self, folder: Folder) -> bool:
        return not folder.is_inbox and folder.address not in self._seen_before
