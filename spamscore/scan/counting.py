"""Accounts for every message of a scan, once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from spamscore.mailboxes.mailbox import VANISHED
from spamscore.mailboxes.roles import Role
from spamscore.scan.plan import Change, Plan, Standing
from spamscore.scan.scan import Scan, Sighting

_TEACHING_NOTHING = {
    Role.TRASH: "deleted",
    Role.DRAFTS: "drafts",
    Role.SENT: "sent",
    Role.IGNORE: "in an ignored folder",
}
# A message with one of these is counted under it, and not under its standing.
_COUNTED_APART = (Change.LEARNED, Change.RELABELLED, Change.UNLABELLED)


class FolderCount(NamedTuple):
    name: str
    role: str
    messages: int


class Counts(NamedTuple):
    """The messages that a run found and did not learn."""

    known: int
    waiting: int
    skipped: dict[str, int]  # by reason
    folders: list[FolderCount]


def count(scan: Scan, plan: Plan, changes: Mapping[str, Change]) -> Counts:
    """With no `changes`, these are the counts that the next scan will find."""
    reasons: Counter[str] = Counter(each.fault.reason for each in scan.unread)
    by_folder: dict[str, Counter[Role]] = defaultdict(Counter)  # a Takeout file has several roles
    for identity, copies in scan.sightings.items():
        for each in copies:
            by_folder[each.folder.name][each.role] += 1
        first, *others = sorted(copies, key=_teaches_nothing) if len(copies) > 1 else copies
        if changes.get(identity) not in _COUNTED_APART:
            reasons[_TEACHING_NOTHING.get(first.role) or _standing(identity, first, plan)] += 1
        for each in others:
            reasons[_TEACHING_NOTHING.get(each.role, "duplicate")] += 1
    folders = []
    for folder in {folder.name: folder for folder in scan.folders}.values():
        roles = by_folder[folder.name]
        if closed := scan.only_counted[folder.name]:
            roles[folder.role] += closed
            reasons[_TEACHING_NOTHING[folder.role]] += closed
        for role, messages in (roles or {folder.role: 0}).items():
            is_set_aside = role == Role.HAM and folder.address in plan.spamlike_folders
            folders.append(FolderCount(folder.name, "spam?" if is_set_aside else role, messages))
    known, waiting = reasons.pop(Standing.KNOWN, 0), reasons.pop(Standing.WAITING, 0)
    return Counts(known, waiting, {str(why): number for why, number in reasons.items()}, folders)


def _teaches_nothing(sighting: Sighting) -> bool:
    return sighting.role in _TEACHING_NOTHING


def _standing(identity: str, sighting: Sighting, plan: Plan) -> Standing:
    if sighting.folder.account and sighting.folder.address in plan.spamlike_folders:
        return Standing.SPAMLIKE
    otherwise = Standing.NO_LABEL if sighting.role == Role.ALL_MAIL else Standing.VANISHED
    return plan.standings.get(identity, otherwise)


def problems_of(scan: Scan, plan: Plan, *, with_old_news: bool) -> list[str]:
    """Cron mails whatever is printed, so each problem is named only once unless asked for."""
    unread = [
        f"skipped {each.where}: {each.fault.reason}"
        for each in scan.unread
        if each.fault != VANISHED and (each.is_news or with_old_news)
    ]
    return [*plan.news, *(plan.old_news if with_old_news else ()), *unread]
