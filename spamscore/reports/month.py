"""The last 30 days in figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import TypedDict

from spamscore.reports.arrivals import Arrival, Outcome

DAYS = 30
_DAYS_OF_A_PERIOD = 10


class Figures(TypedDict):
    """Each message counts on the day that it came, whenever the user acted on it."""

    first_day: str
    last_day: str
    junked: int
    unsure: int
    kept: int
    unfiled: int
    found_in_junk: int
    unfiltered: int
    spam_moved_from_inbox: int
    spam_moved_from_unsure: int
    rescued_from_junk: int
    rescued_from_unsure: int
    unsure_unsorted: int
    discarded: int


def start_of_month(today: date) -> float:
    return _midnight(today - timedelta(DAYS - 1))


def whole_month(arrivals: Sequence[Arrival], today: date) -> Figures:
    return _figures(arrivals, today - timedelta(DAYS - 1), today)


def periods(arrivals: Sequence[Arrival], today: date) -> list[Figures]:
    """Oldest first."""
    found = []
    for days_back in range(DAYS - _DAYS_OF_A_PERIOD, -1, -_DAYS_OF_A_PERIOD):
        last = today - timedelta(days_back)
        first = last - timedelta(_DAYS_OF_A_PERIOD - 1)
        # A mail server's clock may be ahead of ours.
        start, end = _midnight(first), _midnight(last + timedelta(1)) if days_back else float("inf")
        found.append(_figures([each for each in arrivals if start <= each.time < end], first, last))
    return found


def _midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()


def _figures(arrivals: Sequence[Arrival], first: date, last: date) -> Figures:
    outcomes = Counter(each.outcome for each in arrivals)
    moved = Counter(each.outcome for each in arrivals if each.is_moved_spam)
    rescued = Counter(each.outcome for each in arrivals if each.is_rescued)
    discarded = Counter(each.outcome for each in arrivals if each.is_discarded)
    return Figures(
        first_day=first.isoformat(),
        last_day=last.isoformat(),
        junked=outcomes[Outcome.JUNKED],
        unsure=outcomes[Outcome.UNSURE],
        kept=outcomes[Outcome.KEPT],
        unfiled=outcomes[Outcome.UNFILED],
        found_in_junk=outcomes[Outcome.FOUND_IN_JUNK],
        unfiltered=outcomes[Outcome.UNFILTERED],
        spam_moved_from_inbox=moved[Outcome.KEPT] + moved[Outcome.UNFILED],
        spam_moved_from_unsure=moved[Outcome.UNSURE],
        rescued_from_junk=rescued[Outcome.JUNKED],
        rescued_from_unsure=rescued[Outcome.UNSURE],
        unsure_unsorted=sum(each.is_open for each in arrivals if each.outcome is Outcome.UNSURE),
        discarded=discarded[Outcome.KEPT] + discarded[Outcome.UNSURE],
    )
