"""What an evaluation found. docs/evaluate.md describes each key."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from spamscore.evaluation import curves
from spamscore.evaluation.advice import Advice, advice_for
from spamscore.evaluation.embedding import Embedding
from spamscore.evaluation.metrics import Errors, Scores, errors_of
from spamscore.evaluation.misfiled import Suspect
from spamscore.evaluation.trials import Outcome
from spamscore.model.tally import verdict_of
from spamscore.stats.presence import Bools, Ints


@dataclass(frozen=True)
class Replay(Errors):
    """One method's figures."""

    method: str
    thresholds: dict[str, float]  # of the last step
    histogram: list[curves.Bin]
    other_thresholds: list[curves.Cut]
    advised_threshold: Advice | None
    roc_curve: list[tuple[float, float]]
    calibration: curves.Calibration
    learning_curve: list[curves.Stage]  # empty unless the mail was scored in order
    naive_bayes: Embedding | None  # only when methods are compared


@dataclass(frozen=True)
class Evaluation:
    spam: int
    ham: int
    scored: int  # in a replay, all but the first lessons
    in_order: bool  # otherwise there was too little for a replay, and folds were held out
    home_method: str
    replays: list[Replay]  # the first is the one to show in full
    misfiled: list[Suspect]
    doubted: int | None  # labels that are more likely wrong than right; None if not looked for
    problems: list[str]

    @property
    def thresholds(self) -> dict[str, float]:
        return self.replays[0].thresholds

    def as_json(self) -> dict[str, object]:
        found = asdict(self)
        replays: list[dict[str, object]] = found.pop("replays")
        return found | replays[0] | ({"methods": replays} if len(replays) > 1 else {})


def replay_of(
    method: str,
    steps: Sequence[Outcome],
    is_spam: Bools,
    *,
    in_order: bool,
    doubted: Ints,
    naive_bayes: Embedding | None = None,
) -> Replay:
    """`is_spam` is for all the mail, and `doubted` are rows of it."""
    rows = np.concatenate([step.rows for step in steps])
    bits = np.concatenate([step.bits for step in steps])
    verdicts = np.array([verdict_of(each, step.thresholds) for step in steps for each in step.bits])
    is_spam = is_spam[rows]
    thresholds = steps[-1].thresholds
    refits = [int(step.rows[0]) for step in steps]
    scores = Scores.of(bits, is_spam)
    undoubted_ham = np.sort(bits[~is_spam & ~np.isin(rows, doubted)])
    advice = advice_for(scores, thresholds, undoubted_ham=undoubted_ham)
    marked = [*thresholds.values(), *([advice.bits] if advice else [])]
    return Replay(
        **vars(errors_of(bits, verdicts, is_spam)),
        method=method,
        thresholds=thresholds,
        histogram=curves.histogram(scores, thresholds),
        other_thresholds=curves.other_thresholds(scores, marked),
        advised_threshold=advice,
        roc_curve=curves.roc_curve(scores),
        calibration=curves.calibration(bits, is_spam),
        learning_curve=curves.learning_curve(bits, verdicts, is_spam, refits) if in_order else [],
        naive_bayes=naive_bayes,
    )
