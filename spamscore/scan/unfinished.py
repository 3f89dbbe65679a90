"""What has been read from a server and not yet stored, so that a broken run is taken up again."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from hashlib import sha256

from spamscore.files.private import private
from spamscore.files.replacing import remove
from spamscore.home import Home
from spamscore.lessons.rows import COLUMNS, DAMAGE, lesson_of, row_of
from spamscore.mailboxes.mailbox import Entry, Mailbox, RawMessage
from spamscore.scan.cache import VERSION, key_of, summary_of
from spamscore.scan.reading import Draft, Opened

_VERSION = sha256(repr([VERSION, COLUMNS]).encode()).hexdigest()[:8]


class Unfinished:
    """A line for each message. One that a break has cut short is passed over."""

    def __init__(self, home: Home, mailbox: Mailbox) -> None:
        self._path = home.cache_of("unfinished", mailbox.address)
        self._mailbox = mailbox
        self._lines: dict[bytes, bytes] = {}
        with suppress(OSError), open(self._path, "rb", opener=private) as file:
            parts = (line.partition(b"\t") for line in file if line.endswith(b"]\n"))
            self._lines = {key: record for key, _, record in parts}

    def read(
        self,
        work: Callable[[RawMessage], Opened],
        entries: Iterable[Entry],
        wants_draft: Callable[[str, str], bool],
        *,
        sent: Collection[str],
    ) -> Iterator[Opened]:
        """What an earlier run has read, and then the rest from the server, newest first."""
        unread = []
        for entry in sorted(entries, key=lambda entry: -entry.delivered):
            found = self._take(entry, is_sent=entry.address in sent)
            if found and (found.draft or not wants_draft(entry.address, found.summary.identity)):
                yield found
            else:
                unread.append(entry)
        with ExitStack() as until_done:
            file = None
            with suppress(OSError):  # it is only a saving
                file = until_done.enter_context(open(self._path, "ab", buffering=0, opener=private))
            for entry, found in zip(unread, self._mailbox.read(work, unread), strict=True):
                if file and not found.summary.fault:
                    with suppress(OSError):
                        file.write(_line(_key(entry, is_sent=entry.address in sent), found))
                yield found

    def _take(self, entry: Entry, *, is_sent: bool) -> Opened | None:
        with suppress(*DAMAGE):
            summary, row, words = json.loads(self._lines.pop(_key(entry, is_sent=is_sent)))
            draft = Draft(lesson_of(row), words.encode()) if row else None
            return Opened(entry.address, summary_of(summary), draft)
        return None

    def clear(self) -> None:
        with suppress(OSError):
            remove(self._path)


def _line(key: bytes, opened: Opened) -> bytes:
    draft = opened.draft
    record = [opened.summary, draft and row_of(draft.lesson), draft and draft.words.decode()]
    return b"\n%s\t%s\n" % (key, json.dumps(record).encode())


def _key(entry: Entry, *, is_sent: bool) -> bytes:
    return json.dumps(f"{_VERSION} {key_of(entry, is_sent=is_sent)}").encode()
