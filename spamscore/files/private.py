"""Opens files that only their owner can read.

When root works in a user's folder, what it makes there becomes that user's, and it follows no
link to anything that the user does not own.
"""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_ROOT = 0
_AS_FOLDER = os.O_RDONLY | os.O_DIRECTORY


def private(path: str, flags: int) -> int:
    """An `opener` for files that only their folder's owner can read."""
    with folder_of(path) as folder:
        return open_in(folder, path, flags)


def make_private_folder(path: str) -> None:
    """Make it and any missing parents. If it exists, it is left as it is."""
    if os.path.isdir(path):
        return
    make_private_folder(os.path.dirname(path))
    with folder_of(path) as parent, suppress(FileExistsError):  # another learner was quicker
        os.mkdir(os.path.basename(path), 0o700, dir_fd=parent)
        os.close(open_in(parent, path, _AS_FOLDER))


def hand_to_owner(folder: str) -> None:
    """If root works in a user's folder: give back what root left there, and refuse links."""
    if not _is_root_among_others(os.stat(folder)):
        return
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            if entry.is_symlink():
                check_link(entry.path, leads_to=os.path.realpath(entry))
            elif entry.stat().st_uid == _ROOT and (entry.is_file() or entry.is_dir()):
                os.close(private(entry.path, os.O_RDONLY | os.O_NONBLOCK))


def check_link(path: str, *, leads_to: str) -> None:
    """Raises if `path` would lead root from a user's folder to what that user does not own."""
    folder, name = os.path.split(path)
    owner = os.stat(folder)
    if not _is_root_among_others(owner):
        return
    if not os.path.exists(leads_to):
        raise _planted(path)
    found = os.lstat(leads_to)
    is_link = found.st_nlink > 1 or leads_to != os.path.join(os.path.realpath(folder), name)
    if is_link and found.st_uid != owner.st_uid:
        raise _planted(path)


@contextmanager
def folder_of(path: str) -> Iterator[int]:
    """A descriptor, so that the folder cannot be swapped for a link once it has been checked."""
    parent = os.path.dirname(os.path.abspath(path))
    steps = parent.split("/")[1:] if os.geteuid() == _ROOT else [parent]
    folder = os.open("/", _AS_FOLDER)
    try:
        for step in filter(None, steps):
            inner = _enter(folder, step)
            os.close(folder)
            folder = inner
        yield folder
    finally:
        os.close(folder)


def _enter(folder: int, name: str) -> int:
    if _is_root_among_others(os.fstat(folder)):
        with suppress(NotADirectoryError):
            return os.open(name, _AS_FOLDER | os.O_NOFOLLOW, dir_fd=folder)
        return _follow_for_owner(folder, name, _AS_FOLDER)
    return os.open(name, _AS_FOLDER, dir_fd=folder)


def open_in(folder: int, path: str, flags: int) -> int:
    name, owner = os.path.basename(path), os.fstat(folder)
    if not _is_root_among_others(owner):
        return os.open(name, flags, 0o600, dir_fd=folder)
    try:
        descriptor = os.open(name, flags | os.O_NOFOLLOW, 0o600, dir_fd=folder)
    except OSError as error:
        if error.errno != errno.ELOOP:
            raise
        return _follow_for_owner(folder, name, flags & ~os.O_CREAT)
    found = os.fstat(descriptor)
    if found.st_uid != owner.st_uid:
        if found.st_nlink > 1 and not os.path.isdir(descriptor):  # a hard link
            os.close(descriptor)
            raise _planted(path)
        os.fchown(descriptor, owner.st_uid, owner.st_gid)
    return descriptor


def _follow_for_owner(folder: int, link: str, flags: int) -> int:
    descriptor = os.open(link, flags, dir_fd=folder)
    if os.fstat(descriptor).st_uid != os.fstat(folder).st_uid:
        os.close(descriptor)
        raise _planted(link)
    return descriptor


def _is_root_among_others(folder: os.stat_result) -> bool:
    return os.geteuid() == _ROOT and folder.st_uid != _ROOT


def _planted(path: str) -> PermissionError:
    reason = f"{os.path.basename(path)} is a link that root will not follow in a user's folder"
    return PermissionError(errno.EPERM, reason, path)
