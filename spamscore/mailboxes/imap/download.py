"""Fetches the bytes of messages, and leaves them unread."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from spamscore.errors import AccountFault
from spamscore.mailboxes.imap.connection import Connection
from spamscore.mailboxes.imap.entry import ImapEntry, Location, by_location
from spamscore.mailboxes.mailbox import VANISHED, Fault, RawMessage
from spamscore.mailboxes.recognising import fault_in

_BATCH_BYTES = 4_000_000  # what a break can lose, and far more than a round trip could carry
_BATCH_MESSAGES = 500  # their UIDs fit into one command
# Halving a batch finds one damaged message in nine steps. Many more failures are the server's.
_MOST_FAILURES_IN_A_ROW = 16


class Download:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._open: Location | None = None
        self._failures = 0

    def messages(self, entries: Iterable[ImapEntry]) -> Iterator[RawMessage]:
        """In order."""
        for batch in _batches(entries):
            found: dict[ImapEntry, RawMessage] = {}
            for some in by_location(batch).values():
                for whole in (True, False):
                    alike = [each for each in some.values() if _is_wanted_whole(each) == whole]
                    found |= self._despite_failures(alike) if alike else {}
            yield from map(found.__getitem__, batch)

    def _despite_failures(self, entries: Sequence[ImapEntry]) -> dict[ImapEntry, RawMessage]:
        """A server may refuse a whole command, or hang up, over one message that it cannot read."""
        with self._connection.asking("fetch mail"):
            pass  # a failure to log in again is no message's fault
        try:
            found = self._fetched(entries)
        except AccountFault as error:
            self._open = None
            self._failures += 1
            if self._failures > _MOST_FAILURES_IN_A_ROW or "timed out" in error.problem:
                raise
            if len(entries) == 1:
                fault = Fault(f"unreadable: {error.problem}", may_pass=True)
                return {entries[0]: RawMessage(entries[0], b"", fault=fault)}
            half = len(entries) // 2
            return self._despite_failures(entries[:half]) | self._despite_failures(entries[half:])
        self._failures = 0
        return found

    def _fetched(self, entries: Sequence[ImapEntry]) -> dict[ImapEntry, RawMessage]:
        location = entries[0].location
        if self._open != location:
            self._open = None
            if self._connection.select(location.name).validity != location.validity:
                return {entry: _message(entry, None) for entry in entries}
            self._open = location
        part = "" if _is_wanted_whole(entries[0]) else f"<0.{location.wanted_bytes}>"
        with self._connection.asking("fetch mail") as client:
            found = client.fetch([entry.uid for entry in entries], [f"BODY.PEEK[]{part}"])
        item = b"BODY[]<0>" if part else b"BODY[]"
        return {entry: _message(entry, found.get(entry.uid, {}).get(item)) for entry in entries}


def _is_wanted_whole(entry: ImapEntry) -> bool:
    return entry.size <= entry.location.wanted_bytes


def _message(entry: ImapEntry, raw: bytes | None) -> RawMessage:
    # For a message that has just been expunged, servers give nothing, NIL or no bytes.
    if raw is None or (entry.size and not raw):
        return RawMessage(entry, b"", fault=VANISHED)
    fault = fault_in(raw, is_in_folder=True)
    return RawMessage(entry, b"" if fault else raw, fault=fault)


def _batches(entries: Iterable[ImapEntry]) -> Iterator[list[ImapEntry]]:
    batch: list[ImapEntry] = []
    size = 0
    for entry in entries:
        batch.append(entry)
        size += min(entry.size, entry.location.wanted_bytes)
        if size >= _BATCH_BYTES or len(batch) == _BATCH_MESSAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
