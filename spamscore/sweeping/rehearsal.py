"""A copy of a home in which a dry run can learn, so that it lists what a real one would move."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from spamscore.config.settings import Config
from spamscore.files.private import private
from spamscore.files.replacing import replace, replacing
from spamscore.home import Home
from spamscore.learn.backup import settings_in
from spamscore.lessons.open_store import open_store
from spamscore.lessons.store import Update
from spamscore.mailboxes.mailbox import Mailbox


@contextmanager
def copy_of(home: Home, config: Config, mailboxes: Sequence[Mailbox]) -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="spamscore-") as folder:
        copy = Home(folder)
        copy.create()
        replace(copy.config, settings_in(home).portable.encode(), durable=False)
        _copy(home.model, copy.model)
        for mailbox in mailboxes:
            _copy(home.cache_of("scan", mailbox.address), copy.cache_of("scan", mailbox.address))
        with open_store(home, config) as store:
            lessons = store.lessons()
            everything = Update(lessons.values(), dict(store.words(lessons)), store.notes())
        with open_store(copy, Config(copy.config), create=True) as store, store.locked():
            store.write(everything)
        del lessons, everything
        yield copy


def _copy(source: str, target: str) -> None:
    with (
        suppress(FileNotFoundError),
        open(source, "rb", opener=private) as original,
        replacing(target, durable=False) as copy,
    ):
        shutil.copyfileobj(original, copy)
