"""Shows what a single new lesson did to its own message's score."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from spamscore.home import Home
from spamscore.scan.plan import Change, Plan
from spamscore.scan.scan import Scan


class Correction(NamedTuple):
    path: str
    label: str
    bits_before: float
    bits_after: float
    verdict_after: str


def watch_only_lesson(plan: Plan, scan: Scan, home: Home) -> Callable[[], Correction | None]:
    """Scores the run's one message now. Call what it returns once the model is refitted."""
    taught = [
        identity
        for identity, change in plan.changes.items()
        if change in (Change.LEARNED, Change.RELABELLED)
    ]
    if len(taught) != 1 or taught[0] not in scan.sightings:
        return lambda: None
    from spamscore.score.classifier import Classifier

    raw, where = scan.raws(taught[:1]).get(taught[0], b""), scan.sightings[taught[0]][0].where
    before, _ = Classifier(home).judge(raw)

    def correction() -> Correction | None:
        after, _ = Classifier(home).judge(raw)
        if not (raw and before and after):
            return None
        label = plan.lessons[taught[0]].state
        return Correction(where, label, before.bits, after.bits, after.verdict)

    return correction
