"""Tells a person's many corrections from one slip, such as renaming Junk."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from spamscore.lessons.lesson import Label, Lesson, Place
from spamscore.mailboxes.mailbox import Folder
from spamscore.mailboxes.roles import Role
from spamscore.scan.accounts import Accounts
from spamscore.scan.likeness import Likeness
from spamscore.scan.tracking import Track

_MANY = 10  # more than a filter that works gets wrong between two runs
_TOO_MANY_TO_PICK = 50  # nobody has looked at each of these
_FEWEST_OF_A_RENAMED_FOLDER = 3
_NEARLY_ALL = 0.8
_LIKE_SPAM = 0.5  # a heap is taken for what most of it reads like


class Slip(NamedTuple):
    """Messages that changed sides together, with no clear sign that this was meant."""

    folder: Folder
    tracks: Sequence[Track]

    def describe(self) -> str:
        label = self.folder.role.value
        return (
            f"{len(self.tracks):,} messages turned up in {self.folder.name} at once, and are not"
            f" learned as {label}; if they are {label}, run: spamscore train --{label}"
            f" {self.folder.address}"
        )


def find_slips(
    tracks: Iterable[Track],
    stored: Collection[Lesson],
    accounts: Accounts,
    likeness: Callable[[], Likeness],
) -> Iterator[Slip]:
    by_folder: dict[str, list[Track]] = defaultdict(list)
    for track in tracks:
        if track.move and _would_flip(track):
            by_folder[track.move.to.folder.address].append(track)
    if not by_folder:
        return
    held_before = Counter(
        place.folder for lesson in stored for place in lesson.places if not place.is_gone
    )
    for side in (Role.HAM, Role.SPAM):
        # A tree of folders may be renamed at once, so all that go the same way count together.
        groups = [group for group in by_folder.values() if _side_of(group) == side]
        moving = {track.lesson.identity for group in groups for track in group}
        for group in groups:
            folder = accounts.folders[group[0].lying[0].folder.address]._replace(role=side)
            if _is_plainly_meant(group, folder, len(moving), held_before, accounts):
                continue
            share = likeness().like_spam([track.lesson for track in group], apart_from=moving)
            if share is None:  # the first spam ever has nothing to be compared with
                is_meant = side == Role.SPAM and not _is_nearly_all(group, held_before)
            else:
                is_meant = (share >= _LIKE_SPAM) == (side == Role.SPAM)
            if not is_meant:
                yield Slip(folder, group)


def _side_of(group: Sequence[Track]) -> Role:
    return group[0].lying[0].role


def _would_flip(track: Track) -> bool:
    assert track.move
    if track.move.to.role == Role.SPAM:
        # A folder that has only now been recognised as Junk is a clear sign in itself.
        return track.move.is_by_person and track.lesson.label == Label.HAM
    return track.move.to.role == Role.HAM and track.lesson.label != Label.HAM


def _is_plainly_meant(
    group: Sequence[Track],
    folder: Folder,
    moving: int,
    held_before: Counter[str],
    accounts: Accounts,
) -> bool:
    left = _left(group)
    if folder.is_configured and not (left and folder.role == Role.SPAM):
        return True
    if left and all(
        place.role == Role.UNSURE and accounts.role_now(place.folder) for place in left
    ):
        return True  # Unsure is there to be sorted in bulk
    is_nearly_all = _is_nearly_all(group, held_before)
    if folder.role == Role.SPAM:
        return moving < _MANY or (moving < _TOO_MANY_TO_PICK and not is_nearly_all)
    if moving >= _MANY:
        return False
    if accounts.is_watched(folder) or not is_nearly_all:
        return True
    has_lost_a_folder = any(place.folder not in accounts.folders for place in left)
    return not has_lost_a_folder and moving < _FEWEST_OF_A_RENAMED_FOLDER


def _left(group: Sequence[Track]) -> set[Place]:
    return {place for track in group if track.move for place in track.move.left}


def _is_nearly_all(group: Sequence[Track], held_before: Counter[str]) -> bool:
    folders = {place.folder for place in _left(group)}
    return len(group) >= _NEARLY_ALL * sum(held_before[folder] for folder in folders)
