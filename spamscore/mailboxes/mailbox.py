"""All that learning asks of a place where mail lies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from spamscore.mailboxes.addresses import located
from spamscore.mailboxes.flags import Flags
from spamscore.mailboxes.roles import Role

Result = TypeVar("Result")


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

    def change_mark(self) -> str:
        """Differs whenever a folder, a message or a flag does."""

    def read(
        self, work: Callable[[RawMessage], Result], entries: Iterable[Entry]
    ) -> Iterator[Result]:
        """`work` on each message in some of its own entries, in order, perhaps in workers."""
