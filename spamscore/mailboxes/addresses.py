"""How a folder or a message is named, and what can be told from the name without reading it."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Callable

STANDARD_INPUT = "-"
MAILDIR_FLAGS = re.compile(r"[:!;]2,([A-Za-z]*)$")


def is_remote(address: str) -> bool:
    """Also with a slash missing, so that a password in it is not quoted as a path."""
    return address[:9].lower().startswith(("imap:/", "imaps:/", "dovecot:/"))


def is_whole_account(address: str) -> bool:
    return is_remote(address) and "/" not in address.partition("://")[2]


def remote_user(address: str) -> str:
    account = address.partition("://")[2].partition("/")[0]
    return account if address.startswith("dovecot:") else account.rpartition("@")[0]


def located(address: str, number: int) -> str:
    return f"{address}#{number}" if number else address


def numbered(path: str) -> tuple[str, int] | None:
    """The mbox and the number, if the path names one of its messages as `located` does."""
    mbox, _, number = path.rpartition("#")
    is_number = number.isdecimal() and len(number) < 10
    if is_number and not os.path.exists(path) and os.path.isfile(mbox):
        return mbox, int(number)
    return None


def without_flags(path: str) -> str:
    """A path that stays the same when a maildir message is read or flagged."""
    return MAILDIR_FLAGS.sub("", path).replace("/new/", "/cur/")


def folder_exists(address: str) -> bool:
    # `storable` cannot be undone, so a folder with such a name has the benefit of the doubt.
    return os.path.exists(address) or "\\x" in address


def is_still_at(address: str) -> bool:
    """Whether a message's file is where it was, under any flags. A server is not asked."""
    under_flags = f"{glob.escape(without_flags(address))}[:!;]2,*"
    return is_remote(address) or exists(address) or bool(glob.glob(under_flags))


def storable(path: str) -> str:
    """A path as valid text, whatever bytes its name has."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def exists(address: str) -> bool:
    return address == STANDARD_INPUT or os.path.exists(address) or bool(numbered(address))


def covers(address: str) -> Callable[[str], bool]:
    """A test of whether a message's address, perhaps of a file that has gone, is at or below it."""
    spellings = {storable(os.path.abspath(address)), storable(os.path.realpath(address))}
    spellings = {address} if is_remote(address) else spellings
    starts = tuple(spelling + separator for spelling in spellings for separator in "/#")
    files = set(map(without_flags, spellings))
    return lambda other: other.startswith(starts) or without_flags(other) in files
