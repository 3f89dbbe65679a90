"""From the paths that a user names to a result for each message in them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from spamscore.errors import SpamscoreError
from spamscore.home import Paths, StrPath, each_path
from spamscore.mailboxes.layout import Listing, list_folders
from spamscore.mailboxes.mail_files import MailFile, read_file
from spamscore.mailboxes.mailbox import RawMessage, Result, weight_of
from spamscore.parallel import map_batches, map_here

_LARGE_FILE = 2_000_000  # from here an mbox is worth sharing among the workers


def listings_at(path: StrPath, *, mboxes_apart: bool = False) -> list[Listing]:
    try:
        return list_folders(os.fspath(path), mboxes_apart=mboxes_apart)
    except FileNotFoundError:
        raise SpamscoreError(
            f"no such path: {os.fspath(path)}; give a message, an mbox, a maildir or a folder"
        ) from None
    except OSError as error:
        raise SpamscoreError(f"cannot read {os.fspath(path)}: {error.strerror}") from None


def no_mail_in(path: StrPath) -> SpamscoreError:
    return SpamscoreError(f"no messages in {os.fspath(path)}: it is empty; give one that has mail")


def files_at(paths: Paths) -> list[MailFile]:
    """Every file at or below the paths. Raises if one of them is missing or has no files."""
    files: list[MailFile] = []
    for path in each_path(paths):
        found = [file for listing in listings_at(path) for file in listing.files]
        if not found:
            raise no_mail_in(path)
        files += found
    return files


def map_messages(
    work: Callable[[RawMessage], Result], files: Iterable[MailFile]
) -> Iterator[Result]:
    """`work` on each message and on each unreadable file, in order, on all cores."""

    def do(jobs: list[MailFile | RawMessage]) -> Iterator[Result]:
        opened = ([job] if isinstance(job, RawMessage) else read_file(job) for job in jobs)
        return map_here(work, chain.from_iterable(opened), _weight)

    return map_batches(do, _jobs(files), _weight)


def _jobs(files: Iterable[MailFile]) -> Iterator[MailFile | RawMessage]:
    """Workers open small files themselves; a large mbox or a pipe is dealt out by message."""
    for file in files:
        if file.is_one_message or 0 < file.size < _LARGE_FILE:
            yield file
        else:
            yield from read_file(file)


def _weight(job: MailFile | RawMessage) -> int:
    return weight_of(len(job.raw) if isinstance(job, RawMessage) else job.size)
