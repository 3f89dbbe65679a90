"""Which messages each folder holds, kept in the home so that only changes are asked for."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from imapclient import IMAPClient

from spamscore.files.replacing import replace
from spamscore.home import Home
from spamscore.mailboxes.imap.connection import Connection, Selected, in_commands
from spamscore.mailboxes.utf7 import from_utf7

# Flags are kept as a maildir spells them. Each has a search that few messages match.
_LETTERS = {
    rb"\draft": "D",
    rb"\flagged": "F",
    rb"\answered": "R",
    rb"\seen": "S",
    rb"\deleted": "T",
}
_SEARCHES = {"D": "DRAFT", "F": "FLAGGED", "R": "ANSWERED", "S": "UNSEEN", "T": "DELETED"}
_UIDS_IN_AN_ANSWER = 80_000  # imaplib refuses a line of over a million bytes
# Gmail shows one message in several folders, and this spares fetching it from each.
_GMAIL, _GMAIL_ID = "X-GM-EXT-1", b"X-GM-MSGID"


class Listed(NamedTuple):
    uid: int
    size: int
    delivered: float
    letters: str
    server_id: str  # the same in every folder; empty if the server has no such thing


class Contents(NamedTuple):
    selected: Selected
    messages: Sequence[Listed]  # by rising UID


class Listing:
    """Disposable: without its file the next listing is slower, and ends the same."""

    def __init__(self, connection: Connection, home: Home) -> None:
        self._connection = connection
        self._path = home.cache_of("imap", str(connection.account))
        self._has_changed = False
        self._folders: dict[str, Contents] = {}
        with (
            suppress(OSError, ValueError, TypeError, AttributeError),
            open(self._path, "rb") as file,
        ):
            self._folders = {
                name: Contents(Selected._make(selected), list(map(Listed._make, messages)))
                for name, (selected, messages) in json.load(file).items()
            }

    def contents(self, folder: str) -> Contents:
        """As they are now."""
        selected = self._connection.select(folder)
        before = self._folders.get(folder)
        if before and before.selected.validity != selected.validity:
            before = None
        is_whole = before and len(before.messages) == selected.count
        if before and is_whole and selected.last_change and before.selected == selected:
            return before
        with self._connection.asking(f"list the folder {from_utf7(folder)}") as client:
            now = Contents(selected, _messages(client, selected, before) if selected.count else [])
        self._has_changed |= now != before
        self._folders[folder] = now
        return now

    def save(self, existing: Sequence[str]) -> None:
        if self._has_changed or self._folders.keys() - existing:
            self._folders = {
                name: self._folders[name] for name in existing if name in self._folders
            }
            with suppress(OSError):  # it is only a saving
                replace(self._path, json.dumps(self._folders).encode(), durable=False)
            self._has_changed = False


def look_up(client: IMAPClient, uids: Sequence[int]) -> Iterator[Listed]:
    """Those that the open folder still has."""
    items = [b"FLAGS", b"INTERNALDATE", b"RFC822.SIZE"]
    items += [_GMAIL_ID] if client.has_capability(_GMAIL) else []
    for some in in_commands(uids):
        for uid, found in client.fetch(some, items).items():
            if b"RFC822.SIZE" in found:  # or it is a word of news about one that has gone
                yield _listed(uid, found)


def _listed(uid: int, found: dict[bytes, Any]) -> Listed:
    date = found.get(b"INTERNALDATE")
    letters = (
        _LETTERS.get(flag.lower(), "") for flag in found[b"FLAGS"] if isinstance(flag, bytes)
    )
    return Listed(
        uid=uid,
        size=found[b"RFC822.SIZE"] or 0,
        delivered=date.timestamp() if date else 0.0,
        letters="".join(sorted(letters)),
        server_id=str(found.get(_GMAIL_ID, "")),
    )


def _messages(client: IMAPClient, selected: Selected, before: Contents | None) -> list[Listed]:
    known = {each.uid: each for each in before.messages} if before else {}
    if before and known:
        changed = sorted(_new_or_changed(client, selected, before))
        known |= {each.uid: each for each in look_up(client, changed)}
    if len(known) != selected.count:
        present = _search(client, selected, "ALL")
        known = {uid: known[uid] for uid in present & known.keys()}
        known |= {each.uid: each for each in look_up(client, sorted(present - known.keys()))}
    return sorted(known.values())


def _new_or_changed(client: IMAPClient, selected: Selected, before: Contents) -> set[int]:
    if 0 < before.selected.last_change <= selected.last_change:
        return _search(client, selected, f"MODSEQ {before.selected.last_change + 1}")
    highest = before.messages[-1].uid
    found = {uid for uid in _search(client, selected, f"UID {highest + 1}:*") if uid > highest}
    for letter, search in _SEARCHES.items():
        is_negated = search.startswith("UN")
        matched = {each.uid for each in before.messages if (letter in each.letters) != is_negated}
        found |= matched ^ _search(client, selected, search)
    return found


def _search(client: IMAPClient, selected: Selected, criteria: str) -> set[int]:
    if selected.count <= _UIDS_IN_AN_ANSWER:
        return set(client.search(criteria))
    found: set[int] = set()
    for first in range(1, selected.count + 1, _UIDS_IN_AN_ANSWER):
        last = first + _UIDS_IN_AN_ANSWER - 1
        found.update(client.search(f"{first}:{last if last < selected.count else '*'} {criteria}"))
    return found
