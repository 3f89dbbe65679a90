"""Moves messages between folders, so that a break at any point leaves at least one copy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from imapclient import IMAPClient

from spamscore.mailboxes.imap.connection import Connection, in_commands
from spamscore.mailboxes.imap.entry import ImapEntry, by_location
from spamscore.mailboxes.imap.listing import look_up
from spamscore.mailboxes.utf7 import from_utf7


def move(connection: Connection, entries: Iterable[ImapEntry], target: str) -> list[ImapEntry]:
    """Those that were still as listed, and so have moved."""
    moved: list[ImapEntry] = []
    for by_uid in _in_opened_folders(connection, entries):
        with connection.asking(f"move mail to {from_utf7(target)}") as client:
            for uids in in_commands(sorted(by_uid)):
                now = look_up(client, uids)
                unchanged = [each.uid for each in now if each.letters == by_uid[each.uid].letters]
                if unchanged and client.has_capability("MOVE"):
                    client.move(unchanged, target)
                elif unchanged:
                    client.copy(unchanged, target)
                    _delete(client, unchanged)
                moved += map(by_uid.__getitem__, unchanged)
    return moved


def is_as_listed(connection: Connection, entry: ImapEntry) -> bool:
    if connection.select(entry.location.name).validity != entry.location.validity:
        return False
    with connection.asking("look for a message") as client:
        return any(each.letters == entry.letters for each in look_up(client, [entry.uid]))


def remove(connection: Connection, entries: Iterable[ImapEntry]) -> None:
    for by_uid in _in_opened_folders(connection, entries):
        with connection.asking("finish an earlier move") as client:
            for uids in in_commands(sorted(by_uid)):
                _delete(client, uids)


def _in_opened_folders(
    connection: Connection, entries: Iterable[ImapEntry]
) -> Iterator[dict[int, ImapEntry]]:
    for location, by_uid in by_location(entries).items():
        if connection.select(location.name, to_change=True).validity == location.validity:
            yield by_uid


def _delete(client: IMAPClient, uids: Sequence[int]) -> None:
    """Without UID EXPUNGE they stay flagged, since EXPUNGE would take others' mail as well."""
    client.delete_messages(uids, silent=True)
    if client.has_capability("UIDPLUS"):
        client.uid_expunge(uids)
