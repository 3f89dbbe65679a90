"""The only changes that we make to a maildir: a message is renamed, or a folder is made."""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from spamscore.files.private import folder_of, make_private_folder, private
from spamscore.mailboxes.addresses import MAILDIR_FLAGS
from spamscore.mailboxes.keywords import translated
from spamscore.mailboxes.mail_files import MailFile
from spamscore.mailboxes.mailbox import Folder

_SIZES = re.compile(r",[SW]=\d+")  # Dovecot and quotas rely on these in a name
# Clients show only the folders that a server lists here, each under its own prefix.
_SUBSCRIPTIONS = {"subscriptions": "", "courierimapsubscribed": "INBOX."}


def is_maildir(path: str) -> bool:
    return all(os.path.isdir(os.path.join(path, holder)) for holder in ("cur", "new"))


def move(files: Iterable[MailFile], target: str) -> list[MailFile]:
    """Those that were still as listed, and so have moved."""
    moved = [file for file in files if _rename(file.address, target)]
    # The move must be on disk before it is remembered, or a power cut would look like a rescue.
    holders = {os.path.dirname(file.address) for file in moved}
    for holder in holders | {os.path.join(target, os.path.basename(each)) for each in holders}:
        with folder_of(os.path.join(holder, "any")) as descriptor:
            os.fsync(descriptor)
    return moved


def _rename(path: str, target: str) -> bool:
    holder, name = os.path.split(path)
    source, holder_name = os.path.split(holder)
    flags = ""
    if found := MAILDIR_FLAGS.search(name):
        if (letters := translated(found[1], source=source, target=target)) is None:
            return False
        flags = name[found.start() : found.start(1)] + letters
    # A new name replaces no file, and lacks the UID that a sync tool keeps for the old folder.
    new_name = f"{time.time():.0f}.R{os.urandom(8).hex()}.spamscore{''.join(_SIZES.findall(name))}"
    new_path = os.path.join(target, holder_name, new_name + flags)
    # The file is not found if a client has just read it or moved it.
    with folder_of(new_path) as there, folder_of(path) as here, suppress(FileNotFoundError):
        os.rename(name, new_name + flags, src_dir_fd=here, dst_dir_fd=there)
        return True
    return False


def make_folder(inbox: Folder, others: Sequence[Folder], name: str) -> str:
    """A maildir where the account's layout would have it, and its path."""
    is_top = inbox.address == inbox.account
    parent = inbox.address if is_top else os.path.dirname(inbox.address)
    beside = [os.path.relpath(each.address, parent) for each in others if not each.is_inbox]
    is_maildir_plus = is_top and (not beside or any(each.startswith(".") for each in beside))
    path = os.path.join(parent, f".{name}" if is_maildir_plus else name)
    mode = stat.S_IMODE(os.stat(inbox.address).st_mode)
    for folder in (path, *(os.path.join(path, holder) for holder in ("tmp", "new", "cur"))):
        make_private_folder(folder)
        with folder_of(os.path.join(folder, "any")) as descriptor:
            os.fchmod(descriptor, mode)
    _subscribe(parent, name, is_maildir_plus=is_maildir_plus)
    return path


def _subscribe(top: str, name: str, *, is_maildir_plus: bool) -> None:
    for file_name, prefix in _SUBSCRIPTIONS.items():
        path = os.path.join(top, file_name)
        # Elsewhere than in Maildir++, a sync tool might take the file for a folder.
        if os.path.exists(path) or (is_maildir_plus and not prefix):
            line = f"{prefix}{name}".encode()
            with open(path, "a+b", opener=private) as file:
                file.seek(0)
                if line not in file.read().splitlines():
                    file.write(line + b"\n")


class MaildirLookout:
    def __init__(self, inboxes: Sequence[Folder]) -> None:
        self._holders = [
            os.path.join(inbox.address, holder) for inbox in inboxes for holder in ("new", "cur")
        ]
        self._listed = {_unique_part(each.address) for inbox in inboxes for each in inbox.entries}
        self._times: list[int] = []

    def has_news(self) -> bool:
        try:
            times = [os.stat(holder).st_mtime_ns for holder in self._holders]
            if times == self._times:
                return False
            # A second change within one tick of the file system's clock would not show.
            self._times = times if time.time() - max(times) / 1e9 > 2 else []
            names = (name for holder in self._holders for name in os.listdir(holder))
            now = {_unique_part(name) for name in names if not name.startswith(".")}
        except OSError:
            return True  # the sweep will say what is wrong
        return not now <= self._listed

    def stop(self) -> None:
        pass


def _unique_part(path: str) -> str:
    return MAILDIR_FLAGS.sub("", os.path.basename(path))
