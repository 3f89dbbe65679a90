"""A corpus's list: lines of `ham|spam PATH` in arrival order, with paths relative to the file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from spamscore.errors import SpamscoreError
from spamscore.evaluation.labelled import LabelledMail
from spamscore.home import StrPath
from spamscore.lessons.lesson import Basis, Label, Lesson, Step
from spamscore.mailboxes.addresses import storable
from spamscore.mailboxes.mail_files import MailFile
from spamscore.mailboxes.sources import map_messages
from spamscore.scan.reading import open_message
from spamscore.scan.scan import Progress
from spamscore.stats.presence import Presence

_LINE = re.compile(rb"(?i)\s*(ham|spam)[ \t]+([^\s\0][^\0]*?)\s*")


def is_corpus_list(path: StrPath) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return bool(_LINE.fullmatch(file.read(4096).lstrip().partition(b"\n")[0]))


def from_corpus_list(path: StrPath, progress: Progress | None) -> LabelledMail:
    entries = list(_entries(os.fspath(path)))
    lessons: list[Lesson] = []
    problems: list[str] = []

    def words() -> Iterator[list[str]]:
        opened = map_messages(open_message, (file for _, file in entries))
        for done, ((label, file), each) in enumerate(zip(entries, opened, strict=True), 1):
            if each.draft:
                lesson = each.draft.lesson.taught(Step(run=0, label=label, basis=Basis.FOLDER))
                lessons.append(lesson._replace(origin=storable(file.address)))
                yield each.draft.words.decode().split("\n")
            elif each.summary.fault:
                problems.append(f"skipped {file.address}: {each.summary.fault.reason}")
            if progress:
                progress(done, len(entries))

    presence = Presence.of(words())
    return LabelledMail(lessons, presence, problems=problems)


def _entries(corpus_list: str) -> Iterator[tuple[Label, MailFile]]:
    folder = os.path.dirname(os.path.abspath(corpus_list))
    with open(corpus_list, "rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            where = f"{corpus_list}, line {number}"
            if not (entry := _LINE.fullmatch(line)):
                raise SpamscoreError(f"{where}: write 'ham PATH' or 'spam PATH'")
            path = os.path.join(folder, os.fsdecode(entry[2]))
            if not os.path.isfile(path):
                raise SpamscoreError(f"{where}: no such file: {path}; paths start from the list")
            status = os.stat(path)
            file = MailFile(
                path, is_one_message=True, size=status.st_size, delivered=status.st_mtime
            )
            yield Label(entry[1].decode().lower()), file
