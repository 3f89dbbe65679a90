"""Spares a rescan all its work when neither the mailboxes nor the lessons have changed."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.files.replacing import replace
from spamscore.fit.revision import FITTING
from spamscore.home import Home
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.model.index import fingerprint
from spamscore.scan.cache import LABELLED, is_account
from spamscore.scan.counting import Counts, FolderCount
from spamscore.words import TOKENIZER


class LastScan(NamedTuple):
    """What a scan will report for as long as nothing changes."""

    state: str
    due: float  # when the first waiting message has waited long enough
    revision: str  # of the model
    counts: Counts


class IdleScan:
    """A mailbox's change mark says that nothing is new, but not what there is to report."""

    def __init__(
        self, home: Home, config: Config, mailboxes: Sequence[Mailbox], purpose: str
    ) -> None:
        self._home = home
        addresses = sorted(mailbox.address for mailbox in mailboxes)
        kind = "idle" if all(map(is_account, mailboxes)) else f"{LABELLED}-idle"
        self._path = home.cache_of(kind, json.dumps([purpose, addresses]))
        marks = [
            [mailbox.change_mark(), [(folder.role, folder.account) for folder in mailbox.folders]]
            for mailbox in mailboxes
        ]
        self._mail_and_settings = [marks, TOKENIZER, FITTING, config.folders, config.mail_servers]

    def state(self, notes: Mapping[str, str]) -> str:
        """A digest of the mail and the store, every write to which shows in its notes."""
        lessons = fingerprint(self._home.lessons) if os.path.exists(self._home.lessons) else ""
        return _digest([self._mail_and_settings, lessons, notes])

    def recall(self, notes: Mapping[str, str]) -> LastScan | None:
        with suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            last = LastScan._make(json.load(file))
            if last.state == self.state(notes) and time.time() < last.due:
                counts = Counts._make(last.counts)
                folders = list(map(FolderCount._make, counts.folders))
                return last._replace(counts=counts._replace(folders=folders))
        return None

    def remember(self, last: LastScan) -> None:
        with suppress(OSError):  # it is only a saving
            replace(self._path, json.dumps(last).encode(), durable=False)


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
