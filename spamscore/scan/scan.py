"""Finds every message in a run's places, opening only the files that it has to."""

from __future__ import annotations

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from spamscore.errors import SpamscoreError
from spamscore.home import Home
from spamscore.mailboxes.mail_files import MailFile, Stored, located
from spamscore.mailboxes.roles import (
    ALL_MAIL,
    DRAFTS,
    HAM,
    IGNORE,
    SENT,
    SPAM,
    TRASH,
    role_of_labels,
)
from spamscore.mailboxes.sources import map_messages, one_message
from spamscore.scan.cache import ScanCache
from spamscore.scan.places import Place
from spamscore.scan.reading import Reading, Seen, read_for_learning

# Called with the messages read so far and their number, or None when that is not yet known.
Progress = Callable[[int, int | None], None]

_UNREAD_ROLES = (TRASH, DRAFTS, IGNORE)
_REVIEW_SECONDS = 7 * 24 * 3600


class Sighting(NamedTuple):
    place: Place
    file: MailFile
    seen: Seen
    role: str  # the place's, unless the message's own marks say otherwise

    @property
    def where(self) -> str:
        return located(self.file.path, self.seen.number)

    @property
    def review_ends(self) -> float:
        # An mbox's time is that of its newest message.
        return (self.seen.arrived if self.seen.number else self.file.modified) + _REVIEW_SECONDS

    @property
    def is_unreviewed(self) -> bool:
        """It lies where our own verdict put it, and the user may not have looked yet."""
        seen, file = self.seen, self.file
        if not seen.verdict or "S" in file.flags + seen.flags:
            return False
        if time.time() > self.review_ends:
            return False
        if seen.verdict == SPAM:
            return self.role == SPAM
        # Mail in new/ was sorted there by a rule, not moved by a person.
        is_new = os.path.basename(os.path.dirname(file.path)) == "new"
        return self.role == HAM and (self.place.is_inbox or is_new)


class Fault(NamedTuple):
    where: str
    problem: str
    is_news: bool  # the last scan did not meet it, or it may pass


class Scan:
    def __init__(
        self,
        home: Home,
        places: Sequence[Place],
        overrides: Mapping[str, str],
        progress: Progress | None = None,
    ) -> None:
        self.places = places
        self.sightings: dict[str, list[Sighting]] = defaultdict(list)  # by identity
        self.readings: dict[str, Reading] = {}  # by identity, for those whose words were read
        self.left_shut: list[tuple[Place, int]] = []  # messages that were only counted
        self.faults = [
            Fault(place.folder.path, place.folder.problem, True)
            for place in places
            if place.folder.problem and place.role not in _UNREAD_ROLES
        ]
        self.reread_already: set[str] = set()
        self._overrides = overrides
        self._progress = progress
        self._caches = {
            account: ScanCache(home, account) for account in {p.account for p in places} if account
        }
        if unknown := [(place, file) for place in places for file in self._recall(place)]:
            self._open(unknown)

    def reread(self, identities: Collection[str]) -> None:
        """Get the words of messages that were only recognised."""
        wanted = set(identities)
        self.reread_already |= wanted
        files = [(each.place, each.file) for key in wanted for each in self.sightings[key]]
        self._read(files, lambda _, identity: identity in wanted)

    def message(self, identity: str) -> tuple[str, bytes] | None:
        """Where it is and its bytes, if they can still be had."""
        sighting, reading = self.sightings[identity][0], self.readings.get(identity)
        if reading and reading.raw:
            return sighting.where, reading.raw
        with suppress(SpamscoreError):
            if os.path.isfile(sighting.file.path):
                stored = one_message(sighting.where)
                if read_for_learning(stored).seen.identity == identity:
                    return sighting.where, stored.raw
        return None

    def next_due(self) -> float:
        """When time alone will first change what this scan means."""
        found = (each for sightings in self.sightings.values() for each in sightings)
        ends = (each.review_ends for each in found if each.seen.verdict and each.is_unreviewed)
        return min(ends, default=math.inf)

    def remember(self) -> None:
        for cache in self._caches.values():
            cache.save()

    def _recall(self, place: Place) -> list[MailFile]:
        """Note the files that need no opening, and return the others."""
        files, cache = place.folder.files, self._caches.get(place.account)
        # All Mail repeats Trash and Drafts, which then have to be known to be left out.
        if place.role in _UNREAD_ROLES and not any(p.role == ALL_MAIL for p in self.places):
            files = [file for file in files if not file.is_one_message]
            self.left_shut.append((place, len(place.folder.files) - len(files)))
        unknown = []
        for file in files:
            if cache and (found := cache.get(file, place.role == SENT)):
                self._note(place, file, found, is_news=False)
            else:
                unknown.append(file)
        return unknown

    def _open(self, files: Sequence[tuple[Place, MailFile]]) -> None:
        # Words are most of the cost, and few messages of an mbox that has changed are new.
        met = set().union(*(cache.identities() for cache in self._caches.values()))
        teaching = {file.path for place, file in files if place.role not in (*_UNREAD_ROLES, SENT)}
        found = self._read(files, lambda path, identity: path in teaching and identity not in met)
        for place, file in files:
            self._note(place, file, found[file.path], is_news=True)
            if place.account:
                self._caches[place.account].put(file, place.role == SENT, found[file.path])

    def _read(
        self, wanted: Sequence[tuple[Place, MailFile]], wants_words: Callable[[str, str], bool]
    ) -> dict[str, list[Seen]]:
        """What each path holds. `wants_words` is asked with a path and an identity."""
        files = list({file.path: file for _, file in wanted}.values())
        sent = {file.path for place, file in wanted if place.role == SENT}
        total = len(files) if all(file.is_one_message for file in files) else None

        def read(stored: Stored) -> Reading:
            path = stored.file.path
            return read_for_learning(stored, path in sent, partial(wants_words, path))

        found: dict[str, list[Seen]] = defaultdict(list)
        for done, reading in enumerate(map_messages(read, files), 1):
            found[reading.path].append(reading.seen)
            if reading.lesson:
                self.readings.setdefault(reading.seen.identity, reading)
            if self._progress:
                self._progress(done, total)
        return found

    def _note(self, place: Place, file: MailFile, found: list[Seen], is_news: bool) -> None:
        for seen in found:
            if not seen.problem:
                role = self._role(place, file, seen)
                self.sightings[seen.identity].append(Sighting(place, file, seen, role))
            elif place.role in _UNREAD_ROLES:
                self.left_shut.append((place, 1))
            else:
                self.faults.append(Fault(located(file.path, seen.number), seen.problem, is_news))

    def _role(self, place: Place, file: MailFile, seen: Seen) -> str:
        role = place.role
        if seen.labels and place.account and role in (HAM, ALL_MAIL):
            role = role_of_labels(seen.labels, self._overrides)
        # A message that was named by itself is meant, whatever its marks.
        is_one_of_many = place.account or seen.number or len(place.folder.files) > 1
        if role in _UNREAD_ROLES or not is_one_of_many:
            return role
        flags = file.flags + seen.flags
        return TRASH if "T" in flags else DRAFTS if "D" in flags else role
