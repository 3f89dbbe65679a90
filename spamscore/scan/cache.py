"""What the last scan found in each entry of a mailbox, so that unchanged ones stay closed."""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from spamscore.files.replacing import replace
from spamscore.home import Home
from spamscore.mailboxes.flags import Flags
from spamscore.mailboxes.mailbox import Entry, Fault, Folder, Mailbox
from spamscore.scan.reading import Summary
from spamscore.words import TOKENIZER

VERSION = [TOKENIZER, *Summary._fields, *Flags._fields, *Fault._fields]

# Starts the names of the files kept for --spam and --ham, whose paths may never be given again.
LABELLED = "labelled"


class ScanCache:
    """Disposable: without it a scan is slower, and ends the same."""

    def __init__(self, home: Home, mailbox: Mailbox) -> None:
        self._path = home.cache_of("scan" if is_account(mailbox) else LABELLED, mailbox.address)
        self._now: dict[str, list[Summary]] = {}
        self._changed = False
        self._unclaimed: dict[str, list[list[Any]]] = {}  # the last scan's, until `get` takes each
        with suppress(OSError, ValueError, zlib.error), open(self._path, "rb") as file:
            version, before = json.loads(zlib.decompress(file.read()))
            if version == VERSION:
                self._unclaimed = before

    def identities(self) -> set[str]:
        """All that the last scan met. Call it before any `put`."""
        entries: list[Sequence[Sequence[Any]]] = [*self._now.values(), *self._unclaimed.values()]
        return {values[0] for found in entries for values in found}

    def by_digest(self) -> dict[str, Summary]:
        """The messages of the mboxes that have changed. Call it after each entry's `get`."""
        summaries = (summary_of(values) for found in self._unclaimed.values() for values in found)
        return {summary.digest: summary for summary in summaries if summary.digest}

    def get(self, entry: Entry, *, is_sent: bool) -> list[Summary] | None:
        key = key_of(entry, is_sent=is_sent)
        if key in self._unclaimed:
            self._now[key] = list(map(summary_of, self._unclaimed.pop(key)))
        return self._now.get(key)

    def put(self, entry: Entry, found: list[Summary], *, is_sent: bool) -> None:
        self._now[key_of(entry, is_sent=is_sent)] = found
        self._changed = True

    def save(self) -> None:
        if self._changed or self._unclaimed:
            # At level 0, since zlib is here only for its checksum.
            data = zlib.compress(json.dumps([VERSION, self._now]).encode(), 0)
            with suppress(OSError):  # it is only a saving
                replace(self._path, data, durable=False)


def is_account(mailbox: Mailbox) -> bool:
    return any(folder.account for folder in mailbox.folders)


def may_be_cached(folder: Folder, entry: Entry, found: Sequence[Summary]) -> bool:
    """Not a fault that may pass, a pipe, or a message that was named by itself."""
    if any(summary.fault and summary.fault.may_pass for summary in found):
        return False
    is_mbox = any(summary.number for summary in found)
    return not folder.is_one_entry or (is_mbox and entry.can_be_read_again)


def key_of(entry: Entry, *, is_sent: bool) -> str:
    """Recipients are read only in Sent, so a message that moves there is opened again."""
    return f"{is_sent:d} {entry.content_mark}"


def summary_of(values: list[Any]) -> Summary:
    summary = Summary._make(values)
    if not (summary.fault or summary.flags):
        return summary
    return summary._replace(
        fault=summary.fault and Fault._make(summary.fault),
        flags=summary.flags and Flags._make(summary.flags),
    )
