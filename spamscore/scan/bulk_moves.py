"""Tells a person's many corrections from one slip, such as renaming Junk."""

from __future__ import annotations

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from spamscore.lessons.lesson import Label, Lesson, Place
from spamscore.mailboxes.mailbox import Folder
from spamscore.mailboxes.roles import Role
from spamscore.scan.accounts import Accounts
from spamscore.scan.likeness import Likeness
from spamscore.scan.rules import LABEL_OF_ROLE
from spamscore.scan.tracking import Move, Track

MANY = 10  # more than a filter that works gets wrong between two runs
_TOO_MANY_TO_PICK = 50  # nobody has looked at each of these
_FEWEST_OF_A_WHOLE_FOLDER = 3  # one or two may be all that there was to correct
_NEARLY_ALL = 0.8
_MOST_OF_JUNK_RESCUED = 1 / 3  # a filter that works junks far more spam than ham
_MOST = 0.5  # a heap is taken for what most of it reads like


@dataclass(frozen=True)
class _Heap:
    """Messages that have gone into one folder, and to its side, since the last run."""

    folder: Folder
    label: Label
    lessons: list[Lesson]
    left: set[Place]
    share_of_left: float  # of what the folders that they left were holding
    going_this_way: set[str]  # in all heaps, since a tree of folders may be renamed at once


def find_slips(
    tracks: Iterable[Track],
    stored: Collection[Lesson],
    accounts: Accounts,
    likeness: Callable[[], Likeness],
) -> list[Lesson]:
    """The lessons that changed sides together, with no clear sign that this was meant."""
    return [
        lesson
        for heap in _heaps(tracks, stored)
        if not _is_meant(heap, accounts, likeness)
        for lesson in heap.lessons
    ]


def describe_held(lessons: Iterable[Lesson]) -> list[str]:
    """A line for each folder in which messages are waiting for the user to confirm a move."""
    held = Counter(
        place
        for lesson in lessons
        if lesson.is_held
        for place in lesson.places
        if place.role in LABEL_OF_ROLE and not place.is_gone
    )
    return [
        f"{count:,} messages turned up in {place.folder} at once, and are not learned as"
        f" {place.role}; if they are {place.role}, run: spamscore train --{place.role}"
        f" {shlex.quote(place.folder)}"
        for place, count in sorted(held.items())
    ]


def _heaps(tracks: Iterable[Track], stored: Collection[Lesson]) -> Iterator[_Heap]:
    by_place: dict[Place, list[tuple[Lesson, Move]]] = defaultdict(list)
    going_to: dict[Role | None, set[str]] = defaultdict(set)
    for track in tracks:
        if (move := track.move) and _would_change_sides(track.lesson, move):
            by_place[Place(move.to.folder.address, move.to.role)].append((track.lesson, move))
            going_to[move.to.role].add(track.lesson.identity)
    if not by_place:
        return
    held = Counter(each.folder for lesson in stored for each in lesson.places if not each.is_gone)
    for moved in by_place.values():
        lessons, moves = zip(*moved, strict=True)
        left = {place for move in moves for place in move.left}
        were_there = sum(held[folder] for folder in {place.folder for place in left})
        yield _Heap(
            folder=moves[0].to.folder,
            label=LABEL_OF_ROLE[moves[0].to.role],
            lessons=list(lessons),
            left=left,
            share_of_left=len(lessons) / max(len(lessons), were_there),
            going_this_way=going_to[moves[0].to.role],
        )


def _would_change_sides(lesson: Lesson, move: Move) -> bool:
    label = LABEL_OF_ROLE.get(move.to.role)
    # A folder that has only now been recognised as Junk, or been given a role, is a clear sign.
    has_new_role = not move.is_by_person and (label == Label.SPAM or move.to.folder.is_configured)
    return label not in (None, lesson.label) and not has_new_role


def _is_meant(heap: _Heap, accounts: Accounts, likeness: Callable[[], Likeness]) -> bool:
    is_whole_folder = accounts.is_new(heap.folder) and heap.share_of_left >= _NEARLY_ALL
    has_lost_a_folder = any(not accounts.exists(place.folder) for place in heap.left)
    if is_whole_folder and has_lost_a_folder and heap.label == Label.HAM:
        return False  # a folder was renamed
    if _looks_picked_by_hand(heap, accounts, is_whole_folder=is_whole_folder):
        return True
    share = likeness().like_spam(heap.lessons, apart_from=heap.going_this_way)
    if share is not None:
        return (share >= _MOST) == (heap.label == Label.SPAM)
    # The first spam ever has nothing to be compared with.
    sources = (accounts.folders.get(place.folder) for place in heap.left)
    is_whole_inbox = heap.share_of_left >= _NEARLY_ALL and any(s and s.is_inbox for s in sources)
    is_first_spam = heap.label == Label.SPAM and likeness().lacks(Label.SPAM, heap.going_this_way)
    return is_first_spam and not is_whole_inbox


def _looks_picked_by_hand(heap: _Heap, accounts: Accounts, *, is_whole_folder: bool) -> bool:
    count = len(heap.going_this_way)
    if heap.left and all(
        place.role == Role.UNSURE and accounts.exists(place.folder) for place in heap.left
    ):
        return True  # Unsure is there to be sorted in bulk
    if is_whole_folder and count >= _FEWEST_OF_A_WHOLE_FOLDER:
        return False
    if count < MANY:
        return True
    if heap.label == Label.SPAM:
        return count < _TOO_MANY_TO_PICK and heap.share_of_left < _NEARLY_ALL
    is_few_of_junk = count < _TOO_MANY_TO_PICK and heap.share_of_left <= _MOST_OF_JUNK_RESCUED
    return heap.folder.is_inbox and is_few_of_junk
