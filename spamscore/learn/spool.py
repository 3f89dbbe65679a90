"""The folder in which Dovecot's hook leaves a file for each message that a user has moved.

A file has a line each for the user, the folder that the message left and the one that it entered,
and then the message. A name with a dot in front is still being written.
"""

from __future__ import annotations

import os
import time
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from spamscore.home import Home

# A slip shows only in the whole of a move, whose files come milliseconds apart.
_PAUSE_SECONDS = 2
_LONGEST_WAIT_SECONDS = 120  # for a client that never pauses
_KEPT_SECONDS = 14 * 24 * 3600  # for a broken account to be mended; the user may also be gone
_LINES_BEFORE_MESSAGE = 3


class SpooledMove(NamedTuple):
    time: float
    path: str
    user: str
    source: str  # the same as the destination if the client uploaded the message
    destination: str

    def raw(self) -> bytes:
        with open(self.path, "rb") as file:
            return file.read().split(b"\n", _LINES_BEFORE_MESSAGE)[-1]

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.path)


class Spool:
    def __init__(self, site: Home) -> None:
        self._folder = site.moves
        self._read: dict[str, SpooledMove] = {}  # so that a look at a long spool opens no file

    def by_user(self) -> dict[str, list[SpooledMove]]:
        """Each user's moves, oldest first."""
        known, self._read = self._read, {}
        for name in self._names():
            if not name.startswith("."):
                with suppress(FileNotFoundError):  # another learner has finished with it
                    self._read[name] = known.get(name) or _read(os.path.join(self._folder, name))
        found = defaultdict(list)
        for move in sorted(self._read.values()):
            found[move.user].append(move)
        return found

    def remove_old_files(self) -> None:
        for name in self._names():
            path = os.path.join(self._folder, name)
            with suppress(FileNotFoundError):
                if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                    os.unlink(path)

    def _names(self) -> list[str]:
        try:
            return os.listdir(self._folder)
        except FileNotFoundError:  # the site has no hook
            return []


def is_under_way(moves: list[SpooledMove]) -> bool:
    """Whether more of one user's moves are likely to follow at once."""
    now = time.time()
    is_fresh = bool(moves) and abs(now - moves[-1].time) < _PAUSE_SECONDS
    return is_fresh and now - moves[0].time < _LONGEST_WAIT_SECONDS


def _read(path: str) -> SpooledMove:
    with open(path, "rb") as file:
        lines = (file.readline().removesuffix(b"\n") for _ in range(_LINES_BEFORE_MESSAGE))
        user, source, destination = (line.decode(errors="replace") for line in lines)
        written = os.fstat(file.fileno()).st_mtime
    return SpooledMove(time=written, path=path, user=user, source=source, destination=destination)
