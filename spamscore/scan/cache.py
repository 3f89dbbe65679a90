"""What the last scan found in each file of an account, so that unchanged files stay shut."""

from __future__ import annotations

import json
import zlib
from contextlib import suppress
from hashlib import sha256
from typing import Any

from spamscore.files import replace
from spamscore.home import Home
from spamscore.mailboxes.mail_files import MailFile
from spamscore.scan.reading import Seen, storable
from spamscore.words import TOKENIZER

# A fault such as a file's permissions may pass without the file changing.
PASSING_FAULTS = ("unreadable", "vanished")
_VERSION = [TOKENIZER, *Seen._fields]


class ScanCache:
    """Disposable: without it a scan is slower, and ends the same."""

    def __init__(self, home: Home, account: str) -> None:
        name = sha256(storable(account).encode()).hexdigest()[:16]
        self._path = home.file(f"cache/scan-{name}")
        self._now: dict[str, list[Seen]] = {}
        self._changed = False
        self._before: dict[str, list[list[Any]]] = {}
        with suppress(OSError, ValueError, zlib.error), open(self._path, "rb") as file:
            version, before = json.loads(zlib.decompress(file.read()))
            if version == _VERSION:
                self._before = before

    def identities(self) -> set[str]:
        return {seen[0] for found in self._before.values() for seen in found}

    def get(self, file: MailFile, is_sent: bool) -> list[Seen] | None:
        key = _key(file, is_sent)
        if key not in self._before:
            return None
        found = self._now[key] = list(map(Seen._make, self._before[key]))
        return found

    def put(self, file: MailFile, is_sent: bool, found: list[Seen]) -> None:
        if not any(seen.problem.startswith(PASSING_FAULTS) for seen in found):
            self._now[_key(file, is_sent)] = found
            self._changed = True

    def save(self) -> None:
        if self._changed or len(self._now) != len(self._before):
            # Stored rather than compressed: zlib is here for its checksum.
            data = zlib.compress(json.dumps([_VERSION, self._now]).encode(), 0)
            replace(self._path, data, durable=False)


def _key(file: MailFile, is_sent: bool) -> str:
    """The name is there because inodes are reused; its flags are not, because they change."""
    name = file.path.rpartition("/")[2].partition("2,")[0].rstrip(":!;")
    return f"{file.inode} {file.size} {file.modified.hex()} {is_sent:d} {name}"
