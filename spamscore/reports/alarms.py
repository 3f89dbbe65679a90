"""Signs that the filter has stopped doing what it did."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from spamscore.lessons.runs import SWEEP
from spamscore.lessons.visits import Visits
from spamscore.reports.arrivals import Arrival, Outcome
from spamscore.reports.durations import duration
from spamscore.reports.schedule import is_overdue, is_regular
from spamscore.reports.steps import Finding, Steps
from spamscore.reports.trend import (
    Drop,
    failures_in_a_row,
    fall_in_share,
    too_little_caught,
    too_many_rescues,
)

_FEWEST_UNSCORED = 3  # one odd message may fail by itself


def about_stopped_runs(stopped: Sequence[Visits], steps: Steps, now: float) -> Iterator[Finding]:
    for command, what in ((SWEEP, "sweeping"), ("train", "learning")):
        if not (runs := [each for each in stopped if each.command == command]):
            continue
        latest = runs[0]
        where = latest.address + (f" and {len(runs) - 1:,} more" if runs[1:] else "")
        silence = duration(now - latest.last)
        run = "sweep" if command == SWEEP else "run"
        if is_regular(latest):
            why = "Try it by hand. If that works, check its cron job or service:"
            problem = f"{what} has stopped: no {run} has read {where} for {silence}"
            yield Finding(problem, steps.repeat(why, runs))
        else:
            why = "Have it run regularly. This prints what to set up:"
            problem = f"{what} does not run regularly: no {run} has read {where} for {silence}"
            yield Finding(problem, steps.schedule(why, latest))


def about_delivery(
    arrivals: Sequence[Arrival], visits: Sequence[Visits], steps: Steps, now: float
) -> Iterator[Finding]:
    """A sweep that runs leaves read mail alone, so what it does not judge is no sign."""
    swept = [each for each in visits if each.command == SWEEP and not is_overdue(each, now)]
    by_account: dict[str, list[Arrival]] = defaultdict(list)
    for each in arrivals:
        if each.outcome is not Outcome.FOUND_IN_JUNK and not each.is_internal:
            by_account[each.account].append(each)
    for account, own in by_account.items():
        if any(each.covers(account) for each in swept):
            continue
        if finding := _about_stamps(own, steps, now) or _about_filing(own, steps):
            yield finding


def _about_stamps(arrivals: Sequence[Arrival], steps: Steps, now: float) -> Finding | None:
    account = arrivals[0].account
    unfiltered = list(takewhile(lambda each: not each.is_filtered, reversed(arrivals)))
    if len(faults := [each.fault for each in unfiltered if each.fault]) >= _FEWEST_UNSCORED:
        why = "Delivery may be using another home. Compare your rules with these:"
        return Finding(
            f'delivery could not score the last {len(faults):,} messages, and said "{faults[0]}"',
            steps.wire_in(why, account),
        )
    if not (count := failures_in_a_row([each.is_filtered for each in arrivals])):
        return None
    last_filtered = arrivals[-count - 1]
    done = "stamped" if last_filtered.is_stamped else "swept"
    return Finding(
        f"mail has stopped being {done}: {count:,} messages have come since the last that was,"
        f" {duration(now - last_filtered.time)} ago",
        steps.wire_in("Compare what you have set up with this:", account),
    )


def _about_filing(arrivals: Sequence[Arrival], steps: Steps) -> Finding | None:
    called_spam = (each for each in arrivals if each.outcome in (Outcome.JUNKED, Outcome.UNFILED))
    if not (count := failures_in_a_row([each.outcome is Outcome.JUNKED for each in called_spam])):
        return None
    return Finding(
        f"spam has stopped being filed: the last {count:,} that were stamped so are not in Junk",
        steps.file_spam(arrivals[0].account),
    )


def about_junking(
    arrivals: Sequence[Arrival], drop: Drop | None, steps: Steps, *, until: float
) -> Iterator[Finding]:
    evaluate = steps.run("Test the model and its thresholds on your own mail:", "evaluate")
    if rescued := too_many_rescues(arrivals, until=until):
        yield Finding(
            f"it junks too much: you rescued {rescued.part:,} of the {rescued.whole:,} messages"
            " that it junked in the last week",
            evaluate,
        )
    if fall := fall_in_share(arrivals, until=until):
        lately, before = fall
        yield Finding(
            f"junking has dropped: in the last week it junked {lately.part:,} of {lately.whole:,}"
            f" spams, and before that {before.part:,} of {before.whole:,}",
            evaluate,
        )
    elif drop and drop["has_reached_the_user"]:
        by_hand = steps.run("Move any spam that you find to Junk. Then test the model:", "evaluate")
        has_unsorted = any(each.lies_in_unsure for each in arrivals)
        yield Finding(
            f"junking has dropped: it junked {drop['junked']:,} messages in the last week, against"
            f" a usual {drop['usually']:,}, and let more mail through",
            steps.review() if has_unsorted and not steps.is_on_a_site else by_hand,
        )
    elif caught := too_little_caught(arrivals, until=until):
        yield Finding(
            f"it junks too little: {caught.part:,} of {caught.whole:,} spams in the last week",
            evaluate,
        )
