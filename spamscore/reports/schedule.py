"""Which runs have stopped, judged by how often they used to come."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from spamscore.lessons.runs import SWEEP
from spamscore.lessons.visits import Visits
from spamscore.reports.arrivals import Arrival
from spamscore.scan.habits import DAY

_FEWEST_PAUSES = 5  # between runs in different hours, to show a schedule
_LEAST_PATIENCE = 3 * 3600
_PATIENCE_WITHOUT_A_SCHEDULE = 2 * DAY
_LONG_WEEKEND = 4 * DAY  # a laptop may be off for so long; a longer pause was a fault
_RETIRED_AFTER = 30 * DAY  # a mailbox that is left for so long, while others are read


def is_regular(visits: Visits) -> bool:
    return len(visits.times) > _FEWEST_PAUSES


def may_be_scheduled(visits: Visits) -> bool:
    """A person who tries the command seldom does so in three different hours."""
    return len(visits.times) >= 3


def is_overdue(visits: Visits, now: float) -> bool:
    return now - visits.last > _patience(visits)


def _patience(visits: Visits) -> float:
    pauses = sorted(later - earlier for earlier, later in pairwise(visits.times))
    if not is_regular(visits):
        return max([_PATIENCE_WITHOUT_A_SCHEDULE, *(2 * pause for pause in pauses)])
    usual, long = pauses[len(pauses) // 2], pauses[-2]  # the longest may have been an outage
    return max(_LEAST_PATIENCE, 2 * usual, min(2 * long, _LONG_WEEKEND))


def stopped(visits: Sequence[Visits], arrivals: Sequence[Arrival], now: float) -> list[Visits]:
    """The overdue ones, but for those whose work something else has taken over."""
    running = [each for each in visits if each.is_account and not is_overdue(each, now)]
    overdue = [each for each in visits if is_overdue(each, now)]
    found = [each for each in overdue if not _is_given_up(each, running, arrivals, now)]
    # A first `train` by hand is no news beside the sweep or the cron job that followed it.
    return [each for each in found if is_regular(each) or each.last == found[0].last]


def _is_given_up(
    visits: Visits, running: Sequence[Visits], arrivals: Sequence[Arrival], now: float
) -> bool:
    if not is_regular(visits):
        return bool(running) or not visits.is_account
    if running and now - visits.last > _RETIRED_AFTER:
        return True
    heirs = [each for each in running if each.covers(visits.address) or visits.covers(each.address)]
    if visits.command != SWEEP:
        return bool(heirs)
    since = (each for each in arrivals if each.time > visits.last and visits.covers(each.account))
    return any(each.command == SWEEP for each in heirs) or any(each.is_stamped for each in since)
