"""Accounts for every message of a scan, once, in the run's report."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from spamscore.learn.report import FolderCount, Report
from spamscore.mailboxes.roles import ALL_MAIL, DRAFTS, IGNORE, SENT, TRASH
from spamscore.scan import rules
from spamscore.scan.places import UNLABELLED, Place
from spamscore.scan.rules import Decision
from spamscore.scan.scan import Scan, Sighting

_TEACHING_NOTHING = {
    TRASH: "deleted",
    DRAFTS: "drafts",
    SENT: "sent",
    IGNORE: "in an ignored folder",
}


def count_scan(
    report: Report, scan: Scan, places: Sequence[Place], decisions: Mapping[str, Decision]
) -> None:
    roles: dict[int, Counter[str]] = defaultdict(Counter)  # a Takeout file has several
    for identity, sightings in scan.sightings.items():
        for sighting in sightings:
            roles[id(sighting.place)][sighting.role] += 1
        if teaching := [each for each in sightings if each.role not in _TEACHING_NOTHING]:
            _count_message(report, decisions[identity], teaching)
    for place, count in scan.left_shut:
        roles[id(place)][place.role] += count
    for place in places:
        for role, count in (roles[id(place)] or {place.role: 0}).items():
            report.folders.append(FolderCount(place.name, role, count))
            if role in _TEACHING_NOTHING:
                report.skip(_TEACHING_NOTHING[role], count)
    for fault in scan.faults:
        report.skip(fault.problem)
        # Cron would otherwise mail the same complaint every few minutes.
        if fault.problem != "vanished" and (fault.is_news or report.dry_run):
            report.problems.append(f"skipped {fault.where}: {fault.problem}")


def _count_message(report: Report, decision: Decision, sightings: list[Sighting]) -> None:
    if decision.outcome == rules.KNOWN:
        report.known += 1
    elif decision.outcome == rules.LEARNED:
        report.learned[decision.label] += 1
    elif decision.outcome == rules.RELABELLED:
        report.relabelled[decision.label] += 1
    elif decision.outcome == rules.WAITING:
        report.waiting += 1
    elif decision.outcome == UNLABELLED:
        report.unlabelled += 1
    else:
        report.skip(decision.outcome)
    report.skip("duplicate", len(sightings) - 1)
    if decision.outcome == rules.IN_BOTH:
        copies = {each.role: each.where for each in sightings if each.role != ALL_MAIL}
        where = " and ".join(copies.values())
        report.problems.append(f"{rules.IN_BOTH}: {where}; remove the wrong one")
