"""When each mailbox was read, by runs that changed nothing too.

This is kept apart from the lessons, where it would make every run look like a change.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from spamscore.files.lock import Lock
from spamscore.files.private import private
from spamscore.files.replacing import replace
from spamscore.home import Home
from spamscore.lessons.store import Store
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.mailboxes.roles import Role

_FILE = "cache/visits"
_LABELS = (Role.SPAM, Role.HAM, Role.UNLABELLED)
_HOUR = 3600
_KEPT_HOURS = 400  # of a frequent cron job, enough to span two weekends
_KEPT_MAILBOXES = 50  # folders that were given only once must not pile up


class Visits(NamedTuple):
    """The runs of one command on one mailbox."""

    command: str  # "train" or "sweep"
    address: str
    options: list[str]  # those that the last run had before the address
    is_account: bool  # or else a folder that was given a label
    first: int
    times: list[int]  # of the last run in each hour that had one, oldest first

    @property
    def last(self) -> int:
        return self.times[-1]

    def covers(self, address: str) -> bool:
        return f"{address}/".startswith(f"{self.address}/")


def note_visit(
    home: Home,
    store: Store,
    command: str,
    mailboxes: Sequence[Mailbox],
    options: Sequence[str] = (),
) -> None:
    """A message that is named by itself is no visit: a key in a mail client is not a cron job."""
    now = int(time.time())
    new = []
    for mailbox in mailboxes:
        visit = Visits(command, mailbox.address, [], is_account=True, first=now, times=[now])
        if any(folder.account for folder in mailbox.folders):
            new.append(visit._replace(options=[*options]))
        elif label := _label_given_to(mailbox):
            new.append(visit._replace(options=[f"--{label}"], is_account=False))
    if not new:
        return
    with suppress(OSError), Lock(home.lock("visits")):  # the run has done its work regardless
        text = json.dumps(_merged([*visits_in(home, store), *new])).encode()
        replace(home.file(_FILE), text, durable=False)
        store.share_visits(text)


def visits_in(home: Home, store: Store | None = None) -> list[Visits]:
    """The latest first. With `store`, also those of the other hosts that share it."""
    texts = [store.shared_visits() if store else b""]
    with suppress(OSError), open(home.file(_FILE), "rb", opener=private) as file:
        texts.append(file.read())
    return _merged(each for text in texts for each in _parsed(text))


def _label_given_to(mailbox: Mailbox) -> str:
    whole = (each for each in mailbox.folders if each.address and not each.is_one_entry)
    return next((each.role.value for each in whole if each.role in _LABELS), "")


def _parsed(text: bytes) -> list[Visits]:
    try:
        return [
            Visits(str(command), str(address), [*map(str, options)], bool(whole), int(first), at)
            for command, address, options, whole, first, times in json.loads(text)
            if (at := [*map(int, times)])
        ]
    except (ValueError, TypeError, OverflowError):  # the record starts anew
        return []


def _merged(records: Iterable[Visits]) -> list[Visits]:
    merged: dict[tuple[str, str], Visits] = {}
    for each in sorted(records, key=lambda each: each.last):
        earlier = merged.get((each.command, each.address), each)
        by_hour = {moment // _HOUR: moment for moment in sorted([*earlier.times, *each.times])}
        merged[each.command, each.address] = each._replace(
            first=min(earlier.first, each.first), times=[*by_hour.values()][-_KEPT_HOURS:]
        )
    latest_first = sorted(merged.values(), key=lambda each: each.last, reverse=True)
    labelled = [each for each in latest_first if not each.is_account]
    return [each for each in latest_first if each not in labelled[_KEPT_MAILBOXES:]]
