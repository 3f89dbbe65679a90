"""Takes lessons back."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.home import Home, HomeLike, StrPath
from spamscore.learn.refit import check_model_format, refit
from spamscore.learn.report import Report
from spamscore.lessons.correspondents import without_runs
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.lookup import with_message_id
from spamscore.lessons.open_store import open_store
from spamscore.lessons.runs import next_run, with_run
from spamscore.mail.identity import identity_of
from spamscore.mail.read import read_message
from spamscore.mailboxes.mail_files import STANDARD_INPUT, Stored, numbered, without_flags
from spamscore.mailboxes.sources import folders_at, map_messages
from spamscore.scan.reading import storable


def forget(
    paths: Iterable[StrPath] = (),
    *,
    runs: Iterable[int] = (),
    message_ids: Iterable[str] = (),
    home: HomeLike = None,
) -> Report:
    """Forget the messages at or once at `paths` and those with these Message-IDs; undo `runs`."""
    home, runs = Home(home), sorted(set(runs))
    config = Config(home.config)
    check_model_format(home)
    report = Report(home.model)
    present = {os.fspath(path): _identities_at(os.fspath(path)) for path in paths}
    with open_store(home, config, create=True) as store:
        with store.locked():
            lessons = {k: v for k, v in store.lessons().items() if not v.is_forgotten}
            changed: dict[str, Lesson] = {}
            for run in runs:
                taught = [lesson for lesson in (lessons | changed).values() if run in lesson.runs]
                if not taught:
                    raise SpamscoreError(f"run {run} has no lessons: 'spamscore status' lists runs")
                changed |= {lesson.identity: lesson.without_run(run) for lesson in taught}
            found = [lesson for item in present.items() for lesson in _lessons_at(*item, lessons)]
            for message_id in message_ids:
                found += with_message_id(lessons.values(), message_id)
            changed |= {lesson.identity: lesson.forgotten() for lesson in found}
            report.forgotten = len(changed)
            report.skip("not learned", len(set().union(*present.values()) - set(lessons)))
            if changed:
                notes = store.notes()
                report.run = next_run(notes)
                record = with_run(notes, "forget", forgotten=len(changed))
                store.write(changed.values(), {}, record | without_runs(notes, runs))
        report.header = refit(home, config, store)
    return report


def _identities_at(path: str) -> set[str]:
    def identity(stored: Stored) -> str:
        return "" if stored.problem else identity_of(read_message(stored.raw))

    if not (path == STANDARD_INPUT or os.path.exists(path) or numbered(path)):
        return set()
    files = [file for folder in folders_at(path) for file in folder.files]
    return set(map_messages(identity, files)) - {""}


def _lessons_at(path: str, identities: set[str], lessons: Mapping[str, Lesson]) -> list[Lesson]:
    """Those that are at `path` now, and those last seen there whose files are gone."""
    found = [lessons[identity] for identity in identities if identity in lessons]
    if path == STANDARD_INPUT or (identities and not os.path.isdir(path)):
        return found
    names = {storable(name(path)) for name in (os.path.abspath, os.path.realpath)}
    below = tuple(name + separator for name in names for separator in "/#")
    files = set(map(without_flags, names))
    for lesson in lessons.values():
        if lesson.origin.startswith(below) or without_flags(lesson.origin) in files:
            found.append(lesson)
    if not (found or identities):
        raise SpamscoreError(f"no message or lesson at {path}: try --message-id or --run")
    return found
