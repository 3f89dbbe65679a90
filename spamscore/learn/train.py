"""A training run: scan, store the lessons, refit."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.fit.methods import METHODS
from spamscore.home import Home, HomeLike, StrPath
from spamscore.learn.crowd import Learner
from spamscore.learn.idle import IdleScan
from spamscore.learn.refit import Snapshot, check_model_format, refit, set_aside_foreign_model
from spamscore.learn.report import Correction, Report
from spamscore.lessons.open_store import open_store
from spamscore.lessons.runs import next_run, with_run
from spamscore.lessons.store import Store
from spamscore.mailboxes.roles import HAM, SPAM
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.scan.changes import Changes
from spamscore.scan.places import (
    UNLABELLED,
    Place,
    account_places,
    labelled_places,
    unmatched_overrides,
)
from spamscore.scan.scan import Progress, Scan

_FEW_MESSAGES = 2_000


def train(
    accounts: Iterable[StrPath] = (),
    *,
    spam: Iterable[StrPath] = (),
    ham: Iterable[StrPath] = (),
    unlabelled: Iterable[StrPath] = (),
    home: HomeLike = None,
    method: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    learner: Learner | None = None,
) -> Report:
    """Learn from accounts, whose folders have roles, and from paths with a label.

    With no paths it only brings the model up to date. Given a `learner`, it leaves the refit
    to any learner that is still at work.
    """
    home = Home(home)
    config = Config(home.config)
    config.check_for_learning()
    check_model_format(home)
    if method not in (None, *METHODS):
        raise SpamscoreError(f"no method {method!r}: choose from {', '.join(METHODS)}")
    places = [place for path in accounts for place in account_places(path, config.folders)]
    for label, paths in ((SPAM, spam), (HAM, ham), (UNLABELLED, unlabelled)):
        places += [p for path in paths for p in labelled_places(path, label, config.folders)]
    report = Report(home.model, dry_run)
    is_rescan = places and all(place.account for place in places) and not (method or dry_run)
    idle = IdleScan(home, config, places) if is_rescan else None
    is_current = idle is not None and _is_idle(home, config, idle, learner, report)
    if not is_current:
        is_current = _learn(home, config, places, method, progress, learner, idle, report)
    report.problems += config.problems
    lacks_junk = _check_for_junk(report, places)
    if is_current:
        _check_classes(report, places, lacks_junk)
    return report


def _is_idle(
    home: Home, config: Config, idle: IdleScan, learner: Learner | None, report: Report
) -> bool:
    with open_store(home, config) as store:
        notes = store.notes()
        if not idle.recall(idle.state(notes), report):
            return False
        if learner and learner.leave() and store.notes() != notes:  # one has just left it to us
            report.header = refit(home, config, store)
    return True


def _learn(
    home: Home,
    config: Config,
    places: Sequence[Place],
    method: str | None,
    progress: Progress | None,
    learner: Learner | None,
    idle: IdleScan | None,
    report: Report,
) -> bool:
    """Scan, store and refit. Returns whether it went as far as the refit."""
    scan = Scan(home, places, config.folders, progress)
    if scan.faults and not scan.sightings and not any(place.account for place in places):
        where, problem, _ = scan.faults[0]
        raise SpamscoreError(f"no mail to learn: {where} is {problem}; give mail messages")
    due = scan.next_due()
    with open_store(home, config, create=not report.dry_run) as store:
        taught, unchanged = _store_lessons(home, store, scan, method, report)
        state = idle.state(store.notes()) if idle else ""
        if taught or report.dry_run:  # it may be another account's, so idle runs do not repeat it
            for name in unmatched_overrides(places, config.folders):
                problem = f"no folder here is named {name!r}; --dry-run lists them"
                report.problems.append(config.about_folder(name, problem))
        if report.dry_run:
            return False
        with suppress(OSError):  # the cache is only a saving
            scan.remember()
        if learner and not learner.leave():
            return False
        only = scan.message(taught[0]) if len(taught) == 1 and not report.unlabelled else None
        del scan  # its words are stored, and the fit needs the memory
        with _scored_before_and_after(home, report, *only) if only else nullcontext():
            report.header = refit(home, config, store, unchanged)
    if idle:
        idle.remember(state, due, report)
    return True


def _store_lessons(
    home: Home, store: Store, scan: Scan, method: str | None, report: Report
) -> tuple[list[str], Snapshot | None]:
    """The identities taught; and the whole store, if it was read and nothing has changed."""
    is_few = len(scan.sightings) < _FEW_MESSAGES
    while True:
        with nullcontext() if report.dry_run else store.locked():
            stored, notes = store.lessons(scan.sightings if is_few else None), store.notes()
            changes = Changes(scan, scan.places, stored)
            lacking = set(changes.lacking_words()) - scan.reread_already
            if not lacking:
                has_written = _write(home, store, changes, notes, method, report)
                return changes.taught, None if is_few or has_written else (stored, notes)
        scan.reread(lacking)  # outside the lock, since it may take long


def _write(
    home: Home,
    store: Store,
    changes: Changes,
    notes: Mapping[str, str],
    method: str | None,
    report: Report,
) -> bool:
    """Whether there was anything to write."""
    run = next_run(notes)
    lessons, words = changes.to_write(run)
    changes.count_in(report)
    if report.dry_run:
        return False
    new_notes = {"method": method} if method and method != notes.get("method") else {}
    if changes.taught:
        report.run = run
        new_notes |= with_run(notes, "train", **report.changed())
        if run == 1:
            report.problems += set_aside_foreign_model(home)
    new_notes |= changes.correspondents(notes, report.run or 0)
    if not (lessons or new_notes):
        return False
    # Every write shows in the notes, so that they tell whether a snapshot still holds.
    store.write(lessons, words, new_notes | {"write": os.urandom(8).hex()})
    return True


@contextmanager
def _scored_before_and_after(home: Home, report: Report, where: str, raw: bytes) -> Iterator[None]:
    from spamscore.score.classifier import Classifier

    before = Classifier(home).judge(raw)[0]
    yield
    if before and (after := Classifier(home).judge(raw)[0]):
        label = SPAM if report.learned[SPAM] or report.relabelled[SPAM] else HAM
        report.correction = Correction(where, label, before.bits, after.bits, after.verdict)


def _check_for_junk(report: Report, places: Sequence[Place]) -> bool:
    """Whether an account was scanned and no folder gave spam."""
    if not any(p.account for p in places) or any(f.role == SPAM for f in report.folders):
        return False
    names = ", ".join(dict.fromkeys(folder.name for folder in report.folders))
    report.problems.append(
        f"no folder is Junk (found: {names}): name yours under [folders] in config.toml,"
        " or give --spam PATH"
    )
    return True


def _check_classes(report: Report, places: Sequence[Place], lacks_junk: bool) -> None:
    header = report.header
    if header is None:
        if not any(folder.messages for folder in report.folders) and not report.skipped:
            cause = f"no messages in {places[0].account}" if places else "nothing to learn from"
            raise SpamscoreError(f"{cause}: give a maildir with mail, or --spam PATH --ham PATH")
        report.problems.append("nothing learned yet: no message teaches a label")
        return
    lessons = {SPAM: header["spam"], HAM: header["ham"]}
    short = [label for label in (SPAM, HAM) if lessons[label] < FEWEST_LESSONS]
    if short and not lacks_junk:
        options = " and ".join(f"--{label} PATH" for label in short)
        report.problems.append(
            f"only {lessons[SPAM]} spam and {lessons[HAM]} ham lessons, and verdicts need"
            f" {FEWEST_LESSONS} of each: add more with {options}"
        )
