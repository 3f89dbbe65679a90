"""What --spam, --ham and --unlabelled teach."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from spamscore.lessons.lesson import Basis, Label, Lesson, Place
from spamscore.mailboxes.addresses import STANDARD_INPUT, covers, is_still_at
from spamscore.mailboxes.roles import Role
from spamscore.scan.rules import LABEL_OF_ROLE, Teaching
from spamscore.scan.scan import Sighting
from spamscore.scan.tracking import in_fixed_order

GIVEN = frozenset({Role.SPAM, Role.HAM, Role.UNLABELLED})


def strongest(given: Sequence[Sighting]) -> list[Sighting]:
    """The copies whose option counts: a message named by itself, else those with a label."""
    labelled = [each for each in given if each.role in LABEL_OF_ROLE]
    return [each for each in labelled if each.is_named] or labelled or list(given)


def teaching_by_name(
    lesson: Lesson, sighting: Sighting, given_roles: Mapping[str, Role]
) -> Teaching | None:
    """`given_roles` are those of all the folders that the run's options name."""
    label = LABEL_OF_ROLE.get(sighting.role)
    if not label:
        is_news = not (lesson.label or lesson.is_unlabelled)
        return Teaching(None, Basis.UNLABELLED) if is_news else None
    if sighting.is_named:
        return None if lesson.is_told and lesson.label == label else Teaching(label, Basis.NAMED)
    if label == Label.HAM and sighting.flags.is_marked and not lesson.label:
        return Teaching(label, Basis.MARKED)
    if lesson.label == label:
        return None
    lay_in = {given_roles.get(place.folder) for place in lesson.places} - {None}
    if lesson.is_held or (lesson.label and lay_in and sighting.role not in lay_in):
        return Teaching(label, Basis.MOVED)
    if _outranks_a_folder(lesson, sighting) or (is_only_delivered(sighting) and not lesson.label):
        return None
    return Teaching(label, Basis.FOLDER)


def _outranks_a_folder(lesson: Lesson, sighting: Sighting) -> bool:
    folder = sighting.folder.address
    if lesson.basis == Basis.FOLDER:
        # It lies in two folders that separate commands name, and must not flip with each.
        was_here_before = any(place.folder == folder for place in lesson.places)
        return was_here_before and not covers(folder)(lesson.origin) and is_still_at(lesson.origin)
    if lesson.basis != Basis.MOVED:
        return lesson.is_told
    others = (place for place in lesson.places if place.folder != folder and not place.is_gone)
    return any(place.role and LABEL_OF_ROLE.get(place.role) == lesson.label for place in others)


def is_only_delivered(sighting: Sighting) -> bool:
    """An inbox given to --ham does not vouch for the mail that we did not call ham."""
    is_doubtful = sighting.summary.verdict in ("spam", "unsure")
    return is_doubtful and sighting.role == Role.HAM and sighting.folder.is_inbox


def with_given_places(
    lesson: Lesson, given: Sequence[Sighting], given_roles: Mapping[str, Role]
) -> Lesson:
    """Only a move from now on may overrule the user, so no place that it has left may stay."""
    first = given[0]
    folders = {each.folder.address for each in given} - {""}
    if first.is_named and (folders or not is_still_at(lesson.origin)):
        places = {place for place in lesson.places if place.folder in folders}
    else:
        left = given_roles.keys() - folders
        places = {place for place in lesson.places if place.folder not in left}
    if first.role != Role.UNLABELLED:
        unrecorded = folders - {place.folder for place in places}
        places |= {Place(folder, role=None) for folder in unrecorded}
    keeps_origin = first.where == STANDARD_INPUT and lesson.origin
    return lesson._replace(
        places=in_fixed_order(places),
        origin=lesson.origin if keeps_origin else first.where,
        delivered=lesson.delivered or first.delivered,
        verdict=lesson.verdict or first.summary.verdict,
    )
