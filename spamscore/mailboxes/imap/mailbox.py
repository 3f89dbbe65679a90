"""A mailbox on an IMAP server."""

from __future__ import annotations

import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import cast

from spamscore.errors import AccountFault
from spamscore.mailboxes.imap import moving
from spamscore.mailboxes.imap.address import DOVECOT, SWEEP_NEEDS_A_LOGIN, folder_address
from spamscore.mailboxes.imap.connection import Connection, Selected
from spamscore.mailboxes.imap.download import Download
from spamscore.mailboxes.imap.entry import ImapEntry
from spamscore.mailboxes.imap.folders import FolderList
from spamscore.mailboxes.imap.lookout import ImapLookout
from spamscore.mailboxes.mailbox import Entry, Folder, Lookout, RawMessage, Result, weight_of
from spamscore.parallel import ordered_map


class ImapMailbox:
    has_hidden_folders = False
    is_remote = True

    def __init__(
        self,
        connection: Connection,
        address: str,
        folders: Sequence[Folder],
        *,
        listed: FolderList,
        inbox: Selected | None,
    ) -> None:
        self.address = address
        self.folders = folders
        self._connection = connection
        self._listed = listed
        self._inbox = inbox

    def change_mark(self) -> str:
        listed: list[object] = []
        for folder in self.folders:
            entries = _own(folder.entries)
            validity = entries[0].location.validity if entries else 0
            flags = "/".join([entry.letters for entry in entries])
            uids = [entry.uid for entry in entries]
            listed.append((folder.address, folder.role.value, validity, uids, flags))
        return sha256(marshal.dumps([self.address, listed], 2)).hexdigest()

    def read(
        self, work: Callable[[RawMessage], Result], entries: Iterable[Entry]
    ) -> Iterator[Result]:
        messages = Download(self._connection).messages(_own(entries))
        return ordered_map(work, messages, lambda found: weight_of(len(found.raw)))

    def check_for_filing(self) -> None:
        if self._connection.account.scheme == DOVECOT:
            raise AccountFault(self.address, SWEEP_NEEDS_A_LOGIN)
        if not self._inbox or self.address != str(self._connection.account):
            problem = f"sweep takes a whole account: give {self._connection.account}"
            raise AccountFault(self.address, problem)

    def make_folder(self, inbox: Folder, name: str) -> str:
        folder = self._listed.new_folder(name)
        with self._connection.asking(f"make the missing folder {folder.name}") as client:
            client.create_folder(folder.name)
        # Most clients show only subscribed folders, but some servers have no subscriptions.
        with suppress(AccountFault), self._connection.asking("subscribe") as client:
            client.subscribe_folder(folder.name)
        self._listed.folders.append(folder)
        return folder_address(self._connection.account, folder.levels)

    def is_as_listed(self, entry: Entry) -> bool:
        return moving.is_as_listed(self._connection, cast(ImapEntry, entry))

    def move(self, entries: Iterable[Entry], folder: str) -> Sequence[Entry]:
        account = self._connection.account
        names = {folder_address(account, each.levels): each.name for each in self._listed.folders}
        return moving.move(self._connection, _own(entries), names[folder])

    def remove_copies(self, entries: Iterable[Entry]) -> None:
        moving.remove(self._connection, _own(entries))

    def lookout(self) -> Lookout:
        return ImapLookout(self._connection, cast(Selected, self._inbox))


def _own(entries: Iterable[Entry]) -> Sequence[ImapEntry]:
    return cast("Sequence[ImapEntry]", entries)
