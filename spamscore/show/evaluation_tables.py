"""An evaluation's sentences and tables as plain text, for the terminal and the page alike."""

from __future__ import annotations

import math
from typing import NamedTuple

from spamscore.evaluation.curves import Bin, Calibration
from spamscore.evaluation.metrics import Estimate, Rate
from spamscore.evaluation.result import Evaluation, Replay

MISFILED_ADVICE = (
    "Each was scored without its own lesson. If the label is wrong, move the message and train"
    " again, or teach it with train --spam or --ham."
)
NOT_MEASURED = "-"
IN_FORCE = " (now)"  # marks the last step's spam threshold
BAR_SCALE = "Bars grow as the square root of the count, so that single errors show."


class Rows(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


def share_text(share: float) -> str:
    """A percentage with two figures that matter, however near it is to 0 or 100."""
    nearness = float(f"{100 * min(share, 1 - share):.2g}")
    decimals = max(1, 1 - math.floor(math.log10(nearness))) if nearness > 0 else 0
    return f"{100 * share:.{min(decimals, 5)}f}%"


def estimate_text(estimate: Estimate | None) -> str:
    return share_text(estimate.share) if estimate and is_measured(estimate) else NOT_MEASURED


def interval_text(estimate: Estimate | None) -> str:
    if not (estimate and is_measured(estimate)):
        return NOT_MEASURED
    return f"{share_text(estimate.low)} to {share_text(estimate.high)}"


def is_measured(estimate: Estimate) -> bool:
    return not isinstance(estimate, Rate) or estimate.of > 0


def edge_text(bits: float) -> str:
    return f"{bits:+g}" if bits else "0"


def bin_text(span: Bin) -> str:
    edges = " to ".join(edge_text(edge) for edge in (span.low, span.high) if edge is not None)
    return ("below " if span.low is None else "from " if span.high is None else "") + edges


def introduction(found: Evaluation) -> str:
    first = found.ham + found.spam - found.scored
    return (
        f"Replayed {found.ham:,} ham and {found.spam:,} spam in arrival order, by the method"
        f" {found.replays[0].method}. After the first {first:,}, each message was scored by a model"
        " of the mail before it, and judged by the thresholds of that time."
    )


def calibration_text(calibration: Calibration) -> str:
    text = f"Calibration error is {share_text(calibration.error)}."
    if (sure := calibration.confident).of:
        text += f" Of {sure.of:,} messages given 99% or more, {estimate_text(sure)} were spam."
    return text


def outcome_rows(replay: Replay) -> Rows:
    rates = {
        "ham junked": replay.ham_junked,
        "ham unsure": replay.ham_unsure,
        "spam unsure": replay.spam_unsure,
        "spam missed": replay.spam_missed,
    }
    rows: list[tuple[str, ...]] = [
        (name, f"{rate.count:,} of {rate.of:,}", estimate_text(rate), interval_text(rate))
        for name, rate in rates.items()
    ]
    rows.append(("ROC error", "", estimate_text(replay.roc_error), interval_text(replay.roc_error)))
    return Rows(headings=("", "messages", "share", "95% interval"), rows=rows)


def threshold_rows(found: Evaluation) -> Rows:
    rows: list[tuple[str, ...]] = []
    for cut in found.replays[0].other_thresholds:
        suffix = IN_FORCE if cut.bits == found.thresholds["spam"] else " bits"
        ham = f"{cut.ham_junked.count:,}", estimate_text(cut.ham_junked)
        spam = f"{cut.spam_unjunked.count:,}", estimate_text(cut.spam_unjunked)
        rows.append((f"{cut.bits:+.1f}{suffix}", *ham, *spam))
    return Rows(headings=("junk from", "ham junked", "", "spam not junked", ""), rows=rows)


def method_rows(found: Evaluation) -> Rows:
    return Rows(
        headings=("method", "ROC error", "ham junked", "spam not junked", "calibration error"),
        rows=[
            (
                replay.method,
                *map(estimate_text, (replay.roc_error, replay.ham_junked, replay.spam_unjunked)),
                share_text(replay.calibration.error),
            )
            for replay in found.replays
        ],
    )
