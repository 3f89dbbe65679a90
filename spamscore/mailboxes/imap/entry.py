"""A mailbox's `Entry` on a server."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from spamscore.mailboxes.flags import Flags, maildir_flags
from spamscore.mailboxes.mailbox import CopyMark


class Location(NamedTuple):
    """A folder, for as long as its UIDs hold."""

    address: str
    name: str  # as commands spell it
    validity: int
    wanted_bytes: int  # of each message


class ImapEntry(NamedTuple):
    location: Location
    uid: int
    size: int
    delivered: float
    letters: str  # its flags, as a maildir spells them
    server_id: str

    @property
    def address(self) -> str:
        return f"{self.location.address}#{self.uid}"

    @property
    def is_one_message(self) -> bool:
        return True

    @property
    def can_be_read_again(self) -> bool:
        return True

    @property
    def content_mark(self) -> str:
        unique = self.server_id or f"{self.location.validity} {self.address}"
        return f"{unique} {min(self.size, self.location.wanted_bytes)}"

    @property
    def copy_mark(self) -> CopyMark:
        return CopyMark(self.address, self.location.validity)

    @property
    def flags(self) -> Flags:
        # IMAP cannot tell unread mail that a person moved from mail that a filter put there.
        return maildir_flags(self.letters, is_in_new=True)


def by_location(entries: Iterable[ImapEntry]) -> dict[Location, dict[int, ImapEntry]]:
    """The entries of each folder, by their UIDs."""
    found: dict[Location, dict[int, ImapEntry]] = {}
    for entry in entries:
        found.setdefault(entry.location, {})[entry.uid] = entry
    return found
