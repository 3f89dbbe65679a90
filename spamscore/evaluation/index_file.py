"""A corpus index: lines of `ham|spam PATH` in arrival order, with paths relative to the file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from spamscore.errors import SpamscoreError
from spamscore.evaluation.labelled import LabelledMail
from spamscore.home import StrPath
from spamscore.lessons.lesson import Lesson
from spamscore.mailboxes.mail_files import MailFile
from spamscore.mailboxes.sources import map_messages
from spamscore.scan.reading import read_for_learning, storable
from spamscore.scan.scan import Progress
from spamscore.stats.presence import Presence

_LINE = re.compile(rb"(?i)\s*(ham|spam)[ \t]+([^\s\0][^\0]*?)\s*")


def is_index(path: StrPath) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return bool(_LINE.fullmatch(file.read(4096).lstrip().partition(b"\n")[0]))


def from_index(path: StrPath, progress: Progress | None) -> LabelledMail:
    entries = list(_entries(os.fspath(path)))
    lessons: list[Lesson] = []
    problems: list[str] = []

    def words() -> Iterator[list[str]]:
        readings = map_messages(read_for_learning, (file for _, file in entries))
        for done, ((label, file), reading) in enumerate(zip(entries, readings, strict=True), 1):
            if reading.lesson:
                lessons.append(reading.lesson._replace(label=label, origin=storable(file.path)))
                yield reading.words.decode().split("\n")
            else:
                problems.append(f"skipped {file.path}: {reading.seen.problem}")
            if progress:
                progress(done, len(entries))

    presence = Presence.of(words())
    return LabelledMail(lessons, presence, problems=problems)


def _entries(index: str) -> Iterator[tuple[str, MailFile]]:
    folder = os.path.dirname(os.path.abspath(index))
    with open(index, "rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            if not (entry := _LINE.fullmatch(line)):
                raise SpamscoreError(f"{index}, line {number}: write 'ham PATH' or 'spam PATH'")
            path = os.path.join(folder, os.fsdecode(entry[2]))
            if not os.path.isfile(path):
                raise SpamscoreError(
                    f"{index}, line {number}: no such file: {path}; paths start from the index"
                )
            status = os.stat(path)
            yield entry[1].decode().lower(), MailFile(path, True, status.st_size, status.st_mtime)
