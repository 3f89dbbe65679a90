"""Takes a home's lessons, notes and settings to one file and back, whatever store holds them."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from spamscore.config.portable import Parts, parted
from spamscore.config.settings import Config
from spamscore.errors import NotStored, SpamscoreError
from spamscore.files.private import private
from spamscore.files.replacing import replace, replacing
from spamscore.files.spill import Spill
from spamscore.home import Home, HomeLike, StrPath
from spamscore.learn.refit import RESTORED, present_header, refit, set_aside
from spamscore.lessons.backup_file import is_backup, read_backup, write_backup
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.open_store import open_store
from spamscore.lessons.store import Update
from spamscore.lessons.sweeps import note_of_moves, swept_since


class Backup(NamedTuple):
    """What a backup holds."""

    path: str
    home: str
    spam: int
    ham: int
    unlabelled: int
    forgotten: int
    problems: list[str]


def backup(path: StrPath, *, home: HomeLike = None) -> Backup:
    """Write the home as it is at one instant. Only an earlier backup is ever overwritten."""
    home, path = Home(home), os.fspath(path)
    config = Config(home.config)
    config.check_for_learning()  # or this might not be the store that is meant
    if path == "-" or (os.path.exists(path) and not _is_replaceable(path)):
        raise SpamscoreError(f"{path} is not a backup, so it is left alone: name a new file")
    settings = settings_in(home).portable
    with open_store(home, config) as store, store.locked():
        lessons = store.lessons()
        if not lessons:
            raise SpamscoreError(f"no lessons in {home.path}: train first, or give --home DIR")
        try:
            with replacing(os.path.realpath(path), keep_as_ours=True) as file:
                write_backup(file, lessons, store.words(lessons), store.notes(), settings)
        except OSError as error:
            raise NotStored(f"cannot write {path}: {error.strerror}; fix that and retry") from None
    return _summary(path, home, lessons.values(), [])


def restore(path: StrPath, *, home: HomeLike = None, force: bool = False) -> Backup:
    """Fill the home's own store from a backup. With `force`, the lessons there are replaced."""
    home, path = Home(home), os.fspath(path)
    words = Spill(home.file("cache"))
    contents = read_backup(path, words)
    header = present_header(home)
    config = Config(home.config)
    with open_store(home, config, create=True) as store:
        with store.locked():
            present = store.lessons()
            if present and not force:
                raise SpamscoreError(
                    f"{home.path} already has {len(present):,} lessons: --force replaces them"
                )
            problems = set_aside(home) if header and not present else []
            notes = contents.notes | {RESTORED: str(time.time())}
            swept = swept_since(contents.lessons, present.values())
            lessons = {each.identity: each for each in contents.lessons} | swept
            for identity, text in store.words(swept):
                words.add(identity, text)
            notes |= note_of_moves(notes, swept.values()) if swept else {}
            store.write(Update(lessons.values(), words, notes, replaces_all=True))
        words.clear()  # they are stored, and the fit needs the memory
        problems += _restore_settings(home, contents.settings)
        refit(home, Config(home.config), store)
    return _summary(path, home, contents.lessons, problems)


def _is_replaceable(path: str) -> bool:
    return os.path.isfile(path) and (not os.path.getsize(path) or is_backup(path))


def settings_in(home: Home) -> Parts:
    if not os.path.exists(home.config):
        return parted("")
    with open(home.config, encoding="utf-8-sig", errors="replace", opener=private) as file:
        return parted(file.read())


def _restore_settings(home: Home, settings: str) -> list[str]:
    present = settings_in(home)
    restored = present._replace(portable=parted(settings).portable)
    if restored == present:
        return []
    # Whatever the backup's text does to ours, it must name no command, server or store.
    trial = home.file("config-to-restore.toml")
    replace(trial, restored.text().encode(), durable=False)
    now, then = Config(home.config), Config(trial)
    os.unlink(trial)
    if then.store not in ("", now.store) or not then.accounts.items() <= now.accounts.items():
        return ["the backup's settings are left out, since they name an account or a store"]
    kept = home.file("config-before-restore.toml")
    has_old = bool(present.portable.strip())
    if has_old:
        replace(kept, present.text().encode())
    replace(home.config, restored.text().encode())
    return [f"the settings are the backup's; the old ones are in {kept}"] if has_old else []


def _summary(path: str, home: Home, lessons: Collection[Lesson], problems: list[str]) -> Backup:
    counts = Counter(lesson.state for lesson in lessons)
    return Backup(
        path=path,
        home=home.path,
        spam=counts["spam"],
        ham=counts["ham"],
        unlabelled=counts["unlabelled"],
        forgotten=counts["forgotten"],
        problems=problems,
    )
