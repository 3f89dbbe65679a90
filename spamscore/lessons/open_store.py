"""Opens the store that a home's settings name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from spamscore.config.settings import Config
from spamscore.errors import NotStored
from spamscore.home import Home
from spamscore.lessons.sqlite import SqliteStore
from spamscore.lessons.store import Store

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
            yield store
    except OSError as error:
        if not create:
            raise
        raise NotStored(
            f"cannot write in {home.path}: {error.strerror}; fix that and retry"
        ) from None


def redis_store(config: Config) -> RedisStore:
    try:
        from spamscore.lessons.redis import RedisStore
    except ModuleNotFoundError:
        raise NotStored(
            "config.toml keeps the lessons in Redis, which needs the extra:"
            " install 'spamscore[redis]'"
        ) from None
    return RedisStore(config.store)
