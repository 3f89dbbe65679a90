"""The messages that a command was pointed at, wherever they lie."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, cast

from spamscore.errors import SpamscoreError
from spamscore.mailboxes.mail_files import MailFile, read_file
from spamscore.mailboxes.mailbox import Entry, Mailbox, RawMessage, Result
from spamscore.mailboxes.sources import map_messages


class _Part(NamedTuple):
    mailbox: Mailbox | None  # None for files, which share the workers however they were named
    entries: list[Entry]


class Selection:
    def __init__(self) -> None:
        self._parts: list[_Part] = []

    @property
    def entries(self) -> list[Entry]:
        return [entry for part in self._parts for entry in part.entries]

    def add_files(self, files: Iterable[MailFile]) -> None:
        if not self._parts or self._parts[-1].mailbox:
            self._parts.append(_Part(None, []))
        self._parts[-1].entries.extend(files)

    def add_mailbox(self, mailbox: Mailbox) -> None:
        entries = [entry for folder in mailbox.folders for entry in folder.entries]
        self._parts.append(_Part(mailbox, entries))

    def drop_repeats(self) -> None:
        """Of an entry that was named twice."""
        first = {entry.address: entry for entry in reversed(self.entries)}
        for part in self._parts:
            part.entries[:] = [each for each in part.entries if first.pop(each.address, None)]

    def map(self, work: Callable[[RawMessage], Result]) -> Iterator[Result]:
        """`work` on each message and on each fault, in order, on all cores."""
        return chain.from_iterable(
            mailbox.read(work, entries) if mailbox else map_messages(work, _files(entries))
            for mailbox, entries in self._parts
        )

    def first(self, count: int) -> list[RawMessage]:
        """Without reading the rest."""
        messages = chain.from_iterable(
            mailbox.read(lambda found: found, entries[:count])
            if mailbox
            else chain.from_iterable(map(read_file, _files(entries)))
            for mailbox, entries in self._parts
        )
        return list(islice(messages, count))


def only_message(selection: Selection, name: str) -> RawMessage:
    found, *others = selection.first(2)
    if others:
        raise SpamscoreError(f"{name} holds several messages: name one, as `classify` lists them")
    if found.fault:
        raise SpamscoreError(f"cannot use {name} ({found.fault.reason}): give one mail message")
    return found


def _files(entries: list[Entry]) -> list[MailFile]:
    return cast("list[MailFile]", entries)
