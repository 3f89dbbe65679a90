"""Writes what a scan came to, as one run."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping

from spamscore.home import Home
from spamscore.lessons.runs import with_run
from spamscore.lessons.store import Store, Update
from spamscore.scan.decide import decide
from spamscore.scan.plan import Plan
from spamscore.scan.scan import Scan


def store_plan(plan: Plan, scan: Scan, store: Store, home: Home, method: str | None) -> Plan:
    """Returns the plan that was carried out, which is another if the store has changed since."""
    with store.locked():
        if (notes := store.notes()) != plan.notes_before:
            plan = decide(scan, store, home)
        plan.notes |= _run_notes(plan, notes, method)
        if plan.lessons or plan.removed or plan.notes:
            plan.notes |= note_of_a_write()
            store.write(Update(plan.lessons.values(), plan.words, plan.notes, plan.removed))
    return plan


def note_of_a_write() -> dict[str, str]:
    """Every write shows in the notes, so that they tell whether anything has changed."""
    return {"write": os.urandom(8).hex()}


def _run_notes(plan: Plan, notes: Mapping[str, str], method: str | None) -> dict[str, str]:
    new_notes = {"method": method} if method and method != notes.get("method") else {}
    if plan.changes:
        counts = Counter(change.name.lower() for change in plan.changes.values())
        counts.update(learned=0, relabelled=0, unlabelled=0)
        new_notes |= with_run(notes, "train", **counts)
    return new_notes
