"""Opens what addresses name in one IMAP account."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spamscore.errors import AccountFault, NoSuchMail, Unreachable
from spamscore.home import Home
from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.mailboxes import roles
from spamscore.mailboxes.imap.address import Address, folder_address
from spamscore.mailboxes.imap.connection import Connection
from spamscore.mailboxes.imap.entry import ImapEntry, Location
from spamscore.mailboxes.imap.folders import FolderList, ServerFolder
from spamscore.mailboxes.imap.listing import Contents, Listing
from spamscore.mailboxes.imap.login import Login
from spamscore.mailboxes.imap.mailbox import ImapMailbox
from spamscore.mailboxes.mailbox import Folder
from spamscore.mailboxes.roles import Role

_WHOLE = MESSAGE_BYTES + 1  # the one byte more shows that a message is past the limit
_ENOUGH_FOR_RECIPIENTS = 65_536
_NAMED_IN_AN_ERROR = 12


class _Chosen(NamedTuple):
    """The folders at or below an address."""

    address: Address  # as the server spells it
    listed: FolderList
    folders: Sequence[ServerFolder]


class Session:
    def __init__(self, login: Login, home: Home) -> None:
        self.connection = Connection(login)
        self._listing = Listing(self.connection, home)

    def open_account(self, address: Address, overrides: Mapping[str, str]) -> ImapMailbox:
        if address.uid is not None:
            raise AccountFault(str(address), "not an account: put --spam or --ham before it")
        chosen = self._choose(address)
        role_of = {each: chosen.listed.role_of(each, overrides) for each in chosen.folders}
        # Sent mail gives only its recipients, unless it must be known again in All Mail.
        of_sent = _WHOLE if Role.ALL_MAIL in role_of.values() else _ENOUGH_FOR_RECIPIENTS
        contents = self._contents(chosen, role_of)
        folders = [
            self._folder(
                each, found, role_of[each], of_sent if role_of[each] == Role.SENT else _WHOLE
            )._replace(
                account=str(chosen.address),
                is_configured=roles.configured_role(each.levels, overrides) is not None,
            )
            for each, found in contents.items()
        ]
        return self._mailbox(chosen, folders, contents)

    def open_labelled(
        self, address: Address, role: Role, overrides: Mapping[str, str]
    ) -> ImapMailbox:
        chosen = self._choose(address)
        depth = len(chosen.address.folder)
        role_of = {}
        for each in chosen.folders:
            inner = each._replace(levels=each.levels[depth:])
            is_named = not inner.levels
            own_role = role if is_named else chosen.listed.role_of(inner, overrides)
            role_of[each] = roles.role_under_option(own_role, role)
        contents = self._contents(chosen, role_of)
        if address.uid is not None:
            contents = _only_message(contents, address)
        folders = [
            self._folder(each, found, role_of[each], _WHOLE)._replace(
                is_one_entry=address.uid is not None
            )
            for each, found in contents.items()
        ]
        return self._mailbox(chosen, folders, contents)

    def _choose(self, address: Address) -> _Chosen:
        listed = FolderList(self.connection)
        levels = listed.levels_meant_by(address.folder) if address.folder else ()
        if levels is None:
            names = ["/".join(each.levels) for each in listed.folders]
            some = ", ".join(names[:_NAMED_IN_AN_ERROR])
            more = " and more" if len(names) > _NAMED_IN_AN_ERROR else ""
            problem = f"no folder is named {'/'.join(address.folder)}; it has {some}{more}"
            raise NoSuchMail(str(address.account), problem)
        # On some servers every folder lies below the inbox, and nobody means them all by it.
        is_alone = address.uid is not None or levels == ("INBOX",)
        folders = [
            each
            for each in listed.folders
            if (each.levels if is_alone else each.levels[: len(levels)]) == levels
        ]
        return _Chosen(address._replace(folder=levels), listed, folders)

    def _contents(
        self, chosen: _Chosen, role_of: Mapping[ServerFolder, Role]
    ) -> dict[ServerFolder, Contents]:
        found = {}
        try:
            for folder in chosen.folders:
                is_others = folder.is_shared and role_of[folder] == Role.IGNORE
                if not is_others and (contents := self._unless_refused(folder, role_of[folder])):
                    found[folder] = contents
        finally:
            self._listing.save([each.name for each in chosen.listed.folders])
        return found

    def _unless_refused(self, folder: ServerFolder, role: Role) -> Contents | None:
        """To pass over a folder that teaches would be to take its mail for deleted."""
        try:
            return self._listing.contents(folder.name)
        except Unreachable:
            raise
        except AccountFault as error:
            if role == Role.IGNORE:
                return None
            name = "/".join(folder.levels)
            advice = f'if that lasts, write "{name}" = "ignore" under [folders] in config.toml'
            raise AccountFault(error.account, f"{error.problem}; {advice}") from None

    def _folder(
        self, folder: ServerFolder, contents: Contents, role: Role, wanted_bytes: int
    ) -> Folder:
        address = folder_address(self.connection.account, folder.levels)
        location = Location(address, folder.name, contents.selected.validity, wanted_bytes)
        return Folder(
            address=address,
            name="/".join(folder.levels),
            role=role,
            entries=[ImapEntry(location, *each) for each in contents.messages],
            is_inbox=folder.levels == ("INBOX",),
            has_special_use=folder.special_use == role,
        )

    def _mailbox(
        self, chosen: _Chosen, folders: Sequence[Folder], contents: Mapping[ServerFolder, Contents]
    ) -> ImapMailbox:
        inboxes = (found.selected for each, found in contents.items() if each.levels == ("INBOX",))
        return ImapMailbox(
            self.connection,
            str(chosen.address),
            folders,
            listed=chosen.listed,
            inbox=next(inboxes, None),
        )


def _only_message(
    contents: Mapping[ServerFolder, Contents], address: Address
) -> dict[ServerFolder, Contents]:
    for folder, found in contents.items():
        if messages := [each for each in found.messages if each.uid == address.uid]:
            return {folder: found._replace(messages=messages)}
    raise NoSuchMail(str(address), "no such message; `classify` lists those of its folder")
