"""What `status` prints."""

from __future__ import annotations

from collections.abc import Iterator

from spamscore.reports.status import Status
from spamscore.show.text import local_time, printable

_SHOWN_RUNS = 10
_RUN_COUNTS = ("learned", "relabelled", "confirmed", "taken_back", "unlabelled", "forgotten")


def status_lines(status: Status) -> Iterator[str]:
    yield f"Home        {printable(status.home)}"
    others = {"unlabelled": status.unlabelled, "forgotten": status.forgotten}
    counts = {"spam": status.spam, "ham": status.ham}
    counts |= {name: count for name, count in others.items() if count}
    yield f"Lessons     {', '.join(f'{count:,} {name}' for name, count in counts.items())}"
    assumed = status.spam + status.ham - status.told
    yield f"            {status.told:,} told by you, {assumed:,} assumed from where they lay"
    doubts = [
        f"{status.doubted_as[label]:,} {label} that read like {other}"
        for label, other in (("ham", "spam"), ("spam", "ham"))
        if status.doubted_as[label]
    ]
    yield f"Doubted     {' and '.join(doubts) or 'none'}"
    if status.waiting:
        yield f"Waiting     {status.waiting:,} messages teach nothing until you act on them"
    if status.thresholds and status.model_age_seconds is not None:
        age = _duration(status.model_age_seconds)
        yield f"Model       {status.words:,} words, {status.method}, fitted {age} ago"
        spam, ham = status.thresholds["spam"], status.thresholds["ham"]
        yield f"Thresholds  ham below {ham:+.1f} bits, spam from {spam:+.1f}"
    if status.runs:
        yield "Recent runs"
    for run in status.runs[-_SHOWN_RUNS:]:
        done = [f"{run[name]:,} {name.replace('_', ' ')}" for name in _RUN_COUNTS if run.get(name)]
        yield f"  {run['id']:5}  {local_time(run['time'])}  {run['command']:7} {', '.join(done)}"
    for problem in status.problems:
        yield f"Problem     {printable(problem)}"


def _duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{max(0, seconds):.0f} seconds"
