"""An evaluation's figures and tables as plain text, for the terminal and the page alike."""

from __future__ import annotations

import math
from typing import NamedTuple

from spamscore.evaluation.curves import Bin
from spamscore.evaluation.metrics import Estimate, Rate
from spamscore.evaluation.result import Evaluation, Replay

NOT_MEASURED = "-"
IN_FORCE = " (used)"  # marks the last step's spam threshold
_ANSWERS = {True: "yes", False: "no", None: "not shown"}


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


def chance_text(chance: float) -> str:
    """Never 0% or 100%: the fit is never certain."""
    return f"{chance:.1%}" if chance < 0.01 else f"{min(chance, 0.99):.0%}"


def outcome_rows(replay: Replay) -> Rows:
    rates = {
        "wanted mail junked": replay.ham_junked,
        "wanted mail unsure": replay.ham_unsure,
        "spam junked": replay.spam_junked,
        "spam unsure": replay.spam_unsure,
        "spam let through": replay.spam_missed,
    }
    rows: list[tuple[str, ...]] = [
        (name, f"{rate.count:,} of {rate.of:,}", estimate_text(rate), interval_text(rate))
        for name, rate in rates.items()
    ]
    return Rows(headings=("", "messages", "share", "likely range"), rows=rows)


def threshold_rows(found: Evaluation) -> Rows:
    rows: list[tuple[str, ...]] = []
    for cut in found.replays[0].other_thresholds:
        suffix = IN_FORCE if cut.bits == found.thresholds["spam"] else " bits"
        ham = f"{cut.ham_junked.count:,}", estimate_text(cut.ham_junked)
        spam = f"{cut.spam_unjunked.count:,}", estimate_text(cut.spam_unjunked)
        rows.append((f"{cut.bits:+.1f}{suffix}", *ham, *spam))
    return Rows(headings=("junk from", "wanted junked", "", "spam not junked", ""), rows=rows)


def method_rows(found: Evaluation) -> Rows:
    return Rows(
        headings=("method", "ROC error", "wanted junked", "spam not junked", "calibration error"),
        rows=[
            (
                replay.method,
                *map(estimate_text, (replay.roc_error, replay.ham_junked, replay.spam_unjunked)),
                share_text(replay.calibration.error),
            )
            for replay in found.replays
        ],
    )


def embedding_rows(found: Evaluation) -> Rows:
    rows: list[tuple[str, ...]] = []
    for replay in found.replays:
        if embedding := replay.naive_bayes:
            change = embedding.largest_change
            bits = f"{change.bits:.2f} bits" if change else NOT_MEASURED
            rows.append((replay.method, _ANSWERS[embedding.embeds], bits))
    return Rows(headings=("method", "embeds naive Bayes", "largest change"), rows=rows)
