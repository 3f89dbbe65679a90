"""Sets a scan against the stored lessons, and decides what to learn. It writes nothing."""

from __future__ import annotations

from collections.abc import Collection

from spamscore.home import Home
from spamscore.lessons.correspondents import Sent, with_sent
from spamscore.lessons.runs import next_run
from spamscore.lessons.store import Store
from spamscore.mailboxes.roles import Role
from spamscore.scan import spamlike_folders
from spamscore.scan.accounts import Accounts
from spamscore.scan.decision import Decision
from spamscore.scan.plan import Plan
from spamscore.scan.records import Records
from spamscore.scan.scan import Scan


def decide(scan: Scan, store: Store, home: Home) -> Plan:
    notes = store.notes()  # first, so that any later write shows as a change in them
    records = Records(scan, store)

    def decision_without(set_aside: Collection[str]) -> Decision:
        accounts = Accounts(scan, records.stored.values(), set_aside)
        return Decision(scan, records, accounts, home, run=next_run(notes))

    # A folder is judged by the other lessons of this very run. If it fails, the run is redone.
    checks = spamlike_folders.still_in_force(spamlike_folders.checks_in(notes), scan)
    known_spamlike = spamlike_folders.spamlike_in(checks)
    decision = decision_without(known_spamlike)
    checks |= decision.check_folders(checks)
    if (spamlike := spamlike_folders.spamlike_in(checks)) != known_spamlike:
        decision = decision_without(spamlike)

    plan = decision.finish()
    plan.notes_before = notes
    plan.spamlike_folders = spamlike & {folder.address for folder in scan.folders}
    plan.news += map(spamlike_folders.describe, sorted(plan.spamlike_folders - known_spamlike))
    plan.old_news += map(spamlike_folders.describe, sorted(plan.spamlike_folders & known_spamlike))
    if checks != spamlike_folders.checks_in(notes):
        plan.notes |= spamlike_folders.note_of(checks)
    plan.notes |= with_sent(notes, _sent(scan), run=plan.run if plan.changes else 0)
    return plan


def _sent(scan: Scan) -> list[Sent]:
    copies = (each for sightings in scan.sightings.values() for each in sightings)
    summaries = (each.summary for each in copies if each.role == Role.SENT)
    return [Sent(summary.arrived, summary.recipients) for summary in summaries]
