"""What has been read from a server and not yet stored, so that a broken run is taken up again."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import BinaryIO

from spamscore.files.private import private
from spamscore.files.replacing import remove
from spamscore.home import Home
from spamscore.lessons.rows import COLUMNS, DAMAGE, lesson_of, row_of
from spamscore.mailboxes.mailbox import Entry, Mailbox
from spamscore.scan.cache import VERSION, key_of, summary_of
from spamscore.scan.reading import Draft, Opened

_VERSION = sha256(repr([VERSION, COLUMNS]).encode()).hexdigest()[:8]


class Unfinished:
    """A line for each message. One that a break has cut short is passed over."""

    def __init__(self, home: Home, mailbox: Mailbox) -> None:
        self._path = home.cache_of("unfinished", mailbox.address)
        self._file: BinaryIO | None = None
        self._lines: dict[bytes, bytes] = {}
        with suppress(OSError), open(self._path, "rb", opener=private) as file:
            parts = (line.partition(b"\t") for line in file if line.endswith(b"]\n"))
            self._lines = {key: record for key, _, record in parts}

    def take(self, entry: Entry, *, is_sent: bool) -> Opened | None:
        with suppress(*DAMAGE):
            summary, row, words = json.loads(self._lines.pop(_key(entry, is_sent=is_sent)))
            draft = Draft(lesson_of(row), words.encode()) if row else None
            return Opened(entry.address, summary_of(summary), draft)
        return None

    @contextmanager
    def adding(self) -> Iterator[None]:
        with suppress(OSError):  # it is only a saving
            self._file = open(self._path, "ab", buffering=0, opener=private)  # noqa: SIM115
        try:
            yield
        finally:
            if self._file:
                self._file.close()
            self._file = None

    def add(self, entry: Entry, opened: Opened, *, is_sent: bool) -> None:
        if self._file and not opened.summary.fault:
            draft = opened.draft
            record = [
                opened.summary,
                draft and row_of(draft.lesson),
                draft and draft.words.decode(),
            ]
            line = b"\n%s\t%s\n" % (_key(entry, is_sent=is_sent), json.dumps(record).encode())
            with suppress(OSError):
                self._file.write(line)

    def clear(self) -> None:
        with suppress(OSError):
            remove(self._path)


def _key(entry: Entry, *, is_sent: bool) -> bytes:
    return json.dumps(f"{_VERSION} {key_of(entry, is_sent=is_sent)}").encode()
