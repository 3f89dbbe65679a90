"""Whether the filter does better or worse than it did, beyond what chance would give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from math import sqrt
from typing import Literal, TypedDict

from spamscore.reports.arrivals import Arrival, Outcome
from spamscore.scan.habits import DAY
from spamscore.stats.fisher import Share, chance_of_so_low

_DAYS_OF_A_WEEK = 7
_WEEK = _DAYS_OF_A_WEEK * DAY
_UNSURE = {Outcome.UNSURE}
_LET_THROUGH = {Outcome.UNSURE, Outcome.KEPT, Outcome.UNFILED}
_SECONDS_TO_ACT = 2 * DAY  # newer spam may not have been moved yet, which would flatter us
# A trend is only a remark. An alarm is looked for daily, in spam that comes in bursts.
_CHANCE_OF_A_TREND = 0.01
_CHANCE_OF_AN_ALARM = 0.001
_FEWEST_FOR_A_TREND = 40  # spams, among which a fall from 95% to 55% would show
_FEWEST_IN_A_WEEK = 10  # junked in the week that is compared with
_SWINGS_OF_MAIL = 3  # standard deviations, by which a count of wanted mail may differ anyway
_ALARMING_FALL = 0.25  # in the share of spam that is junked
# Even in its first week the filter junks most spam, and hardly any wanted mail.
_LEAST_CAUGHT, _FEWEST_SPAMS_TO_JUDGE = 0.25, 20
_MOST_RESCUED, _FEWEST_RESCUES = 0.1, 5
FEWEST_IN_A_ROW = 5  # a user may upload a few messages, or rescue them unread
_PLENTY_IN_A_ROW = 20  # if all before were otherwise, however few of those are left in the month


class Trend(TypedDict):
    """The share of known spam that was junked, in its earlier and its later half."""

    direction: Literal["better", "worse", "steady"]
    earlier: float
    later: float


class Drop(TypedDict):
    """The latest week, against those before."""

    junked: int
    usually: int
    has_reached_the_user: bool  # or else less spam may have come


def trend_of(arrivals: Sequence[Arrival], *, until: float) -> Trend | None:
    """None with too little spam, or if the user moves none, since then no miss is known."""
    spam = [each for each in _known_spam(arrivals) if each.time < until - _SECONDS_TO_ACT]
    if len(spam) < _FEWEST_FOR_A_TREND or all(each.is_caught for each in spam):
        return None
    earlier, later = _caught(spam[: len(spam) // 2]), _caught(spam[len(spam) // 2 :])
    trend = Trend(direction="steady", earlier=earlier.fraction, later=later.fraction)
    if chance_of_so_low(later, earlier) < _CHANCE_OF_A_TREND:
        trend["direction"] = "worse"
    elif chance_of_so_low(earlier, later) < _CHANCE_OF_A_TREND:
        trend["direction"] = "better"
    return trend


def fall_in_share(arrivals: Sequence[Arrival], *, until: float) -> tuple[Share, Share] | None:
    """The spam junked in the latest week and before, if the user now has to move far more."""
    spam = _known_spam(arrivals)
    week = [each for each in spam if each.time > until - _WEEK]
    before = _caught([each for each in spam if each.time <= until - _WEEK])
    lasting = _caught(_without_the_worst_day(week))
    is_real = chance_of_so_low(lasting, before) < _CHANCE_OF_AN_ALARM
    is_alarming = is_real and before.fraction - lasting.fraction >= _ALARMING_FALL
    return (_caught(week), before) if is_alarming else None


def _without_the_worst_day(spam: Sequence[Arrival]) -> list[Arrival]:
    """Fifty copies of one new spam are one miss, and the filter has learned it since."""
    misses = Counter(each.time // DAY for each in spam if not each.is_caught)
    worst = [day for day, _ in misses.most_common(1)]
    return [each for each in spam if each.time // DAY not in worst]


def too_little_caught(arrivals: Sequence[Arrival], *, until: float) -> Share | None:
    """For a filter that has never done better, unless the user files spam by hand."""
    week = [each for each in _known_spam(arrivals) if each.time > until - _WEEK]
    if any(each.outcome is Outcome.UNFILED for each in week):
        return None
    lasting = _caught(_without_the_worst_day(week))
    is_poor = lasting.whole >= _FEWEST_SPAMS_TO_JUDGE and lasting.fraction < _LEAST_CAUGHT
    return _caught(week) if is_poor else None


def too_many_rescues(arrivals: Sequence[Arrival], *, until: float) -> Share | None:
    week = (each for each in arrivals if each.time > until - _WEEK)
    junked = [each for each in week if each.outcome is Outcome.JUNKED]
    rescued = Share(sum(each.is_rescued for each in junked), len(junked))
    is_poor = rescued.part >= _FEWEST_RESCUES and rescued.fraction > _MOST_RESCUED
    return rescued if is_poor else None


def drop_in_junk(arrivals: Sequence[Arrival], *, until: float) -> Drop | None:
    """By the count alone, for users who move nothing. One week's flood sets no standard."""
    filtered = [each for each in arrivals if each.is_filtered and not each.is_backlog]
    whole_weeks = int((until - filtered[0].time + DAY) // _WEEK) if filtered else 0
    if whole_weeks < 2:
        return None
    lately, *earlier = (_Week(filtered, end=until - back * _WEEK) for back in range(whole_weeks))
    earlier.sort(key=lambda week: week.junked.part)
    ordinary = earlier[(len(earlier) - 1) // 2 :]  # the drop may have begun before this week
    usual = ordinary[0].junked
    missing = usual.part - lately.junked.part
    if usual.part < _FEWEST_IN_A_WEEK or missing <= usual.part / 2:
        return None
    if chance_of_so_low(lately.junked, usual) >= _CHANCE_OF_A_TREND:
        return None
    # Among much wanted mail the missing spam does not show, but in Unsure it does.
    rises = (_clear_rise(lately, ordinary, outcomes) for outcomes in (_LET_THROUGH, _UNSURE))
    return Drop(
        junked=lately.junked.part,
        usually=usual.part,
        has_reached_the_user=max(rises) >= missing / 2,
    )


class _Week:
    def __init__(self, arrivals: Sequence[Arrival], *, end: float) -> None:
        self._end = end
        self._arrivals = [each for each in arrivals if end - _WEEK < each.time <= end]
        self.junked = Share(sum(self.by_day({Outcome.JUNKED})), len(self._arrivals))

    def by_day(self, outcomes: Collection[Outcome]) -> list[int]:
        chosen = (each for each in self._arrivals if each.outcome in outcomes)
        by_days_back = Counter(int((self._end - each.time) // DAY) for each in chosen)
        return [by_days_back[days] for days in range(_DAYS_OF_A_WEEK)]


def _clear_rise(lately: _Week, earlier: Sequence[_Week], outcomes: Collection[Outcome]) -> float:
    """How many more there were than usual, or 0 if mail swings by as much anyway."""
    days = [count for week in earlier for count in week.by_day(outcomes)]
    mean = sum(days) / len(days)
    variance = max(mean, sum((count - mean) ** 2 for count in days) / (len(days) - 1))
    swing = sqrt(_DAYS_OF_A_WEEK * variance * (1 + 1 / len(earlier)))
    rise = sum(lately.by_day(outcomes)) - _DAYS_OF_A_WEEK * mean
    return rise if rise >= _SWINGS_OF_MAIL * swing else 0


def failures_in_a_row(successes: Sequence[bool]) -> int:
    """How many there are at the end, or 0 if the earlier ones would lead one to expect them."""
    if not any(successes) or successes[-1]:
        return 0
    *earlier, count = (len([*row]) for is_success, row in groupby(successes) if not is_success)
    # Mail that passes the filter by, as a list's may, comes in bursts.
    if count < max([FEWEST_IN_A_ROW, *(2 * length for length in earlier)]):
        return 0
    before = Share(sum(successes), len(successes) - count)
    is_real = chance_of_so_low(Share(0, count), before) < _CHANCE_OF_AN_ALARM
    return count if is_real or (not earlier and count >= _PLENTY_IN_A_ROW) else 0


def _known_spam(arrivals: Sequence[Arrival]) -> list[Arrival]:
    judged_in_time = (each for each in arrivals if not each.is_backlog)
    return [each for each in judged_in_time if each.is_caught or each.is_moved_spam]


def _caught(spam: Sequence[Arrival]) -> Share:
    return Share(sum(each.is_caught for each in spam), len(spam))
