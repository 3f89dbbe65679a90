"""The last 30 days on the screen of `status`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import click

from spamscore.lessons.runs import SWEEP
from spamscore.reports.month import Figures
from spamscore.reports.status import Status

_NAME_WIDTH = 30
_PERIOD_WIDTH = 13
_TOTAL_WIDTH = 10


class _Row(NamedTuple):
    key: str
    name: str
    is_always_shown: bool = False


_OUTCOMES = (
    _Row("junked", "Junked", is_always_shown=True),
    _Row("unsure", "Unsure", is_always_shown=True),
    _Row("kept", "Kept", is_always_shown=True),
    _Row("unfiled", "Stamped as spam, but not filed"),
    _Row("found_in_junk", "Put in Junk by something else"),
    _Row("unfiltered", "Not filtered"),
)
_CORRECTIONS = (
    _Row("spam_moved_from_inbox", "Spam you moved from the inbox", is_always_shown=True),
    _Row("spam_moved_from_unsure", "Spam you moved from Unsure"),
    _Row("rescued_from_junk", "Mail you rescued from Junk", is_always_shown=True),
    _Row("rescued_from_unsure", "Mail you rescued from Unsure"),
)


def has_mail(figures: Mapping[str, Any]) -> bool:
    return any(figures[row.key] for row in _OUTCOMES)


def month_table(status: Status) -> Iterator[str]:
    columns: list[Mapping[str, Any]] = [*status.periods, status.last_30_days]
    starts = [date.fromisoformat(period["first_day"]) for period in status.periods]
    headings = [*(f"from {start.day} {start:%b}" for start in starts), "30 days"]
    yield click.style(_line("Mail of the teachers" if status.users else "", headings), dim=True)
    yield from _counts(_OUTCOMES, columns)
    yield ""
    yield from _counts(_CORRECTIONS, columns)
    if spam_moved(status.last_30_days):
        shares = [_share_junked(each) for each in (*status.periods, status.last_30_days)]
        yield _line("Share of known spam junked", shares)


def _counts(rows: Sequence[_Row], columns: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    for row in rows:
        if row.is_always_shown or columns[-1][row.key]:
            cells = [f"{each[row.key]:,}" if has_mail(each) else "-" for each in columns]
            yield _line(row.name, cells)


def _line(name: str, cells: list[str]) -> str:
    periods = "".join(f"{cell:>{_PERIOD_WIDTH}}" for cell in cells[:-1])
    return f"{name:{_NAME_WIDTH}}{periods}{cells[-1]:>{_TOTAL_WIDTH}}"


def spam_moved(figures: Figures) -> int:
    return figures["spam_moved_from_inbox"] + figures["spam_moved_from_unsure"]


def _share_junked(figures: Figures) -> str:
    caught = figures["junked"] - figures["rescued_from_junk"]
    spam = caught + spam_moved(figures)
    return _percent(caught / spam) if spam else "-"


def _percent(fraction: float) -> str:
    """100% only if it is all."""
    return f"{min(fraction, 0.99) if fraction < 1 else 1:.0%}"


def month_notes(status: Status) -> Iterator[str]:
    """What the figures cannot show."""
    figures = status.last_30_days
    if not (figures["junked"] or figures["unsure"] or figures["kept"]):
        return
    if figures["unfiltered"] and any(run["command"] == SWEEP for run in status.last_runs):
        yield "A sweep does not judge mail that was read or filed before it came."
    unknown = [
        text.format(count)
        for text, count in (
            ("the {:,} unsure that you have not sorted", figures["unsure_unsorted"]),
            ("the {:,} that you deleted", figures["discarded"]),
        )
        if count
    ]
    note = "A mistake counts only once you move it into or out of Junk."
    yield f"{note} More spam may be among {' and '.join(unknown)}." if unknown else note


def trend_lines(status: Status) -> Iterator[str]:
    if trend := status.trend:
        earlier, later = _percent(trend["earlier"]), _percent(trend["later"])
        change = f"{earlier} of spam junked at first and {later} lately"
        is_in_doubt = trend["direction"] == "steady" and earlier != later
        yield f"{change}, which may be chance" if is_in_doubt else f"{trend['direction']}: {change}"
    if drop := status.drop:
        fall = f"{drop['junked']:,} junked in the last week, against a usual {drop['usually']:,}"
        doubt = ". Less spam may have come; if it is in your inbox, move it to Junk."
        yield fall if drop["has_reached_the_user"] else fall + doubt
    if trend or drop or not status.last_30_days["junked"]:
        return
    if spam_moved(status.last_30_days):
        yield "too little spam to tell yet"
    else:
        yield "unknown, since you have moved no missed spam to Junk"
