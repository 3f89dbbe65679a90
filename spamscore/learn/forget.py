"""Takes lessons back."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.home import Home, HomeLike, Paths, StrPath, each_path
from spamscore.learn.refit import present_header, refit
from spamscore.learn.report import Report
from spamscore.lessons.correspondents import without_runs
from spamscore.lessons.lesson import Basis, Lesson, Step
from spamscore.lessons.lookup import with_message_id
from spamscore.lessons.open_store import open_store
from spamscore.lessons.runs import SWEEP, next_run, recent_runs, with_run
from spamscore.lessons.store import Update
from spamscore.mail.identity import identity_of
from spamscore.mail.read import read_message
from spamscore.mailboxes.addresses import STANDARD_INPUT, covers
from spamscore.mailboxes.mailbox import RawMessage
from spamscore.mailboxes.opening import Opener
from spamscore.scan.answers import REVIEW
from spamscore.scan.rules import LABEL_OF_ROLE


class _Named(NamedTuple):
    """A path, and what is there now."""

    address: str
    identities: set[str]
    is_one_entry: bool


def forget(
    paths: Paths = (),
    *,
    runs: Iterable[int] = (),
    message_ids: str | Iterable[str] = (),
    home: HomeLike = None,
) -> Report:
    """Forget the messages at or once at `paths` and those with these Message-IDs; undo `runs`."""
    home, runs = Home(home), sorted(set(runs))
    config = Config(home.config)
    present_header(home)  # refuses a later version's home
    with Opener(home, config) as opener:
        paths = each_path(paths)
        opener.expect(paths)
        present = [_look_at(path, opener) for path in paths]
    run = None
    with open_store(home, config, create=True) as store:
        with store.locked():
            lessons = {key: each for key, each in store.lessons().items() if not each.is_forgotten}
            _refuse_sweeps(runs, store.notes())
            changed = _without_runs(lessons, runs, store.notes())
            this_run = next_run(store.notes())
            left_by_review = sum(this_run in each.runs for each in changed.values())
            found = [each for named in present for each in _lessons_at(named, lessons)]
            for message_id in [message_ids] if isinstance(message_ids, str) else message_ids:
                found += with_message_id(lessons.values(), message_id)
            changed |= {lesson.identity: lesson.forgotten() for lesson in found}
            if changed:
                notes = store.notes()
                run = this_run
                record = with_run(notes, "forget", forgotten=len(changed))
                store.write(Update(changed.values(), notes=record | without_runs(notes, runs)))
        fitted = refit(home, config, store)
    not_learned = len({each for named in present for each in named.identities} - lessons.keys())
    return Report(
        model=home.model,
        header=fitted.header,
        run=run,
        forgotten=len(changed),
        skipped={"not learned": not_learned} if not_learned else {},
        problems=[*fitted.problems, *_about_mail_left(left_by_review)],
    )


def _refuse_sweeps(runs: Collection[int], notes: Mapping[str, str]) -> None:
    """Its mail would stay in Junk, and count as ham again."""
    for run in recent_runs(notes):
        if run["id"] in runs and run["command"] == SWEEP:
            raise SpamscoreError(
                f"run {run['id']} moved mail: 'spamscore sweep --undo' puts it back"
            )


def _without_runs(
    lessons: Mapping[str, Lesson], runs: Iterable[int], notes: Mapping[str, str]
) -> dict[str, Lesson]:
    """The lessons that undoing these runs changes."""
    reviews = {run["id"] for run in recent_runs(notes) if run["command"] == REVIEW}
    changed: dict[str, Lesson] = {}
    for run in runs:
        taught = [lesson for lesson in {**lessons, **changed}.values() if run in lesson.runs]
        if run in reviews:  # without the answers that were undone on the spot
            taught = [lesson for lesson in taught if _was_labelled_in(run, lesson)]
        if not taught:
            raise SpamscoreError(f"run {run} has no lessons: 'spamscore status' lists runs")
        for lesson in taught:
            is_answer = run in reviews and lesson.runs[-1] == run
            changed[lesson.identity] = (
                _unanswered(lesson, now=next_run(notes)) if is_answer else lesson.without_run(run)
            )
    return changed


def _was_labelled_in(run: int, lesson: Lesson) -> bool:
    return any(step.label for step in lesson.steps if step.run == run)


def _unanswered(lesson: Lesson, *, now: int) -> Lesson:
    """It stays where the answer filed it, so no label returns that belongs to its old folder."""
    steps = tuple(step for step in lesson.steps if step.run != lesson.runs[-1])
    earlier = lesson._replace(steps=steps, was_undone=True)
    roles = {place.role for place in lesson.places if place.role}
    if lesson.swept and lesson.swept.is_under_way:
        roles = {lesson.swept.role}
    if earlier.label and earlier.label in map(LABEL_OF_ROLE.get, roles):
        return earlier
    return earlier._replace(steps=(*steps, Step(now, None, Basis.TAKEN_BACK)))


def _about_mail_left(count: int) -> list[str]:
    if not count:
        return []
    return [
        f"no mail was moved back: {count:,} of these now teach nothing,"
        " until you answer again or move them into or out of Junk"
    ]


def _look_at(path: StrPath, opener: Opener) -> _Named:
    def identity(found: RawMessage) -> str:
        return "" if found.fault else identity_of(read_message(found.raw))

    remote = opener.remote_address(path)
    address = str(remote) if remote else os.fspath(path)
    if not (mailbox := opener.what_is_left_at(path)):
        return _Named(address, set(), is_one_entry=False)
    entries = [entry for folder in mailbox.folders for entry in folder.entries]
    return _Named(
        mailbox.address if remote else address,
        set(mailbox.read(identity, entries)) - {""},
        is_one_entry=any(folder.is_one_entry for folder in mailbox.folders),
    )


def _lessons_at(named: _Named, lessons: Mapping[str, Lesson]) -> list[Lesson]:
    """Those that are there now, and those last seen there whose files are gone."""
    path, identities = named.address, named.identities
    found = [lessons[identity] for identity in identities if identity in lessons]
    if path == STANDARD_INPUT or (identities and named.is_one_entry):
        return found
    is_covered = covers(path)
    found += [lesson for lesson in lessons.values() if is_covered(lesson.origin)]
    if not (found or identities):
        raise SpamscoreError(f"no message or lesson at {path}: try --message-id or --run")
    return found
