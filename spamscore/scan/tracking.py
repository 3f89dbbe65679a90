"""What has happened to one message in the scanned accounts since it was last seen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from spamscore.lessons.lesson import Lesson, Place
from spamscore.mailboxes.addresses import is_still_at
from spamscore.mailboxes.roles import Role
from spamscore.scan.accounts import Accounts
from spamscore.scan.scan import Sighting
from spamscore.scan.sweeps import copy_put_back, is_echo_of_ours, was_brought_to_inbox

# The roles between which a move says something.
SIDES = frozenset({Role.SPAM, Role.UNSURE, Role.HAM})


@dataclass(frozen=True, slots=True)
class Move:
    """A change of sides."""

    to: Sighting
    left: tuple[Place, ...]
    is_by_person: bool  # otherwise it stayed, and its folder has another role now


@dataclass(slots=True)
class Track:
    lesson: Lesson  # brought up to date with all that was seen, but with no new step
    before: Lesson
    lying: Sequence[Sighting]  # its copies on a side
    trashed: Sighting | None  # a copy in Trash or flagged as deleted, if it has no other
    move: Move | None = None
    is_newly_in_an_account: bool = False

    @property
    def copies(self) -> Sequence[Sighting]:
        return [self.trashed] if self.trashed else self.lying

    @property
    def last_side(self) -> Role | None:
        """The one side that it lies on or has gone from. None if there were several."""
        roles = {place.role for place in self.lesson.places if place.role}
        return roles.pop() if len(roles) == 1 else None

    @property
    def is_first_sight(self) -> bool:
        return not (self.before.places or self.before.steps or self.before.is_forgotten)

    @property
    def has_just_gone(self) -> bool:
        return is_gone(self.lesson) and not is_gone(self.before)


def is_gone(lesson: Lesson) -> bool:
    return bool(lesson.places) and all(place.is_gone for place in lesson.places)


def is_unchanged(lesson: Lesson, sightings: Sequence[Sighting], accounts: Accounts) -> bool:
    """A quick test for the great mass of mail, which lies as it did. It may miss some."""
    if not sightings:
        return is_gone(lesson)
    sighting, flags = sightings[0], sightings[0].flags
    return (
        len(sightings) == 1
        and lesson.places == ((sighting.folder.address, sighting.role, False),)
        and (lesson.is_read, lesson.is_marked) == (flags.is_read, flags.is_marked)
        and lesson.delivered <= sighting.delivered
        and lesson.origin == sighting.where
        and not lesson.is_deleted_in_junk
        and lesson.is_missing_from_all_mail == accounts.has_all_mail
        and sighting.folder.address not in accounts.set_aside
    )


def track(lesson: Lesson, sightings: Sequence[Sighting], accounts: Accounts) -> Track:
    """`sightings` are all its copies in the scanned accounts."""
    lying = _lying(lesson, sightings, accounts)
    trashed = None if lying else next(filter(_is_discarded, sightings), None)
    found = Track(lesson=lesson, before=lesson, lying=lying, trashed=trashed)
    deleted_in_junk = [each for each in sightings if _is_deleted_in_junk(each)]
    by_account: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in lying:
        by_account[sighting.folder.account].append(sighting)
    places = _places_apart_from(by_account, lesson, accounts)
    for account, copies in by_account.items():
        was = [place for place in lesson.places if accounts.account_of(place.folder) == account]
        found.is_newly_in_an_account |= not was
        if was_brought_to_inbox(lesson, was, copies):
            found.lesson = lesson._replace(is_judged=True)
        if not was:
            was = _left_in_another_account(lesson, copies[0].role, places, accounts)
            places -= set(was)
        if back := copy_put_back(lesson, was, copies):
            found.move = Move(to=back, left=tuple(was), is_by_person=True)
        move = _move(was, copies, accounts, is_held=lesson.is_held)
        if move and not is_echo_of_ours(lesson, move.to):
            found.move = found.move or move
        places |= {Place(each.folder.address, each.role) for each in copies}
        places |= set() if found.move else _still_in_question(was, copies)
    if not lying and deleted_in_junk and _has_just_passed_through_junk(lesson, places):
        junk = deleted_in_junk[0]._replace(role=Role.SPAM)
        found.move = Move(to=junk, left=lesson.places, is_by_person=True)
        places = {Place(junk.folder.address, Role.SPAM, is_gone=True)}
    if trashed and not places:
        places = {Place(trashed.folder.address, Role.TRASH, is_gone=True)}
    found.lesson = _updated(found.lesson, found.copies, places, accounts)
    if lesson.is_deleted_in_junk != bool(deleted_in_junk) and not lesson.is_forgotten:
        found.lesson = found.lesson._replace(is_deleted_in_junk=bool(deleted_in_junk))
    if found.move:
        found.lesson = found.lesson._replace(is_held=False)
    if lying and not lesson.is_forgotten:
        is_missing = accounts.has_all_mail and all(each.role != Role.ALL_MAIL for each in sightings)
        if is_missing != lesson.is_missing_from_all_mail:
            found.lesson = found.lesson._replace(is_missing_from_all_mail=is_missing)
    return found


def _lying(lesson: Lesson, sightings: Sequence[Sighting], accounts: Accounts) -> list[Sighting]:
    if all(each.role == Role.ALL_MAIL for each in sightings):
        # It was archived, unless this is only what is left of a copy that was deleted.
        was_not_kept = any(place.role not in (Role.HAM, None) for place in lesson.places)
        if was_not_kept and not lesson.is_missing_from_all_mail:
            return []
        return [each._replace(role=Role.HAM) for each in sightings]
    return [
        each
        for each in sightings
        if each.role in SIDES and each.folder.address not in accounts.set_aside
    ]


def _is_discarded(sighting: Sighting) -> bool:
    """What is flagged as deleted in Junk was emptied, not discarded."""
    return sighting.role == Role.TRASH and sighting.folder.role in (Role.TRASH, Role.HAM)


def _is_deleted_in_junk(sighting: Sighting) -> bool:
    return sighting.role == Role.TRASH and sighting.folder.role == Role.SPAM


def _has_just_passed_through_junk(lesson: Lesson, places: Collection[Place]) -> bool:
    """A deleted copy that was in Junk at the last scan too is what a rescue left behind."""
    lay_outside = {place.role for place in lesson.places if not place.is_gone}
    is_news = not (lesson.is_deleted_in_junk or lesson.is_forgotten)
    has_gone = all(place.is_gone for place in places)
    return is_news and has_gone and bool(lay_outside) and lay_outside <= {Role.HAM, Role.UNSURE}


def _places_apart_from(holding: Collection[str], lesson: Lesson, accounts: Accounts) -> set[Place]:
    """Its places outside the accounts in which it lies now."""
    places = set()
    for place in lesson.places:
        account = accounts.account_of(place.folder)
        if account in holding:
            continue
        if accounts.was_read_whole(place.folder):
            places.add(Place(place.folder, accounts.role_then(place), is_gone=True))
        elif account or not holding or accounts.exists(place.folder):
            places.add(place)
    return places


def _left_in_another_account(
    lesson: Lesson, side: Role, elsewhere: Collection[Place], accounts: Accounts
) -> list[Place]:
    """Where a message that is new to this account has come from, if that can be told."""
    if renamed := [place for place in lesson.places if not accounts.exists(place.folder)]:
        return renamed
    # That it has left another account's Junk may only mean an emptying.
    if side != Role.SPAM or not elsewhere:
        return []
    has_left_origin = not is_still_at(lesson.origin)
    return [place for place in elsewhere if place.is_gone or has_left_origin]


def _move(
    was: Sequence[Place], copies: Sequence[Sighting], accounts: Accounts, *, is_held: bool
) -> Move | None:
    side = copies[0].role
    if any(each.role != side for each in copies):
        return None
    folders_now = {each.folder.address for each in copies}
    left = tuple(place for place in was if place.folder not in folders_now)
    if is_held and left and copies[0].folder.is_inbox:  # picked out of a slip
        return Move(to=copies[0], left=left, is_by_person=True)
    sides_then = {accounts.role_then(place) for place in was} & SIDES
    # Of a copy in Junk and one outside, the loss of the first may only mean that Junk was emptied.
    if not sides_then - {side} or (side in sides_then and side != Role.SPAM):
        return None
    return Move(to=copies[0], left=left, is_by_person=bool(left))


def _still_in_question(was: Sequence[Place], copies: Sequence[Sighting]) -> set[Place]:
    """The Junk or Unsure that a kept message was also in, lest it be taken for plain ham."""
    if not all(each.role == Role.HAM for each in copies):
        return set()
    if not any(place.role == Role.HAM for place in was):
        return set()
    doubtful = (place for place in was if place.role in (Role.SPAM, Role.UNSURE))
    return {place._replace(is_gone=True) for place in doubtful}


def _updated(
    lesson: Lesson, copies: Sequence[Sighting], places: set[Place], accounts: Accounts
) -> Lesson:
    in_order = in_fixed_order(places)
    if lesson.is_forgotten or not copies:
        return lesson._replace(places=in_order)
    first = copies[0]
    delivered = min(each.delivered for each in copies)
    is_read = any(each.flags.is_read for each in copies)
    delivered_to = lesson.delivered_to
    if lesson.delivered:
        delivered = min(delivered, lesson.delivered)
    else:
        delivered_to = None if is_read else first.role
        # Mail that was there before we were may be a fresh copy, which only its headers date.
        was_there_before = first.role != Role.TRASH and not accounts.is_watched(first.folder)
        if was_there_before and not first.summary.verdict:
            delivered = min(delivered, first.summary.arrived)
    return lesson._replace(
        places=in_order,
        origin=first.where,
        delivered=delivered,
        delivered_to=delivered_to,
        verdict=lesson.verdict or first.summary.verdict,
        is_read=is_read,
        is_marked=any(each.flags.is_marked for each in copies),
    )


def in_fixed_order(places: Collection[Place]) -> tuple[Place, ...]:
    return _shared(tuple(sorted(places, key=str) if len(places) > 1 else places))


@lru_cache
def _shared(places: tuple[Place, ...]) -> tuple[Place, ...]:
    """Most lessons lie where many others do, and one copy of that saves memory."""
    return places
