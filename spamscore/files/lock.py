"""Locks between processes."""

from __future__ import annotations

import fcntl
import os

from spamscore.files.private import private


class Lock:
    """An advisory lock, which the system releases however its holder ends."""

    def __init__(self, path: str, *, shared: bool = False, wait: bool = True) -> None:
        """Take the lock. Without `wait`, raises BlockingIOError if another holds it."""
        self._descriptor: int | None = private(path, os.O_RDWR | os.O_CREAT)
        mode = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
        try:
            fcntl.flock(self._descriptor, mode)
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def __enter__(self) -> Lock:
        return self

    def __exit__(self, *error: object) -> None:
        self.release()
