"""All that learning and sweeping ask of a place where mail lies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from spamscore.mailboxes.addresses import located
from spamscore.mailboxes.flags import Flags
from spamscore.mailboxes.roles import Role

Result = TypeVar("Result")

_COST_OF_A_MESSAGE = 6_000  # as many bytes as take the same time to read


def weight_of(size: int) -> int:
    """What a message of so many bytes costs a worker."""
    return _COST_OF_A_MESSAGE + size


class CopyMark(NamedTuple):
    """Tells one copy of a message from another, whatever flags it gets."""

    name: str  # a message that we move never has this again
    validity: int = 0  # a server may name all its mail anew, and then says so by changing this


class Entry(Protocol):
    """What a folder lists: one message, or a file that may hold many."""

    @property
    def address(self) -> str:
        """As a user would name it to a command."""

    @property
    def is_one_message(self) -> bool: ...

    @property
    def can_be_read_again(self) -> bool: ...

    @property
    def content_mark(self) -> str:
        """Changes with its bytes. If it survives a move or a new flag, a rescan is quicker."""

    @property
    def copy_mark(self) -> CopyMark: ...

    @property
    def size(self) -> int: ...

    @property
    def flags(self) -> Flags: ...

    @property
    def delivered(self) -> float:
        """When it reached this mailbox, or 0 if that is not known."""


class Fault(NamedTuple):
    """Why there is no message where one was expected."""

    reason: str
    may_pass: bool = False  # the next try may succeed though nothing seems to have changed
    is_whole_mailbox: bool = False  # no message of such a mailbox can be read


VANISHED = Fault("vanished", may_pass=True)


class RawMessage(NamedTuple):
    """The bytes of a message in an entry, or the fault in their place."""

    entry: Entry
    raw: bytes
    number: int = 0  # its place in an mbox, from 1
    fault: Fault | None = None

    @property
    def where(self) -> str:
        return located(self.entry.address, self.number)


class Folder(NamedTuple):
    address: str  # the same from scan to scan; empty for a message that lies in no folder
    name: str
    role: Role
    entries: Sequence[Entry]
    account: str = ""  # the address of its account; empty when the user gave it a label
    is_inbox: bool = False
    is_configured: bool = False  # its role is from the settings, and not from its name
    is_one_entry: bool = False  # the user named this entry, and not the folder around it
    has_special_use: bool = False  # the server itself gives it this role


class Lookout(Protocol):
    """Watches the inboxes of a mailbox, which must be left alone until `stop`."""

    def has_news(self) -> bool:
        """Whether mail has come since the mailbox was opened. It is cheap to ask often."""

    def stop(self) -> None: ...


class Mailbox(Protocol):
    @property
    def address(self) -> str:
        """The start of the addresses of its folders."""

    @property
    def folders(self) -> Sequence[Folder]:
        """As they were when it was opened."""

    @property
    def has_hidden_folders(self) -> bool:
        """Whether its messages may name folders that it cannot list, as in a Takeout file."""

    @property
    def is_remote(self) -> bool:
        """Whether reading is slow, and may be cut off."""

    def change_mark(self) -> str:
        """Differs whenever a folder, a message or a flag does."""

    def read(
        self, work: Callable[[RawMessage], Result], entries: Iterable[Entry]
    ) -> Iterator[Result]:
        """`work` on each message in some of its own entries, in order, perhaps in workers."""

    def check_for_filing(self) -> None:
        """Raises unless it has an inbox from which mail can be moved."""

    def make_folder(self, inbox: Folder, name: str) -> str:
        """Give the inbox's account this folder, and return its address."""

    def is_as_listed(self, entry: Entry) -> bool:
        """Whether it still lies there, with the same flags."""

    def move(self, entries: Iterable[Entry], folder: str) -> Sequence[Entry]:
        """Move those that still lie as they were listed, with the same flags, and return them.

        A break may leave a message in both places, but never in neither.
        """

    def remove_copies(self, entries: Iterable[Entry]) -> None:
        """Remove what such a break has left over."""

    def lookout(self) -> Lookout: ...
