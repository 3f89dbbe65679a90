"""Writes a file whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from spamscore.files.private import folder_of, open_in


@contextmanager
def replacing(path: str, *, durable: bool = True, keep_as_ours: bool = False) -> Iterator[BinaryIO]:
    """A private file that takes the place of `path` once it is written.

    The caller holds a lock, or checks the file when it reads it back. With `keep_as_ours`, root
    does not give it to the folder's owner.
    """
    name = os.path.basename(path)
    draft = f".{name}.draft"  # always the same, so that the next run clears a killed one's
    with folder_of(path) as folder:

        def opener(name: str, flags: int) -> int:
            if keep_as_ours:
                return os.open(name, flags, 0o600, dir_fd=folder)
            return open_in(folder, name, flags)

        _remove(folder, draft)
        try:
            with open(draft, "xb", opener=opener) as file:
                yield file
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
        except BaseException:
            _remove(folder, draft)
            raise
        if durable:
            os.fsync(folder)


def replace(path: str, data: bytes, *, durable: bool = True) -> None:
    with replacing(path, durable=durable) as file:
        file.write(data)


def remove(path: str) -> None:
    with folder_of(path) as folder:
        _remove(folder, os.path.basename(path))


def _remove(folder: int, name: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(name, dir_fd=folder)
