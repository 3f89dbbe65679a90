"""Takes a home's lessons, notes and settings to one file and back, whatever store holds them."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.errors import NotStored, SpamscoreError
from spamscore.files.private import private
from spamscore.files.replacing import replace, replacing
from spamscore.home import Home, HomeLike, StrPath
from spamscore.learn.refit import RESTORED, present_header, refit, set_aside
from spamscore.lessons.backup_file import is_backup, read_backup, write_backup
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.open_store import open_store
from spamscore.lessons.store import Update

_STORE_SETTING = re.compile(
    r"""(?m)^[ \t]*["']?store["']?[ \t]*=[ \t]*(?s:("{3}|'{3}).*?\1)?.*\n?"""
)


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
    _, settings = _store_and_settings(home, config)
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
    contents = read_backup(path)
    header = present_header(home)
    config = Config(home.config)
    with open_store(home, config, create=True) as store:
        with store.locked():
            present = len(store.lessons())
            if present and not force:
                raise SpamscoreError(
                    f"{home.path} already has {present:,} lessons: --force replaces them"
                )
            problems = set_aside(home) if header and not present else []
            notes = contents.notes | {RESTORED: str(time.time())}
            store.write(Update(contents.lessons, contents.words, notes, replaces_all=True))
        problems += _restore_settings(home, config, contents.settings)
        refit(home, Config(home.config), store)
    return _summary(path, home, contents.lessons, problems)


def _is_replaceable(path: str) -> bool:
    return os.path.isfile(path) and (not os.path.getsize(path) or is_backup(path))


def _store_and_settings(home: Home, config: Config) -> tuple[str, str]:
    """config.toml in two parts. The `store` line may hold a password, and stays with its home."""
    if not os.path.exists(home.config):
        return "", ""
    with open(home.config, encoding="utf-8-sig", errors="replace", opener=private) as file:
        text = file.read()
    if config.store and (found := _STORE_SETTING.search(text)):
        return found[0].rstrip("\n") + "\n", text[: found.start()] + text[found.end() :]
    return "", text


def _restore_settings(home: Home, config: Config, settings: str) -> list[str]:
    store, present = _store_and_settings(home, config)
    if present == settings:
        return []
    kept = home.file("config-before-restore.toml")
    if present.strip():
        replace(kept, (store + present).encode())
    replace(home.config, (store + settings).encode())
    return [f"the settings are the backup's; the old ones are in {kept}"] if present.strip() else []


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
