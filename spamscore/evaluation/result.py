"""What an evaluation found. docs/evaluate.md describes each key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from spamscore.evaluation import curves
from spamscore.evaluation.metrics import Errors, Scores, errors_of
from spamscore.evaluation.trials import Outcome
from spamscore.lessons.lesson import Lesson
from spamscore.model.tally import verdict_of
from spamscore.stats.presence import Bools, Floats


@dataclass(frozen=True)
class Replay(Errors):
    """One method's figures."""

    method: str
    thresholds: dict[str, float]  # of the last step
    histogram: list[curves.Bin]
    other_thresholds: list[curves.Cut]
    roc_curve: list[tuple[float, float]]
    calibration: curves.Calibration
    learning_curve: list[curves.Stage]


@dataclass(frozen=True)
class Suspect:
    """A message whose held-out score speaks against its label."""

    label: str
    bits: float
    path: str
    message_id: str
    sender: str
    subject: str


@dataclass(frozen=True)
class Evaluation:
    spam: int
    ham: int
    scored: int  # all but the first lessons
    replays: list[Replay]  # the first is the one to show in full
    misfiled: list[Suspect]
    problems: list[str]

    @property
    def thresholds(self) -> dict[str, float]:
        return self.replays[0].thresholds

    def as_json(self) -> dict[str, object]:
        found = asdict(self)
        replays: list[dict[str, object]] = found.pop("replays")
        return found | replays[0] | ({"methods": replays} if len(replays) > 1 else {})


def replay_of(method: str, steps: Sequence[Outcome], is_spam: Bools) -> Replay:
    """`steps` are the outcomes for the last messages of `is_spam`, one for each refit."""
    bits = np.concatenate([step.bits for step in steps])
    verdicts = np.array([verdict_of(each, step.thresholds) for step in steps for each in step.bits])
    thresholds = steps[-1].thresholds
    first = len(is_spam) - len(bits)
    refits = np.cumsum([first, *(len(step.bits) for step in steps[:-1])]).tolist()
    scores = Scores.of(bits, is_spam[first:])
    return Replay(
        **vars(errors_of(bits, verdicts, is_spam[first:])),
        method=method,
        thresholds=thresholds,
        histogram=curves.histogram(scores, thresholds),
        other_thresholds=curves.other_thresholds(scores, thresholds),
        roc_curve=curves.roc_curve(scores),
        calibration=curves.calibration(bits, is_spam[first:]),
        learning_curve=curves.learning_curve(bits, verdicts, is_spam[first:], refits),
    )


def most_likely_misfiled(
    lessons: Sequence[Lesson], is_spam: Bools, held_out: Floats, count: int
) -> list[Suspect]:
    against = np.where(is_spam, -held_out, held_out)
    rows = [row for row in np.argsort(-against, kind="stable")[:count] if against[row] > 0]
    found = ((lessons[row], float(held_out[row])) for row in rows)
    return [
        Suspect(
            label=each.state,
            bits=bits,
            path=each.origin,
            message_id=each.message_id,
            sender=each.sender,
            subject=each.subject,
        )
        for each, bits in found
    ]
