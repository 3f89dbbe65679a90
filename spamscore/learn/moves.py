"""Learns the moves that Dovecot reported, by the rules of any scan.

A scan knows a move only if it has seen the message before it, and sees it again afterwards. The
spool supplies both sights, so it does not matter how new the message was or how soon it went.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from spamscore.learn.spool import SpooledMove
from spamscore.learn.training import Stored, Training
from spamscore.lessons.lesson import Lesson, Place
from spamscore.lessons.store import Store, Update
from spamscore.mailboxes.flags import Flags
from spamscore.mailboxes.mailbox import CopyMark, Folder, RawMessage
from spamscore.scan.habits import FOLDER_FOR_VERDICT
from spamscore.scan.reading import message_opener
from spamscore.scan.scan import Scan, Sighting
from spamscore.scan.tracking import SIDES, in_fixed_order

# Scans have seen any older mail of this account, so an older upload is from another.
_JUST_DELIVERED_SECONDS = 3600


class _SpooledCopy(NamedTuple):
    """The entry of a message that is no longer where it was moved to."""

    address: str
    delivered: float
    flags: Flags = Flags()
    size: int = 0
    content_mark: str = ""
    copy_mark: CopyMark = CopyMark("")
    is_one_message: bool = True
    can_be_read_again: bool = False


def store_moves(moves: Sequence[SpooledMove], training: Training, store: Store) -> Stored:
    """Stores what they teach as one run, and fits nothing. `training` is of their account."""
    scan = training.scan(resumes_in=training.home)
    found_by_scan = dict(scan.sightings)
    first_moves: dict[str, SpooledMove] = {}  # by identity
    for move in moves:
        folder = _folder_named(move.destination, scan)
        if folder and folder.role in SIDES:
            moved = _as_moved(move, folder, scan)
            identity = moved.summary.identity
            there = [each for each in found_by_scan.get(identity, ()) if each.folder is folder]
            scan.sightings[identity] = there or [moved]  # so a copy counts as a move
            first_moves.setdefault(identity, move)
    _note_sources(first_moves, scan, store)
    return training.store(scan, store)


def _folder_named(name: str, scan: Scan) -> Folder | None:
    def levels(name: str) -> list[str]:
        return re.split("[./]", name)

    return next((each for each in scan.folders if levels(each.name) == levels(name)), None)


def _as_moved(move: SpooledMove, folder: Folder, scan: Scan) -> Sighting:
    entry = _SpooledCopy(address=move.path, delivered=move.time)
    open_message = message_opener(wants_draft=lambda _, identity: identity not in scan.drafts)
    opened = open_message(RawMessage(entry, move.raw()))
    if opened.draft:
        scan.keep(opened.draft)
    return Sighting(scan.mailboxes[0], folder, entry, opened.summary, entry.flags, folder.role)


def _note_sources(moves: dict[str, SpooledMove], scan: Scan, store: Store) -> None:
    """Stores each message as lying where it came from."""
    with store.locked():
        stored = store.lessons(moves)
        lessons, words = [], {}
        for identity, move in moves.items():
            moved = scan.sightings[identity][0]
            lesson = stored.get(identity) or scan.drafts[identity]
            if source := _source(move, moved, lesson, scan):
                lessons.append(_lying_in(source, lesson, moved))
                if identity not in stored:
                    words[identity] = scan.words[identity]
        store.write(Update(lessons, words, notes={"write": os.urandom(8).hex()}))


def _source(move: SpooledMove, moved: Sighting, lesson: Lesson, scan: Scan) -> Folder | None:
    """The last folder on a side that the message lay in, unless the lesson knows better."""
    if lesson.is_held and Place(moved.folder.address, moved.role) in lesson.places:
        return None  # a scan has seen this move already, as part of a slip
    own = (each for each in lesson.places if _is_in_account(each, moved.folder))
    sides_last_seen = {each.role for each in own} & SIDES
    if sides_last_seen and moved.role not in sides_last_seen:
        return None  # a scan saw it on another side, perhaps between a move and its undoing
    named = _folder_named(move.source, scan) if move.source != move.destination else None
    if named and named.role in SIDES:
        return named
    # It was uploaded, or comes from Trash. Before that it lay where its stamp had it filed.
    is_from_here = named or move.time - moved.summary.arrived < _JUST_DELIVERED_SECONDS
    verdict = moved.summary.verdict
    if any(place.role in SIDES for place in lesson.places) or not (verdict and is_from_here):
        return None
    filed = [each for each in scan.folders if each.role == FOLDER_FOR_VERDICT.get(verdict)]
    return next(iter(filed or [each for each in scan.folders if each.is_inbox]), None)


def _is_in_account(place: Place, folder: Folder) -> bool:
    return place.folder.startswith(f"{folder.account}/")


def _lying_in(folder: Folder, lesson: Lesson, moved: Sighting) -> Lesson:
    elsewhere = [each for each in lesson.places if not _is_in_account(each, folder)]
    lesson = lesson._replace(
        places=in_fixed_order([*elsewhere, Place(folder.address, folder.role)])
    )
    if lesson.delivered or lesson.is_forgotten:
        return lesson
    return lesson._replace(delivered=moved.delivered, delivered_to=folder.role)
