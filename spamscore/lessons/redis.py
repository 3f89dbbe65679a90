"""Lessons in Redis or Valkey, shared by several hosts. docs/redis.md lists the keys."""

from __future__ import annotations

import json
import secrets
import threading
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from operator import itemgetter
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from spamscore.errors import NewerFormat, NotStored, SpamscoreError
from spamscore.lessons.census import KIND, Census, census_of
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.rows import COLUMNS, DAMAGE, Row, lesson_of, row_of
from spamscore.lessons.store import FORMAT, Update

_FORMAT = "spamscore:format"
_LESSONS = "spamscore:lessons"
_WORDS = "spamscore:words"
_NOTES = "spamscore:notes"
_VERSION = "spamscore:version"
_MODEL = "spamscore:model"
_VISITS = "spamscore:visits"

_CONNECT_SECONDS = 5
_REPLY_SECONDS = 60
_PATIENCE_SECONDS = 600
_LEASE_SECONDS = 6  # how long a dead host's lock outlives it
_BATCH = 1000


class RedisStore:
    def __init__(self, address: str) -> None:
        self._password = ""
        self._pending: list[tuple[Any, ...]] = []
        try:
            self._redis = _client(address)
        except (ValueError, TypeError, redis.RedisError):  # these may quote the password
            raise SpamscoreError(
                "the store in config.toml is not a valid address: write"
                " redis://:PASSWORD@HOST:PORT/DB, with the password percent-encoded"
            ) from None
        self._password = self._redis.get_connection_kwargs().get("password") or ""

    def format(self) -> int:
        with self._reported():
            found = int(self._redis.get(_FORMAT) or FORMAT)
        if found > FORMAT:
            raise NewerFormat(f"the lessons in Redis have the newer format {found}: upgrade")
        return found

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except redis.RedisError as error:
            # A server that rejects a command may quote it, password and all.
            reason = str(error).replace(self._password, "***") if self._password else str(error)
            raise NotStored(
                f"cannot store or read lessons in Redis ({reason[:200].rstrip('. ')}):"
                " fix that and retry"
            ) from None

    def _fields(self, key: str, identities: Collection[str]) -> Iterator[tuple[str, bytes]]:
        wanted = list(identities)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            with self._reported():
                values = self._redis.hmget(key, batch)
            yield from (pair for pair in zip(batch, values, strict=True) if pair[1] is not None)

    def rows(self) -> list[Row]:
        with self._reported():
            return _parsed(self._redis.hvals(_LESSONS))

    def lessons(self, identities: Collection[str] | None = None) -> dict[str, Lesson]:
        if identities is None:
            rows = self.rows()
        else:
            rows = _parsed([text for _, text in self._fields(_LESSONS, identities)])
        try:
            return {lesson.identity: lesson for lesson in map(lesson_of, rows)}
        except DAMAGE:
            raise _damaged() from None

    def with_message_id_like(self, text: str) -> list[Lesson]:
        return [lesson for lesson in self.lessons().values() if text in lesson.message_id]

    def census(self) -> Census:
        try:
            return census_of(map(itemgetter(*map(COLUMNS.index, KIND)), self.rows()))
        except DAMAGE:
            raise _damaged() from None

    def delivered_since(self, start: float) -> list[Lesson]:
        delivered = COLUMNS.index("delivered")
        try:
            recent = (lesson_of(row) for row in self.rows() if row[delivered] >= start)
            return [each for each in recent if any(place.role for place in each.places)]
        except DAMAGE:
            raise _damaged() from None

    def words(self, identities: Collection[str]) -> Iterator[tuple[str, bytes]]:
        return self._fields(_WORDS, identities)

    def notes(self) -> dict[str, str]:
        with self._reported():
            return {name.decode(): v.decode() for name, v in self._redis.hgetall(_NOTES).items()}

    def version(self) -> bytes:
        """Differs after every write, and is empty before the first."""
        with self._reported():
            return self._redis.get(_VERSION) or b""

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._lease("spamscore:writing"):
            version = self.version()
            try:
                yield
                if self._pending:
                    self._commit(version)
            finally:
                self._pending = []

    def write(self, update: Update) -> None:
        if update.replaces_all:
            self._pending = [("UNLINK", _LESSONS, _WORDS, _NOTES, _MODEL)]
        lessons = update.lessons
        wordless = [*update.removed, *(each.identity for each in lessons if each.is_forgotten)]
        self._pending += [
            *(("HSET", _LESSONS, each.identity, json.dumps(row_of(each))) for each in lessons),
            *(("HSET", _WORDS, identity, words) for identity, words in update.words.items()),
            *(("HDEL", _WORDS, identity) for identity in wordless),
            *(("HDEL", _LESSONS, identity) for identity in update.removed),
            *(("HSET", _NOTES, name, value) for name, value in update.notes.items()),
        ]

    def _commit(self, version: bytes) -> None:
        """A lease can lapse unseen, so it is the watch on the version that keeps rivals apart."""
        with self._redis.pipeline() as transaction:
            transaction.watch(_VERSION)
            if (transaction.get(_VERSION) or b"") != version:
                raise redis.WatchError("another host wrote while this one was stalled")
            transaction.multi()
            for command in self._pending:
                transaction.execute_command(*command)
            transaction.mset({_FORMAT: FORMAT, _VERSION: secrets.token_hex()})
            transaction.execute()

    def fitting(self) -> AbstractContextManager[object]:
        return self._lease("spamscore:fitting")

    @contextmanager
    def _lease(self, name: str) -> Iterator[None]:
        """A lock that lasts as long as its holder keeps renewing it."""
        lock = self._redis.lock(name, _LEASE_SECONDS, sleep=0.05, thread_local=False)
        is_done = threading.Event()

        def renew() -> None:
            while not is_done.wait(_LEASE_SECONDS / 4):
                with suppress(redis.RedisError):
                    lock.reacquire()

        with self._reported():
            if not lock.acquire(blocking_timeout=_PATIENCE_SECONDS):
                raise redis.TimeoutError(f"another host still holds {name}")
            renewal = threading.Thread(target=renew, daemon=True)
            renewal.start()
            try:
                yield
            finally:
                is_done.set()
                renewal.join()
                with suppress(redis.RedisError):  # it lapses by itself
                    lock.release()

    def published(self, revision: str) -> bytes | None:
        with self._reported():
            model: bytes | None = self._redis.hget(_MODEL, revision)
        return model

    def publish(self, revision: str, model: bytes) -> None:
        with self._reported(), self._redis.pipeline() as transaction:
            transaction.delete(_MODEL).hset(_MODEL, revision, model).execute()

    def shared_visits(self) -> bytes:
        with self._reported():
            return self._redis.get(_VISITS) or b""

    def share_visits(self, visits: bytes) -> None:
        with self._reported():
            self._redis.set(_VISITS, visits)

    def close(self) -> None:
        self._redis.close()


def _parsed(texts: list[bytes]) -> list[Row]:
    try:
        rows: list[Row] = json.loads(b"[%b]" % b",".join(texts))
        return rows
    except ValueError:
        raise _damaged() from None


def _damaged() -> SpamscoreError:
    return SpamscoreError(
        f"{_LESSONS} in Redis is damaged: restore a backup into an empty database"
    )


def _client(address: str) -> Any:
    """Untyped, since the library's hints mix its blocking and its async replies."""
    parts = urlsplit(address)
    # A bare / ? or # in a password ends the host early, and the rest would be sent astray.
    if parts.fragment or "@" in (parts.path if parts.scheme != "unix" else "") + parts.query:
        raise ValueError
    if parts.scheme != "unix" and not (parts.hostname and (parts.path[1:] or "0").isdecimal()):
        raise ValueError
    client = redis.Redis.from_url(
        address,
        protocol=2,
        socket_connect_timeout=_CONNECT_SECONDS,
        socket_timeout=_REPLY_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
    pool = client.connection_pool
    pool.connection_class(**pool.connection_kwargs)  # rejects an unknown option
    return client
