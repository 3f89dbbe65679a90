"""The plots on an evaluation's page."""

from __future__ import annotations

import math

from spamscore.evaluation.metrics import Estimate
from spamscore.evaluation.result import Evaluation, Replay
from spamscore.show.evaluation_tables import (
    bin_text,
    edge_text,
    estimate_text,
    is_measured,
    share_text,
)
from spamscore.show.svg import WHOLE_PAGE, Axis, Plot, Series, share_axis

_QUARTERS = {quarter / 4: f"{25 * quarter}%" for quarter in range(5)}
_HEADROOM = 1.35  # times the tallest bar, for its count and the thresholds' names
_MOST_TICKS = 8  # more numbers would touch on half a page


def histogram_plot(replay: Replay) -> str:
    bins = replay.histogram
    tallest = _HEADROOM * math.sqrt(max(max(span.ham, span.spam) for span in bins))
    edges = {n: edge_text(span.low) for n, span in enumerate(bins) if span.low is not None}
    x = Axis(
        "score in bits", start=0, end=len(bins), ticks={float(n): text for n, text in edges.items()}
    )
    y = Axis("messages", start=-tallest, end=tallest, ticks={0: "0"})
    plot = Plot("Histogram of scores, spam above and ham below", x, y, width=WHOLE_PAGE)
    for number, span in enumerate(bins):
        for label, count, sign in (("spam", span.spam, 1), ("ham", span.ham, -1)):
            if count:
                end, tip = sign * math.sqrt(count), f"{count:,} {label}, {bin_text(span)} bits"
                plot.box((number + 0.06, 0), (number + 0.94, end), style=label, tip=tip)
                plot.caption((number + 0.5, end), f"{count:,}", lower=4 - 10 * sign)
        if number and span.verdict != bins[number - 1].verdict:
            plot.line([(number, -tallest), (number, tallest)], style="guide")
            # Each name points away from the other line, which may be near.
            name, anchor = (
                ("spam from", "start") if span.verdict == "spam" else ("ham below", "end")
            )
            plot.caption((number, tallest), f"{name} {edges[number]}", anchor=anchor, lower=10)
    return plot.html([Series(style=label, name=label) for label in ("spam", "ham")])


def roc_plot(found: Evaluation) -> str:
    main = found.replays[0]
    x = share_axis("wanted mail junked", main.ham_junked.of)
    y = share_axis("spam junked", main.spam_unjunked.of, near_one=True)
    plot = Plot("ROC curve", x, y)
    key = [
        Series(style=f"series{number}", name=replay.method)
        for number, replay in enumerate(found.replays)
    ]
    for series, replay in reversed([*zip(key, found.replays, strict=True)]):
        plot.line(replay.roc_curve, style=series.style)
    if main.roc_curve:
        now = main.ham_junked.share, 1 - main.spam_unjunked.share
        plot.dot(now, style="series0", tip="the verdicts that were given")
    return plot.html(key)


def calibration_plot(replay: Replay) -> str:
    x = Axis("probability given", start=0, end=1, ticks=_QUARTERS)
    y = Axis("share that was spam", start=0, end=1, ticks=_QUARTERS)
    plot = Plot("Calibration plot", x, y)
    plot.line([(0, 0), (1, 1)], style="guide")
    for group in replay.calibration.bins:
        given, spam = group.probability, group.spam
        plot.line([(given, spam.low), (given, spam.high)], style="series0 faint")
        tip = f"given {share_text(given)}: {spam.count:,} of {spam.of:,} were spam"
        plot.dot((given, spam.share), style="series0", tip=tip)
    return plot.html()


def learning_plot(replay: Replay) -> str:
    stages = replay.learning_curve
    edges = [stages[0].learned, *(stage.until for stage in stages)]
    named = edges[:: -1 if len(edges) <= _MOST_TICKS else -2]
    ticks: dict[float, str] = {count: f"{count:,}" for count in named}
    x = Axis("lessons learned", start=edges[0], end=edges[-1], ticks=ticks, stretch=math.log)
    plot = Plot("Learning curve", x, share_axis("errors", 3 * edges[-1]))
    series: dict[Series, list[Estimate | None]] = {
        Series("spam", "spam not junked"): [stage.spam_unjunked for stage in stages],
        Series("ham", "wanted mail junked"): [stage.ham_junked for stage in stages],
        Series("series0", "ROC error"): [stage.roc_error for stage in stages],
    }
    for (style, name), estimates in series.items():
        tips = {
            (math.sqrt(stage.learned * stage.until), estimate.share): estimate_text(estimate)
            for stage, estimate in zip(stages, estimates, strict=True)
            if estimate and is_measured(estimate)
        }
        plot.line(tips, style=style)
        for point, tip in tips.items():
            plot.dot(point, style=style, tip=f"{name}: {tip}")
    return plot.html(list(series))
