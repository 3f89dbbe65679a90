"""A mailbox on this machine: maildirs, mboxes and folders of message files."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import cast

from spamscore.errors import AccountFault, SpamscoreError
from spamscore.home import StrPath
from spamscore.mailboxes import maildirs, roles
from spamscore.mailboxes.accounts import inner_accounts
from spamscore.mailboxes.addresses import STANDARD_INPUT, exists, storable
from spamscore.mailboxes.layout import Name, folder_name
from spamscore.mailboxes.mail_files import MailFile, is_mbox
from spamscore.mailboxes.mailbox import Entry, Folder, Lookout, RawMessage, Result
from spamscore.mailboxes.roles import Role
from spamscore.mailboxes.sources import listings_at, map_messages, no_mail_in

_INBOX_NAMES = ("inbox", "maildir")


class LocalMailbox:
    is_remote = False

    def __init__(self, path: str, folders: Sequence[Folder]) -> None:
        self.address = storable(path)
        self.folders = folders
        self.has_hidden_folders = not os.path.isdir(path)

    def change_mark(self) -> str:
        # Every file counts: a folder's own time misses an mbox that grows, or a touched file.
        listed: list[object] = [
            (folder.name, folder.role.value, [*map(tuple, folder.entries)])  # type: ignore[arg-type]
            for folder in self.folders
        ]
        return sha256(marshal.dumps([self.address, listed], 2)).hexdigest()

    def read(
        self, work: Callable[[RawMessage], Result], entries: Iterable[Entry]
    ) -> Iterator[Result]:
        return map_messages(work, cast("Iterable[MailFile]", entries))

    def check_for_filing(self) -> None:
        if not self._inboxes():
            problem = "sweep needs a maildir with an inbox, such as ~/Maildir, or an IMAP account"
            raise AccountFault(self.address, problem)

    def make_folder(self, inbox: Folder, name: str) -> str:
        others = [folder for folder in self.folders if folder.account == inbox.account]
        with self._reported(f"make the missing folder {name}"):
            return maildirs.make_folder(inbox, others, name)

    def is_as_listed(self, entry: Entry) -> bool:
        return exists(entry.address)

    def move(self, entries: Iterable[Entry], folder: str) -> Sequence[Entry]:
        if not maildirs.is_maildir(folder):
            raise AccountFault(self.address, f"cannot move mail to {folder}: it is no maildir")
        with self._reported(f"move mail to {folder}"):
            return maildirs.move(cast("Iterable[MailFile]", entries), folder)

    def remove_copies(self, entries: Iterable[Entry]) -> None:
        """A rename is never half done, so no copy here is of our making."""

    def lookout(self) -> Lookout:
        return maildirs.MaildirLookout(self._inboxes())

    def _inboxes(self) -> list[Folder]:
        inboxes = (folder for folder in self.folders if folder.is_inbox)
        return [folder for folder in inboxes if maildirs.is_maildir(folder.address)]

    @contextmanager
    def _reported(self, purpose: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise AccountFault(self.address, f"cannot {purpose}: {error.strerror}") from None


def open_account(path: StrPath, overrides: Mapping[str, str]) -> LocalMailbox:
    """One account or several, whose folders take their roles from their names."""
    real = _real_path(path)
    listings = listings_at(real, mboxes_apart=True)
    if not os.path.isdir(real) and (listings[0].is_maildir or not is_mbox(real)):
        raise SpamscoreError(f"{os.fspath(path)} is not an account: put --spam or --ham before it")
    if not any(listing.files or listing.is_maildir for listing in listings):
        raise no_mail_in(path)
    top = _top_name(listings[0].path if listings[0].name == () else real, overrides)
    inner = inner_accounts(listings, top, overrides)
    folders = []
    for listing in listings:
        starts = (listing.name[:end] for end in range(len(listing.name), 0, -1))
        account = next((start for start in starts if start in inner), ())
        whole_name = top + listing.name
        name = listing.name[len(account) :] if account else whole_name
        configured = roles.configured_role(whole_name, overrides)
        configured = configured or roles.configured_role(name, overrides)
        folder = Folder(
            address=storable(listing.path),
            name="/".join(whole_name) or "INBOX",
            role=configured or roles.role_of(name, {}),
            entries=listing.files,
            account=storable(os.path.join(real, *account)),
            is_inbox=roles.is_inbox(name),
            is_configured=configured is not None,
        )
        folders.append(folder)
    return LocalMailbox(real, folders)


def open_labelled(path: StrPath, role: Role, overrides: Mapping[str, str]) -> LocalMailbox:
    """All below `path` takes the role, except folders such as Junk that say otherwise."""
    real = _real_path(path)
    listings = listings_at(real)
    is_one_entry = not os.path.isdir(real)
    has_junk = any(roles.role_of(listing.name, overrides) == Role.SPAM for listing in listings)
    folders = []
    for listing in listings:
        own_role = roles.role_of(listing.name, overrides) if listing.name else role
        is_named_inbox = os.path.basename(listing.path).casefold() in _INBOX_NAMES
        folder = Folder(
            address="" if is_one_entry and not listing.is_maildir else storable(listing.path),
            name=os.path.join(path, *listing.name),
            role=roles.role_under_option(own_role, role),
            entries=listing.files,
            is_inbox=is_named_inbox or (has_junk and listing.is_maildir and not listing.name),
            is_one_entry=is_one_entry,
        )
        folders.append(folder)
    return LocalMailbox(real, folders)


def is_plainly_an_account(path: StrPath, overrides: Mapping[str, str]) -> bool:
    """Whether its name or its folders show it to be more than a heap of mail."""
    mailbox = open_account(path, overrides)
    if os.path.basename(mailbox.address).casefold() in _INBOX_NAMES:
        return True
    return any(folder.role != Role.HAM for folder in mailbox.folders)


def _real_path(path: StrPath) -> str:
    """So that a folder is the same whichever way it was named. Files keep their own names."""
    path = os.fspath(path)
    if path == STANDARD_INPUT or not exists(path):
        return path
    return os.path.realpath(path) if os.path.isdir(path) else os.path.abspath(path)


def _top_name(path: str, overrides: Mapping[str, str]) -> Name:
    """`train ~/Maildir/.Junk` names a folder of an account, and must not learn it as the inbox."""
    parent, base = os.path.split(path)
    name = folder_name(base)
    in_maildir = base.startswith(".") and os.path.isdir(os.path.join(parent, "cur"))
    return name if in_maildir or roles.role_of(name, overrides) != Role.HAM else ()
