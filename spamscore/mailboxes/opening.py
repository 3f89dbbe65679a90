"""Opens what a command's arguments name, on this machine or on a server."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

from spamscore.errors import NoSuchMail, SpamscoreError
from spamscore.home import Home, Paths, StrPath, each_path
from spamscore.mailboxes import local
from spamscore.mailboxes.addresses import STANDARD_INPUT, exists, is_remote
from spamscore.mailboxes.mail_files import MailFile
from spamscore.mailboxes.mailbox import Mailbox, RawMessage
from spamscore.mailboxes.roles import Role, configured_role
from spamscore.mailboxes.selection import Selection, only_message
from spamscore.mailboxes.sources import files_at, no_mail_in

if TYPE_CHECKING:
    from spamscore.mailboxes.imap.address import Account, Address
    from spamscore.mailboxes.imap.login import Login
    from spamscore.mailboxes.imap.session import Session


class MailSettings(Protocol):
    @property
    def folders(self) -> Mapping[str, str]:
        """The roles that the user gave to folders."""

    @property
    def accounts(self) -> Mapping[str, Login]: ...


class Opener:
    """Its mailboxes can be read until it is closed. It logs in to each account once."""

    def __init__(self, home: Home, settings: MailSettings) -> None:
        self.settings = settings
        self._home = home
        self._sessions: dict[Account, Session] = {}
        self._hosts_without_command: set[str] = set()

    def __enter__(self) -> Opener:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type:  # an answer may be half read
            self.hang_up()
        for session in self._sessions.values():
            session.connection.close()

    def hang_up(self) -> None:
        """Each account is logged in to again when it is next used."""
        for session in self._sessions.values():
            session.connection.drop()

    def mailboxes(
        self, accounts: Paths, *, spam: Paths = (), ham: Paths = (), unlabelled: Paths = ()
    ) -> list[Mailbox]:
        labelled = {Role.SPAM: spam, Role.HAM: ham, Role.UNLABELLED: unlabelled}
        named = [(path, role) for role, paths in labelled.items() for path in each_path(paths)]
        accounts = each_path(accounts)
        self.expect([*accounts, *(path for path, _ in named)])
        found = [*map(self.account, accounts), *(self.labelled(*each) for each in named)]
        # One of several may be empty, as a folder for teaching mostly is.
        if named and not any(folder.entries for mailbox in found for folder in mailbox.folders):
            raise no_mail_in(named[0][0])
        return found

    def account(self, path: StrPath) -> Mailbox:
        """One account or several, whose folders have roles."""
        if address := self.remote_address(path):
            return self._session(address).open_account(address, self.settings.folders)
        return local.open_account(path, self.settings.folders)

    def labelled(self, path: StrPath, role: Role) -> Mailbox:
        """All below `path` takes the role, except folders such as Junk that say otherwise."""
        if address := self.remote_address(path):
            return self._session(address).open_labelled(address, role, self.settings.folders)
        return local.open_labelled(path, role, self.settings.folders)

    def selection(self, paths: Paths) -> Selection:
        """Every message at or below the paths. Raises if one of them is missing or empty."""
        selection, paths = Selection(), each_path(paths)
        self.expect(paths)
        for path in paths:
            if not self.remote_address(path):
                selection.add_files(files_at([path]))
                continue
            mailbox = self.labelled(path, Role.UNLABELLED)
            if not any(folder.entries for folder in mailbox.folders):
                raise no_mail_in(path)
            selection.add_mailbox(mailbox)
        return selection

    def one_message(self, path: StrPath) -> RawMessage:
        """The only message at `path`, which may be `MBOX#NUMBER` or `FOLDER#UID`."""
        if os.fspath(path) != STANDARD_INPUT:
            return only_message(self.selection([path]), os.fspath(path))
        selection = Selection()
        # It is one message whatever its body holds, as in filter mode.
        selection.add_files([MailFile(STANDARD_INPUT, is_one_message=True)])
        return only_message(selection, "standard input")

    def what_is_left_at(self, path: StrPath) -> Mailbox | None:
        """None if the folder or the message has gone."""
        if not self.remote_address(path):
            return self.labelled(path, Role.UNLABELLED) if exists(os.fspath(path)) else None
        with suppress(NoSuchMail):
            return self.labelled(path, Role.UNLABELLED)
        return None

    def is_plainly_an_account(self, path: StrPath) -> bool:
        """Whether its name or its folders show it to be more than a heap of mail."""
        if address := self.remote_address(path):
            return not address.folder
        return local.is_plainly_an_account(path, self.settings.folders)

    def remote_address(self, path: StrPath) -> Address | None:
        """What a URL or an account's name stands for. None for a path on this machine."""
        if not isinstance(path, str):
            return None
        name, slash, folder = path.partition("/")
        if not is_remote(path) and name in self.settings.accounts:
            path = f"{self.settings.accounts[name].account}{slash}{folder}"
        if not is_remote(path):
            return None
        from spamscore.mailboxes.imap.address import parse_address

        return parse_address(path)

    def expect(self, paths: Sequence[StrPath]) -> None:
        """Check the addresses before any password is sent."""
        for address in filter(None, map(self.remote_address, paths)):
            self._login(address.account)

    def _login(self, account: Account) -> Login:
        from spamscore.mailboxes.imap.login import PASSWORD_VARIABLE, Login

        configured = (each for each in self.settings.accounts.values() if each.account == account)
        login = next(configured, Login(account))
        if not login.command:
            self._hosts_without_command.add(account.host)
        if len(self._hosts_without_command) > 1 and os.environ.get(PASSWORD_VARIABLE):
            raise SpamscoreError(
                f"${PASSWORD_VARIABLE} would be sent to more than one server:"
                " give each account a password_command in config.toml"
            )
        return login

    def _session(self, address: Address) -> Session:
        if address.account not in self._sessions:
            from spamscore.mailboxes.imap.session import Session

            self._sessions[address.account] = Session(self._login(address.account), self._home)
        return self._sessions[address.account]


def unmatched_overrides(mailboxes: Sequence[Mailbox], overrides: Mapping[str, str]) -> list[str]:
    """Names under [folders] that no scanned folder has."""
    accounts = [each for each in mailboxes if any(folder.account for folder in each.folders)]
    if not accounts or any(each.has_hidden_folders for each in accounts):
        return []
    names = [folder.name.split("/") for each in accounts for folder in each.folders]
    endings = [name[start:] for name in names for start in range(len(name))]
    return [
        folder
        for folder, role in overrides.items()
        if not any(configured_role(ending, {folder: role}) for ending in endings)
    ]
