"""From the paths that a user names to a result for each message in them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from spamscore.errors import SpamscoreError
from spamscore.home import StrPath
from spamscore.mailboxes.layout import Folder, find_folders
from spamscore.mailboxes.mail_files import STANDARD_INPUT, MailFile, Stored, read_file
from spamscore.parallel import ordered_map

Result = TypeVar("Result")

_LARGE_FILE = 2_000_000
_COST_OF_A_MESSAGE = 6_000  # as many bytes as take the same time to read


def folders_at(path: StrPath, *, mboxes_apart: bool = False) -> list[Folder]:
    try:
        return find_folders(os.fspath(path), mboxes_apart=mboxes_apart)
    except FileNotFoundError:
        raise SpamscoreError(
            f"no such path: {os.fspath(path)}; give a message, an mbox, a maildir or a folder"
        ) from None
    except OSError as error:
        raise SpamscoreError(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def no_mail_in(path: StrPath) -> SpamscoreError:
    return SpamscoreError(f"no messages in {os.fspath(path)}: it is empty; give one that has mail")


def files_at(paths: Iterable[StrPath]) -> list[MailFile]:
    """Every file at or below the paths. Raises if one of them is missing or has no files."""
    files: list[MailFile] = []
    for path in paths:
        found = [file for folder in folders_at(path) for file in folder.files]
        if not found:
            raise no_mail_in(path)
        files += found
    return files


def map_messages(work: Callable[[Stored], Result], files: Iterable[MailFile]) -> Iterator[Result]:
    """`work` on each message and on each unreadable file, in order, on all cores."""

    def do(job: MailFile | Stored) -> list[Result]:
        return [work(job)] if isinstance(job, Stored) else list(map(work, read_file(job)))

    return chain.from_iterable(ordered_map(do, _jobs(files), _weight))


def one_message(path: StrPath) -> Stored:
    """The only message at `path`, which may be `MBOX#NUMBER`."""
    path = os.fspath(path)
    # Standard input is one message whatever its body holds, as in filter mode.
    files = [MailFile(path, True)] if path == STANDARD_INPUT else files_at([path])
    found = list(islice(chain.from_iterable(map(read_file, files)), 2))
    name = "standard input" if path == STANDARD_INPUT else path
    if len(found) > 1:
        raise SpamscoreError(f"{name} holds several messages: name one, as `classify` lists them")
    if found[0].problem:
        raise SpamscoreError(f"cannot use {name} ({found[0].problem}): give one mail message")
    return found[0]


def _jobs(files: Iterable[MailFile]) -> Iterator[MailFile | Stored]:
    """Workers open small files themselves; a large mbox or a pipe is dealt out by message."""
    for file in files:
        if file.is_one_message or 0 < file.size < _LARGE_FILE:
            yield file
        else:
            yield from read_file(file)


def _weight(job: MailFile | Stored) -> int:
    return _COST_OF_A_MESSAGE + (len(job.raw) if isinstance(job, Stored) else job.size)
