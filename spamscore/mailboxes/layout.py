"""Finds the folders and files of a store: maildirs in any layout, mboxes, MH, plain folders."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple

from spamscore.mailboxes.mail_files import STANDARD_INPUT, MailFile, is_mbox, numbered

_ONE_MESSAGE = re.compile(r"(?i)(?:\d+|.*\.emlx?)(?:\.(?:gz|bz2|xz|zst))?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[01]\d)?(?:\.(?:gz|bz2|xz|zst))?")
# What servers and clients keep beside the mail. MH marks a deleted message with , or #.
_FURNITURE = re.compile(
    r"(?:dovecot[.-]|courier(?:imap|pop))(?!.*\.eml$).*|subscriptions|maildirfolder|maildirsize"
    r"|\..*|[,#]\d+|table_of_contents|filterlog\.html|(?:msgFilterRules|popstate)\.dat"
    r"|.*\.(?:msf|plist|lock|cmeta|ibex\..*|ev-summary.*)"
)
_FOLDER_SUFFIX = re.compile(r"(?i)(?:\.(?:mbox|mbx|sbd))?(?:\.(?:gz|bz2|xz|zst))?$")


class Folder(NamedTuple):
    path: str
    name: tuple[str, ...]  # below the path that was given
    files: list[MailFile]
    is_maildir: bool = False
    problem: str = ""


def find_folders(path: str, *, mboxes_apart: bool = False) -> list[Folder]:
    """Every folder at or below `path`. Raises OSError if `path` itself cannot be read."""
    if path == STANDARD_INPUT:
        return [Folder(path, (), [MailFile(path, False)])]
    if place := numbered(path):
        return [Folder(path, (), [_mail_file(path, os.stat(place[0]), True)])]
    status = os.stat(path)
    parent, name = os.path.split(os.path.abspath(path))
    if not stat.S_ISDIR(status.st_mode):
        in_maildir = os.path.basename(parent) in ("cur", "new")
        file = _mail_file(path, status, in_maildir or name in _single_messages([name]))
        return [Folder(os.path.dirname(parent) if in_maildir else path, (), [file], in_maildir)]
    if name in ("cur", "new"):
        return [Folder(parent, (), _maildir_files(path), True)]
    os.listdir(path)
    return list(_walk(path, (), mboxes_apart, set()))


def folder_name(file_name: str) -> tuple[str, ...]:
    """The folder names in a file's name: `.Lists.Entw&APw-rfe` is Lists, Entwürfe."""
    if file_name.endswith(".directory"):  # KMail's holder of subfolders
        file_name = file_name.removesuffix(".directory")
    if file_name.startswith("."):
        return tuple(_from_utf7(name) for name in file_name[1:].split("."))
    return (_from_utf7(_FOLDER_SUFFIX.sub("", file_name, count=1)),)


def _from_utf7(name: str) -> str:
    """IMAP's modified UTF-7 (RFC 3501) is UTF-7 with "&" for "+" and "," for "/"."""

    def decoded(run: re.Match[str]) -> str:
        text = f"+{run[1].replace(',', '/')}-".encode().decode("utf-7", "replace")
        return run[0] if "\ufffd" in text else text

    return re.sub(r"&([A-Za-z0-9+,]+)-", decoded, name).replace("&-", "&")


def _walk(
    path: str, name: tuple[str, ...], mboxes_apart: bool, walked: set[str]
) -> Iterator[Folder]:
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
        yield Folder(path, name, [], problem=f"unreadable: {error.strerror}")
        return
    if len(holders) == 1:  # perhaps a plain folder, with a subfolder that is called "new"
        files += [
            file for loose in _loose_files(path, name, entries, False) for file in loose.files
        ]
    if holders:
        yield Folder(path, name, files, True)
    else:
        yield from _loose_files(path, name, entries, mboxes_apart)
    for entry in directories:
        if holders and entry.name in ("cur", "new", "tmp"):
            continue
        if entry.name.startswith(".") and not _holds_folders(entry.path):
            continue  # .git, .notmuch, .imap
        if path.endswith(".mbox") or ".mbox/" in path:  # Apple Mail's shards are no folders
            inner = folder_name(entry.name) if entry.name.endswith(".mbox") else ()
        else:
            inner = folder_name(entry.name)
        yield from _walk(entry.path, name + inner, mboxes_apart, walked)


def _holds_folders(path: str) -> bool:
    return path.endswith(".directory") or any(
        os.path.isdir(os.path.join(path, holder)) for holder in ("cur", "new")
    )


def _loose_files(
    path: str, name: tuple[str, ...], entries: list[os.DirEntry[str]], mboxes_apart: bool
) -> Iterator[Folder]:
    files = []
    mail = [entry for entry in entries if entry.is_file() and not _FURNITURE.fullmatch(entry.name)]
    single = _single_messages([entry.name for entry in mail])
    for entry in mail:
        file = _entry_file(entry, entry.name in single)
        if mboxes_apart and not file.is_one_message and (not file.size or is_mbox(file.path)):
            inner = () if entry.name == "mbox" else folder_name(entry.name)
            yield Folder(file.path, name + inner, [file] if file.size else [])
        else:
            files.append(file)
    if files or not entries:
        yield Folder(path, name, files)


def _single_messages(names: list[str]) -> set[str]:
    """The names that rule out an mbox. Numbers do, as in MH, unless all are years or months."""
    single = set(filter(_ONE_MESSAGE.fullmatch, names))
    numbers = [name for name in single if ".eml" not in name.lower()]
    return single.difference(numbers) if all(map(_YEAR.fullmatch, numbers)) else single


def _maildir_files(holder: str) -> list[MailFile]:
    entries = _sorted_entries(holder)
    # Opening a named pipe would wait for ever, and a broken link is worth a report.
    return [
        _entry_file(entry, True)
        for entry in entries
        if entry.name[0] != "." and (entry.is_file() or not os.path.exists(entry))
    ]


def _sorted_entries(path: str) -> list[os.DirEntry[str]]:
    with os.scandir(path) as entries:
        return sorted(entries, key=lambda entry: entry.name.zfill(9))


def _entry_file(entry: os.DirEntry[str], is_one_message: bool) -> MailFile:
    try:
        return _mail_file(entry.path, entry.stat(), is_one_message)
    except OSError:  # reading it will say what is wrong
        return MailFile(entry.path, is_one_message)


def _mail_file(path: str, status: os.stat_result, is_one_message: bool) -> MailFile:
    return MailFile(path, is_one_message, status.st_size, status.st_mtime, status.st_ino)
