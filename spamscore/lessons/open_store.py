"""Opens the store that a home's settings name, in today's format."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from spamscore.config.settings import Config
from spamscore.errors import NotStored, SpamscoreError
from spamscore.files.spill import Spill
from spamscore.home import Home
from spamscore.lessons.rows import DAMAGE
from spamscore.lessons.sqlite import SqliteStore
from spamscore.lessons.store import FORMAT, Store, Update

if TYPE_CHECKING:
    from spamscore.lessons.redis import RedisStore


@contextmanager
def open_store(home: Home, config: Config, *, create: bool = False) -> Iterator[Store]:
    """With `create`, the caller will write, and a failing disk is reported as NotStored."""
    try:
        if create:
            config.check_for_learning()
            home.create()
        store = redis_store(config) if config.store else SqliteStore(home.lessons, create=create)
        with closing(store):
            if store.format() == FORMAT:
                yield store
            elif create:
                _migrate(store, Spill(home.file("cache")), into=store)
                yield store
            else:  # a question changes nothing, so it is answered from a copy
                with closing(SqliteStore(None)) as copy:
                    _migrate(store, Spill(), into=copy)
                    yield copy
    except OSError as error:
        if not create:
            raise
        raise NotStored(
            f"cannot write in {home.path}: {error.strerror}; fix that and retry"
        ) from None


def _migrate(store: Store, words: Spill, *, into: Store) -> None:
    """`words` is where they wait meanwhile."""
    from spamscore.lessons.migration import migrated

    with into.locked():
        if into is store and store.format() == FORMAT:  # another learner was quicker
            return
        rows = store.rows()
        try:
            for identity, text in store.words([row[0] for row in rows]):
                words.add(identity, text)
            lessons = migrated(rows, words)
        except DAMAGE:
            raise SpamscoreError(
                "the lessons of format 1 are damaged: move them away, then restore a backup"
            ) from None
        into.write(Update(lessons, words, store.notes(), replaces_all=True))
    words.clear()


def redis_store(config: Config) -> RedisStore:
    try:
        from spamscore.lessons.redis import RedisStore
    except ModuleNotFoundError:
        raise NotStored(
            "config.toml keeps the lessons in Redis, which needs the extra:"
            " install 'spamscore[redis]'"
        ) from None
    return RedisStore(config.store)
