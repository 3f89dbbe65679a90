"""The note of when the user first wrote to each address, which Sent mail feeds."""

from __future__ import annotations

import json
import time
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

# For each address, "RUN": the earliest time that this run found. An undo leaves its own time.
_History = dict[str, dict[str, float]]
_UNDONE = "undone"


class Sent(NamedTuple):
    time: float
    recipients: Collection[str]


def correspondents_in(notes: Mapping[str, str]) -> dict[str, float]:
    """For each address, when the user first wrote to it."""
    return dict(json.loads(notes.get("correspondents", "{}")))


def with_sent(notes: Mapping[str, str], sent: Iterable[Sent], run: int) -> dict[str, str]:
    """The notes to write for this sent mail, if it adds anything. Run 0 cannot be undone."""
    history: _History = json.loads(notes.get("sent", "{}"))
    has_changed = False
    for message in sent:
        for address in message.recipients:
            steps = history.setdefault(address, {})
            if steps.get(_UNDONE, -1) < message.time < _first(steps):
                steps[str(run)], has_changed = message.time, True
    return _notes(history) if has_changed else {}


def without_runs(notes: Mapping[str, str], runs: Collection[int]) -> dict[str, str]:
    """The notes to write so as to undo these runs. Only newer mail brings an address back."""
    history: _History = json.loads(notes.get("sent", "{}"))
    undone = [(steps, str(run)) for steps in history.values() for run in runs if str(run) in steps]
    for steps, run in undone:
        steps.pop(run, None)
        steps[_UNDONE] = time.time()
    return _notes(history) if undone else {}


def _first(steps: Mapping[str, float]) -> float:
    return min((when for run, when in steps.items() if run != _UNDONE), default=float("inf"))


def _notes(history: _History) -> dict[str, str]:
    first = {
        address: _first(steps) for address, steps in history.items() if steps.keys() - {_UNDONE}
    }
    return {"sent": json.dumps(history), "correspondents": json.dumps(first, sort_keys=True)}
