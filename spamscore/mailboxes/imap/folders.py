"""The folders that a server lists, and what each is for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from spamscore.mailboxes.imap.address import with_inbox_in_capitals
from spamscore.mailboxes.imap.connection import Connection
from spamscore.mailboxes.roles import Role, configured_role, role_of
from spamscore.mailboxes.utf7 import from_utf7

# RFC 6154 and RFC 8457. The last two only repeat some of the mail of other folders.
_SPECIAL_USES = {
    rb"\junk": Role.SPAM,
    rb"\trash": Role.TRASH,
    rb"\sent": Role.SENT,
    rb"\drafts": Role.DRAFTS,
    rb"\all": Role.ALL_MAIL,
    rb"\archive": Role.HAM,
    rb"\flagged": Role.IGNORE,
    rb"\important": Role.IGNORE,
}
_HOLDS_NO_MAIL = {rb"\noselect", rb"\nonexistent"}


class ServerFolder(NamedTuple):
    name: str  # as commands spell it
    levels: tuple[str, ...]
    special_use: Role | None = None
    is_shared: bool = False  # it is another user's, or everyone's


class FolderList:
    def __init__(self, connection: Connection) -> None:
        with connection.asking("list its folders") as client:
            listed = client.list_folders()
            spaces: Any = (None,)
            # IMAPClient cannot read the extensions that RFC 2342 allows here.
            with suppress(ValueError):
                spaces = client.namespace() if client.has_capability("NAMESPACE") else spaces
        own, *others = ([_text(prefix) for prefix, _ in space or ()] for space in spaces)
        self._prefix = own[0] if own else ""
        shared = tuple(prefix for space in others for prefix in space if prefix)
        self.folders = []
        self._separator = ""
        for attributes, separator, name in listed:
            marks = {each.lower() for each in attributes}
            name, separator = _text(name), _text(separator or b"")
            if not marks & _HOLDS_NO_MAIL:
                use = next((role for mark, role in _SPECIAL_USES.items() if mark in marks), None)
                is_shared = f"{name}{separator}".startswith(shared)
                self.folders.append(ServerFolder(name, _levels(name, separator), use, is_shared))
            if name.upper() == "INBOX":
                self._separator = separator
        self._uses = {each.levels: each.special_use for each in self.folders if each.special_use}

    def role_of(self, folder: ServerFolder, overrides: Mapping[str, str]) -> Role:
        """By the settings, then by its own or a parent's special use, then by its name."""
        if role := configured_role(folder.levels, overrides):
            return role
        if folder.is_shared:
            return Role.IGNORE
        if folder.special_use:
            return folder.special_use
        parents = (folder.levels[:end] for end in range(len(folder.levels) - 1, 0, -1))
        inherited = next(filter(None, map(self._uses.get, parents)), None)
        if inherited in (Role.SPAM, Role.TRASH, Role.SENT, Role.DRAFTS):
            return inherited
        return role_of(folder.levels, {})

    def levels_meant_by(self, typed: Sequence[str]) -> tuple[str, ...] | None:
        """People also write a folder in the server's way, in another case, or without INBOX."""
        as_on_server = _levels("/".join(typed), self._separator)
        spellings = (tuple(typed), as_on_server, ("INBOX", *typed), ("INBOX", *as_on_server))
        tops = [each.levels[:end] for each in self.folders for end in range(len(each.levels) + 1)]
        for spelled in (str, str.casefold):
            by_spelling = {tuple(map(spelled, top)): top for top in tops}
            for spelling in spellings:
                if found := by_spelling.get(tuple(map(spelled, spelling))):
                    return found
        return None

    def new_folder(self, name: str) -> ServerFolder:
        """Where this server has the user's own folders, which may be below the inbox."""
        return ServerFolder(self._prefix + name, _levels(self._prefix + name, self._separator))


def _levels(name: str, separator: str) -> tuple[str, ...]:
    levels = name.split(separator) if separator else [name]
    return with_inbox_in_capitals(list(map(from_utf7, levels)))


def _text(value: bytes | str) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
