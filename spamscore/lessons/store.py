"""The interface of a place that keeps lessons."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from types import MappingProxyType
from typing import NamedTuple, Protocol

from spamscore.lessons.census import Census
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.rows import Row

FORMAT = 2


class Update(NamedTuple):
    """What one write adds or replaces. A forgotten lesson loses its words."""

    lessons: Collection[Lesson] = ()
    words: Mapping[str, bytes] = MappingProxyType({})
    notes: Mapping[str, str] = MappingProxyType({})
    removed: Collection[str] = ()  # identities of which nothing is to be left
    replaces_all: bool = False  # all that was stored before goes, and so does an older format


class Store(Protocol):
    """Any call raises NotStored if the store fails, or NewerFormat if it is not ours to touch."""

    def format(self) -> int: ...

    def rows(self) -> list[Row]:
        """Every lesson as it is stored, in whatever format."""

    def lessons(self, identities: Collection[str] | None = None) -> dict[str, Lesson]:
        """Those asked for that exist, or all of them, forgotten and waiting ones included."""

    def with_message_id_like(self, text: str) -> list[Lesson]:
        """Those whose Message-ID holds this text."""

    def census(self) -> Census: ...

    def delivered_since(self, start: float) -> list[Lesson]:
        """Those that a scan has met in an account, with a time of delivery from `start` on."""

    def words(self, identities: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Identity and words (UTF-8, one a line) of those that have words, in any order."""

    def notes(self) -> dict[str, str]:
        """What is kept beside the lessons, such as the method and the recent runs."""

    def locked(self) -> AbstractContextManager[object]:
        """Keeps other writers out.

        What is written inside is durable on leaving, and dropped on an exception. Reads need
        not see it until then.
        """

    def write(self, update: Update) -> None:
        """All of it at once, inside `locked`."""

    def fitting(self) -> AbstractContextManager[object]:
        """Keeps other hosts from fitting at the same time."""

    def published(self, revision: str) -> bytes | None:
        """The `model.json` that another host fitted for this revision."""

    def publish(self, revision: str, model: bytes) -> None:
        """Offer a `model.json` to the other hosts."""

    def shared_visits(self) -> bytes:
        """The record of visits that a host last offered."""

    def share_visits(self, visits: bytes) -> None:
        """Offer it to the other hosts. This needs no lock, and is no change to the lessons."""

    def close(self) -> None: ...
