"""The record of runs that changed something, kept in the store's notes."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from typing import Any

_KEPT_RUNS = 50
SWEEP = "sweep"  # the command of a run whose steps came of moving mail


def recent_runs(notes: Mapping[str, str]) -> list[dict[str, Any]]:
    """Oldest first. Each has `id`, `time`, `command` and its counts."""
    runs: list[dict[str, Any]] = json.loads(notes.get("runs", "[]"))
    return runs


def next_run(notes: Mapping[str, str]) -> int:
    runs = recent_runs(notes)
    return int(runs[-1]["id"]) + 1 if runs else 1


def with_run(notes: Mapping[str, str], command: str, **counts: int) -> dict[str, str]:
    """The note to write so as to record the next run."""
    run = {"id": next_run(notes), "time": round(time.time()), "command": command, **counts}
    return {"runs": json.dumps([*recent_runs(notes), run][-_KEPT_RUNS:])}


def with_one_more(notes: Mapping[str, str], run: int, count: str) -> dict[str, str]:
    """The note to write so as to raise a count of a run that lasts, as a review does."""
    runs = recent_runs(notes)
    for each in runs:
        if each["id"] == run:
            each[count] = each.get(count, 0) + 1
    return {"runs": json.dumps(runs)}
