"""Lessons in one SQLite file."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from urllib.parse import quote

from spamscore.errors import NewerFormat, NotStored, SpamscoreError
from spamscore.files.private import check_link, private
from spamscore.lessons.census import KIND, Census, census_of
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.rows import COLUMNS, DAMAGE, Row, lesson_of, row_of
from spamscore.lessons.store import FORMAT, Update

_PATIENCE_SECONDS = 600  # longer than the largest run keeps the lock
_BATCH = 1000
_TABLES = {
    "lessons": f"{', '.join(COLUMNS)}, PRIMARY KEY (identity)",
    "words": "identity PRIMARY KEY, words",
    "notes": "name PRIMARY KEY, value",
}
_CHOSEN = "WHERE identity IN (SELECT value FROM json_each(?))"
_HAS_A_ROLE = """instr(places, '"role": "')"""


class SqliteStore:
    def __init__(self, path: str | None, *, create: bool = True) -> None:
        """Without `create`, a missing file is an empty store and stays missing.

        Without a path, the store is in memory.
        """
        self.path = path
        # A run asks for all the lessons several times, and reading them is slow.
        self._all: dict[str, Lesson] | None = None
        self._version_of_all = 0
        with self._reported():
            self._db = _connect(path, create=create)
            # EXTRA also syncs the folder, without which a power cut can undo a commit.
            self._db.execute("PRAGMA synchronous = EXTRA")
            self._db.execute("PRAGMA secure_delete = ON")
            if self.format() == 0:
                self._start_empty()

    def format(self) -> int:
        with self._reported():
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise NewerFormat(f"{self.path} has the newer format {found}: upgrade spamscore")
        return int(found)

    def _start_empty(self) -> None:
        self._db.execute("PRAGMA page_size = 16384")
        with self.locked():
            if self.format() == 0:
                if self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    raise SpamscoreError(f"{self.path} is another program's database")
                self._make_tables()

    def _make_tables(self) -> None:
        for table, columns in _TABLES.items():
            self._db.execute(f"DROP TABLE IF EXISTS {table}")
            self._db.execute(f"CREATE TABLE {table} ({columns})")
        self._db.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            raise NotStored(f"cannot use {self.path}: {error}; check the disk and retry") from None
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from None

    def _damaged(self, error: Exception) -> SpamscoreError:
        return SpamscoreError(
            f"{self.path} is damaged ({error}): move it away, then restore a backup or train"
        )

    def rows(self) -> list[Row]:
        with self._reported():
            return self._db.execute("SELECT * FROM lessons").fetchall()

    def lessons(self, identities: Collection[str] | None = None) -> dict[str, Lesson]:
        with self._reported():
            if identities is not None:
                return self._selected(f"* FROM lessons {_CHOSEN}", json.dumps(list(identities)))
            # It changes whenever another connection commits.
            (version,) = self._db.execute("PRAGMA data_version").fetchone()
            if self._all is None or version != self._version_of_all:
                self._all, self._version_of_all = self._selected("* FROM lessons"), version
            return dict(self._all)

    def with_message_id_like(self, text: str) -> list[Lesson]:
        with self._reported():
            return list(self._selected("* FROM lessons WHERE instr(message_id, ?)", text).values())

    def census(self) -> Census:
        with self._reported():
            try:
                return census_of(self._db.execute(f"SELECT {', '.join(KIND)} FROM lessons"))
            except DAMAGE as error:
                raise self._damaged(error) from None

    def delivered_since(self, start: float) -> list[Lesson]:
        with self._reported():
            query = f"* FROM lessons WHERE delivered >= ? AND {_HAS_A_ROLE}"
            return list(self._selected(query, start).values())

    def _selected(self, query: str, *values: str | float) -> dict[str, Lesson]:
        rows = self._db.execute(f"SELECT {query}", values)
        try:
            return {lesson.identity: lesson for lesson in map(lesson_of, rows)}
        except DAMAGE as error:
            raise self._damaged(error) from None

    def words(self, identities: Collection[str]) -> Iterator[tuple[str, bytes]]:
        # In batches, so that a slow reader does not keep writers waiting.
        wanted = list(identities)
        for start in range(0, len(wanted), _BATCH):
            chosen = [json.dumps(wanted[start : start + _BATCH])]
            with self._reported():
                rows = self._db.execute(f"SELECT * FROM words {_CHOSEN}", chosen).fetchall()
            yield from rows

    def notes(self) -> dict[str, str]:
        with self._reported():
            return dict(self._db.execute("SELECT name, value FROM notes"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with self._reported(), self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except BaseException:
            self._all = None  # it may hold what has been rolled back
            raise

    def write(self, update: Update) -> None:
        if update.replaces_all:
            self._make_tables()
            self._all = {}
        marks = ", ".join("?" * len(COLUMNS))
        removed = [(identity,) for identity in update.removed]
        forgotten = [(lesson.identity,) for lesson in update.lessons if lesson.is_forgotten]
        self._db.executemany(f"REPLACE INTO lessons VALUES ({marks})", map(row_of, update.lessons))
        self._db.executemany("REPLACE INTO words VALUES (?, ?)", update.words.items())
        self._db.executemany("DELETE FROM words WHERE identity = ?", forgotten + removed)
        self._db.executemany("DELETE FROM lessons WHERE identity = ?", removed)
        self._db.executemany("REPLACE INTO notes VALUES (?, ?)", update.notes.items())
        if self._all is not None:
            self._all.update((lesson.identity, lesson) for lesson in update.lessons)
            for identity in update.removed:
                self._all.pop(identity, None)

    # One host has nobody to share a model with.
    def fitting(self) -> AbstractContextManager[object]:
        return nullcontext()

    def published(self, revision: str) -> bytes | None:
        return None

    def publish(self, revision: str, model: bytes) -> None:
        return None

    def shared_visits(self) -> bytes:
        return b""

    def share_visits(self, visits: bytes) -> None:
        return None

    def close(self) -> None:
        self._db.close()


def _connect(path: str | None, *, create: bool) -> sqlite3.Connection:
    if path is None or not (create or os.path.exists(path)):
        return sqlite3.connect(":memory:", isolation_level=None)
    if not os.path.exists(path):
        os.close(private(path, os.O_CREAT | os.O_WRONLY))
    address = f"file:{quote(os.fsencode(path))}?mode=rw"
    database = sqlite3.connect(address, _PATIENCE_SECONDS, isolation_level=None, uri=True)
    # SQLite follows links by itself, so it is asked where it has ended up.
    (opened,) = database.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()
    check_link(path, leads_to=os.fsdecode(opened))
    return database
