"""Finds the folders and files of a mailbox: maildirs in any layout, mboxes, MH, plain folders."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple

from spamscore.mailboxes.addresses import STANDARD_INPUT, numbered
from spamscore.mailboxes.mail_files import MailFile, is_mbox
from spamscore.mailboxes.roles import Role, mentions_a_role, role_of
from spamscore.mailboxes.utf7 import from_utf7

Name = tuple[str, ...]  # a folder and those above it, outermost first

_ONE_MESSAGE = re.compile(r"(?i)(?:\d+|.*\.emlx?)(?:\.(?:gz|bz2|xz|zst))?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[01]\d)?(?:\.(?:gz|bz2|xz|zst))?")
# What servers and clients keep beside the mail. MH marks a deleted message with , or #.
_NOT_MAIL = re.compile(
    r"(?:dovecot[.-]|courier(?:imap|pop))(?!.*\.eml$).*|subscriptions|maildirfolder|maildirsize"
    r"|\..*|[,#]\d+|table_of_contents|filterlog\.html|(?:msgFilterRules|popstate)\.dat"
    r"|.*\.(?:msf|plist|lock|cmeta|ibex\..*|ev-summary.*|sieve|svbin)"
)
_FOLDER_SUFFIX = re.compile(r"(?i)(?:\.(?:mbox|mbx|sbd))?(?:\.(?:gz|bz2|xz|zst))?$")


class Listing(NamedTuple):
    """The files of one folder."""

    path: str
    name: Name  # below the path that was given
    files: list[MailFile]
    is_maildir: bool = False


def list_folders(path: str, *, mboxes_apart: bool = False) -> list[Listing]:
    """Every folder at or below `path`. Raises OSError if `path` itself cannot be read.

    With `mboxes_apart` each mbox is a folder. Without, only one with a name such as Junk is.
    """
    if path == STANDARD_INPUT:
        return [Listing(path, (), [MailFile(path, is_one_message=False)])]
    if place := numbered(path):
        return [Listing(path, (), [_mail_file(path, os.stat(place[0]), is_one_message=True)])]
    status = os.stat(path)
    parent, name = os.path.split(os.path.abspath(path))
    if not stat.S_ISDIR(status.st_mode):
        in_maildir = os.path.basename(parent) in ("cur", "new")
        is_one_message = in_maildir or name in _single_messages([name])
        file = _mail_file(path, status, is_one_message=is_one_message)
        folder = os.path.dirname(parent) if in_maildir else path
        return [Listing(folder, (), [file], is_maildir=in_maildir)]
    if name in ("cur", "new"):
        return [Listing(parent, (), _maildir_files(path), is_maildir=True)]
    os.listdir(path)
    return list(_walk(path, (), walked=set(), mboxes_apart=mboxes_apart))


def folder_name(file_name: str) -> Name:
    """The folder names in a file's name: `.Lists.Entw&APw-rfe` is Lists, Entwürfe."""
    if file_name.endswith(".directory"):  # KMail's holder of subfolders
        file_name = file_name.removesuffix(".directory")
    if file_name.startswith("."):
        return tuple(from_utf7(name) for name in file_name[1:].split("."))
    return (from_utf7(_FOLDER_SUFFIX.sub("", file_name, count=1)),)


def _walk(path: str, name: Name, *, walked: set[str], mboxes_apart: bool) -> Iterator[Listing]:
    if (real := os.path.realpath(path)) in walked:
        return
    walked.add(real)
    try:
        entries = _sorted_entries(path)
        # Links last, so that a folder with an alias is known by its own name.
        directories = sorted((e for e in entries if e.is_dir()), key=os.DirEntry.is_symlink)
        holders = [entry.path for entry in directories if entry.name in ("cur", "new")]
        files = [file for holder in holders for file in _maildir_files(holder)]
    except OSError as error:
        reason = error.strerror or "cannot be listed"
        yield Listing(path, name, [MailFile(path, is_one_message=True, unlisted_because=reason)])
        return
    if len(holders) == 1:  # perhaps a plain folder, with a subfolder that is called "new"
        loose = _loose_files(path, name, entries, mboxes_apart=False)
        files += [file for listing in loose for file in listing.files]
    if holders:
        yield Listing(path, name, files, is_maildir=True)
    else:
        yield from _loose_files(path, name, entries, mboxes_apart=mboxes_apart)
    for entry in directories:
        if holders and entry.name in ("cur", "new", "tmp"):
            continue
        if entry.name.startswith(".") and not _holds_folders(entry.path):
            continue  # .git, .notmuch, .imap
        if path.endswith(".mbox") or ".mbox/" in path:  # Apple Mail's shards are no folders
            if entry.name == "Attachments":
                continue
            inner = folder_name(entry.name) if entry.name.endswith(".mbox") else ()
        else:
            inner = folder_name(entry.name)
        yield from _walk(entry.path, name + inner, walked=walked, mboxes_apart=mboxes_apart)


def _holds_folders(path: str) -> bool:
    return path.endswith(".directory") or any(
        os.path.isdir(os.path.join(path, holder)) for holder in ("cur", "new")
    )


def _loose_files(
    path: str, name: Name, entries: list[os.DirEntry[str]], *, mboxes_apart: bool
) -> Iterator[Listing]:
    files = []
    mail = [entry for entry in entries if entry.is_file() and not _NOT_MAIL.fullmatch(entry.name)]
    single = _single_messages([entry.name for entry in mail])
    # Asking for the role of each of thousands of messages would take longer than listing them.
    names = "/".join(entry.name for entry in mail if entry.name not in single)
    may_have_roles = mentions_a_role(from_utf7(names))
    for entry in mail:
        file = _entry_file(entry, is_one_message=entry.name in single)
        may_be_folder = not file.is_one_message and (
            mboxes_apart or (may_have_roles and role_of(folder_name(entry.name), {}) != Role.HAM)
        )
        if may_be_folder and (not file.size or is_mbox(file.address)):
            inner = () if entry.name == "mbox" else folder_name(entry.name)
            yield Listing(file.address, name + inner, [file] if file.size else [])
        else:
            files.append(file)
    if files or not entries:
        yield Listing(path, name, files)


def _single_messages(names: list[str]) -> set[str]:
    """The names that rule out an mbox. Numbers do, as in MH, unless all are years or months."""
    single = set(filter(_ONE_MESSAGE.fullmatch, names))
    numbers = [name for name in single if ".eml" not in name.lower()]
    return single.difference(numbers) if all(map(_YEAR.fullmatch, numbers)) else single


def _maildir_files(holder: str) -> list[MailFile]:
    entries = _sorted_entries(holder)
    # Opening a named pipe would wait for ever, and a broken link is worth a report.
    return [
        _entry_file(entry, is_one_message=True)
        for entry in entries
        if entry.name[0] != "." and (entry.is_file() or not os.path.exists(entry))
    ]


def _sorted_entries(path: str) -> list[os.DirEntry[str]]:
    with os.scandir(path) as entries:
        return sorted(entries, key=lambda entry: entry.name.zfill(9))


def _entry_file(entry: os.DirEntry[str], *, is_one_message: bool) -> MailFile:
    try:
        return _mail_file(entry.path, entry.stat(), is_one_message=is_one_message)
    except OSError:  # reading it will say what is wrong
        return MailFile(entry.path, is_one_message)


def _mail_file(path: str, status: os.stat_result, *, is_one_message: bool) -> MailFile:
    return MailFile(path, is_one_message, status.st_size, status.st_mtime, status.st_ino)
