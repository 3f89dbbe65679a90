"""Holds more bytes than should be in memory at once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

from spamscore.errors import NotStored
from spamscore.files.private import make_private_folder

_BYTES_IN_MEMORY = 64_000_000  # the words of some 30,000 messages, so few runs need the disk


class Spill(Mapping[str, bytes]):
    """Values stay in memory until they are too many, and then go to a private, nameless file."""

    def __init__(self, folder: str | None = None) -> None:
        """Without `folder`, the file is in the system's place for such."""
        self._folder = folder
        self._values: dict[str, bytes | range] = {}  # a range is a place in the file
        self._room = _BYTES_IN_MEMORY
        self._file: BinaryIO | None = None

    def add(self, key: str, value: bytes) -> None:
        self._values[key] = value
        self._room -= len(value)
        try:
            if self._file:
                self._write_out(self._file, key)
            elif self._room < 0:
                self._file = self._new_file()
                for each in self._values:
                    self._write_out(self._file, each)
        except OSError as error:
            where = self._folder or "the folder for temporary files"
            raise NotStored(
                f"cannot write in {where}: {error.strerror}; fix that and retry"
            ) from None

    def _new_file(self) -> BinaryIO:
        import tempfile

        if self._folder:
            make_private_folder(self._folder)
        return tempfile.TemporaryFile(dir=self._folder)

    def _write_out(self, file: BinaryIO, key: str) -> None:
        start = file.tell()
        self._values[key] = range(start, start + file.write(self[key]))
        file.flush()

    def only(self, keys: Iterable[str]) -> Spill:
        """For reading, until this one is cleared."""
        part = Spill()
        part._file, part._values = self._file, {key: self._values[key] for key in keys}
        return part

    def rename(self, new_keys: Mapping[str, str]) -> None:
        self._values = {new_keys[key]: value for key, value in self._values.items()}

    def clear(self) -> None:
        self._values.clear()
        if self._file:
            self._file.close()
        self._file = None

    def __getitem__(self, key: str) -> bytes:
        value = self._values[key]
        if isinstance(value, bytes):
            return value
        assert self._file
        return os.pread(self._file.fileno(), len(value), value.start)

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
