"""The messages that a person has skipped, so that the next review does not open with them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from spamscore.files.private import private
from spamscore.files.replacing import replace
from spamscore.home import Home

_FILE = "cache/skipped"
_KEPT = 1_000


def skipped_in(home: Home) -> list[str]:
    """Their identities, oldest first."""
    with suppress(OSError, ValueError), open(home.file(_FILE), opener=private) as file:
        return file.read().split()
    return []


def remember_skipped(home: Home, identities: Sequence[str]) -> None:
    with suppress(OSError):  # it is only a convenience
        replace(home.file(_FILE), "\n".join(identities[-_KEPT:]).encode(), durable=False)
