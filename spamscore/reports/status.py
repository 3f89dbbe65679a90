"""The state of a home: whether the filter is working, and what to do next."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Sequence
from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.home import Home, HomeLike
from spamscore.learn.known_revision import revision_in
from spamscore.lessons.census import Census
from spamscore.lessons.open_store import open_store
from spamscore.lessons.runs import SWEEP, recent_runs
from spamscore.lessons.sweeps import under_way
from spamscore.lessons.visits import Visits, visits_in
from spamscore.model.format import Model
from spamscore.model.schema import Counts
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.reports import alarms, faults, month, schedule
from spamscore.reports.arrivals import Arrival, Outcome, arrivals_of
from spamscore.reports.faults import Stored
from spamscore.reports.site_homes import can_fall_back_on_its_site, visits_to_users
from spamscore.reports.steps import Finding, NextStep, Steps
from spamscore.reports.trend import FEWEST_IN_A_ROW, Drop, Trend, drop_in_junk, trend_of
from spamscore.scan.tracking import is_gone
from spamscore.score.classifier import Classifier


class Health(StrEnum):
    WORKING = "working"
    NEEDS_ATTENTION = "needs attention"
    UNTRAINED = "untrained"
    NOT_FILTERING = "not filtering"  # mail comes, and nothing stamps or sweeps it
    NO_NEW_MAIL = "no new mail"  # runs read an account, and have found none to judge by
    UNKNOWN = "unknown"  # no run has read an account


class LastRun(TypedDict):
    command: str
    mailbox: str
    time: int
    has_stopped: bool


class Status(NamedTuple):
    home: str
    spam: int
    ham: int
    words: int
    unlabelled: int
    forgotten: int
    waiting: int  # seen, and without a label until the user acts
    told: int
    doubted: int  # assumed lessons whose label the fit finds more likely wrong than right
    doubted_as: dict[str, int]
    method: str | None
    thresholds: dict[str, float] | None
    model_age_seconds: float | None
    runs: list[dict[str, Any]]
    problems: list[str]
    health: Health
    last_30_days: month.Figures
    periods: list[month.Figures]
    trend: Trend | None
    drop: Drop | None
    last_runs: list[LastRun]  # the latest first
    newest_mail: float | None
    uses_site_model: bool
    users: int  # of a site, whose accounts have been read
    next_step: NextStep | None


class _Recent(NamedTuple):
    """The mail of the last 30 days, and the runs that have read it."""

    arrivals: list[Arrival]
    visits: list[Visits]
    stopped: list[Visits]
    until: float  # nothing is known of later mail


def status(home: HomeLike = None) -> Status:
    now, today = time.time(), date.today()
    classifier = Classifier(home)
    home, config = classifier.home, classifier.config
    stored, arrivals = _read_store(home, config, start=month.start_of_month(today))
    of_users = visits_to_users(home)
    own = {each.address for each in stored.visits}  # a teacher's account is read for both homes
    of_others = [each for each in of_users if each.address not in own]
    recent = _recent(arrivals, [*stored.visits, *of_others], now)
    steps = Steps(home, config, stored.visits)
    model, model_fault = _model_of(classifier)
    counts = _counts(stored.census)
    if model and not any(kind.steps or kind.is_forgotten for kind in stored.census):
        counts.update(spam=model.spam, ham=model.ham)  # the model's own are the best there are
    lacking = [label for label in ("spam", "ham") if counts[label] < FEWEST_LESSONS]
    uses_site_model = bool(lacking) and not stored.problem and can_fall_back_on_its_site(home)
    drop = drop_in_junk(arrivals, until=recent.until)

    # The most pressing come first, since the first one's step is the next step.
    findings = list(faults.faults_of_the_settings(config, steps))
    if stored.problem:
        findings.append(Finding(stored.problem, steps.check_again()))
    if model:
        findings += faults.faults_of_the_model(model, stored, home, steps)
    elif os.path.exists(home.model) or not lacking:
        findings.append(Finding(model_fault, steps.refit()))
    findings += _alarms(recent, drop, steps, now)
    findings += faults.other_faults(stored, home, steps)
    has_faults = bool(findings)
    if lacking and not uses_site_model and (model or not os.path.exists(home.model)):
        too_few = f"verdicts need {FEWEST_LESSONS} lessons of each class: train on more"
        findings.append(Finding(too_few if model else model_fault, steps.more_lessons(lacking)))

    if has_faults:
        health = Health.NEEDS_ATTENTION
    else:
        health = Health.UNTRAINED if findings else _health_of(recent, stored.visits)
    doubted = (model.header.get("doubted") if model else None) or Counts(spam=0, ham=0)
    # Doubted spam has often been emptied from Junk, and then `review` cannot show it.
    to_review = doubted["ham"] + sum(each.lies_in_unsure for each in arrivals)
    return Status(
        home=home.path,
        spam=counts["spam"],
        ham=counts["ham"],
        words=model.header.get("word_count", 0) if model else 0,
        unlabelled=counts["unlabelled"],
        forgotten=counts["forgotten"],
        waiting=counts["waiting"],
        told=counts["told"],
        doubted=doubted["spam"] + doubted["ham"],
        doubted_as={"spam": doubted["spam"], "ham": doubted["ham"]},
        method=model.method if model else None,
        thresholds=classifier.thresholds if model else None,
        model_age_seconds=now - os.path.getmtime(home.model) if model else None,
        runs=recent_runs(stored.notes),
        problems=[each.problem for each in findings],
        health=health,
        last_30_days=month.whole_month(arrivals, today),
        periods=month.periods(arrivals, today),
        trend=trend_of(arrivals, until=recent.until),
        drop=drop,
        last_runs=[_last_run(each, recent) for each in recent.visits],
        newest_mail=arrivals[-1].time if arrivals else None,
        uses_site_model=uses_site_model,
        users=len({each.address for each in of_users}),
        next_step=findings[0].step if findings else _advice(health, recent, steps, to_review),
    )


def _read_store(home: Home, config: Config, *, start: float) -> tuple[Stored, list[Arrival]]:
    try:
        with open_store(home, config) as store:
            notes = store.notes()
            moves = (each.swept for each in store.lessons(under_way(notes)).values())
            stored = Stored(
                census=store.census(),
                notes=notes,
                revision=revision_in(store, home, config),
                visits=visits_in(home, store),
                unfiled_answers=sum(each.is_answer for each in moves if each),
            )
            return stored, arrivals_of(store.delivered_since(start), stored.visits, start=start)
    except SpamscoreError as error:
        return Stored(Census(), {}, revision="", visits=visits_in(home), problem=str(error)), []


def _model_of(classifier: Classifier) -> tuple[Model | None, str]:
    try:
        return classifier.model, ""
    except SpamscoreError as error:
        return None, str(error)


def _counts(census: Census) -> Counter[str]:
    """By state, and of those told. Mail that has gone waits no longer."""
    counts: Counter[str] = Counter()
    for kind, count in census.items():
        if kind.state != "waiting" or not is_gone(kind):
            counts[kind.state] += count
        if kind.label and kind.is_told:
            counts["told"] += count
    return counts


def _recent(arrivals: list[Arrival], visits: list[Visits], now: float) -> _Recent:
    visits = sorted(visits, key=lambda each: each.last, reverse=True)
    until = next((each.last for each in visits if each.is_account), now)
    return _Recent(arrivals, visits, schedule.stopped(visits, arrivals, now), until)


def _last_run(visits: Visits, recent: _Recent) -> LastRun:
    return LastRun(
        command=visits.command,
        mailbox=visits.address,
        time=visits.last,
        has_stopped=visits in recent.stopped,
    )


def _alarms(recent: _Recent, drop: Drop | None, steps: Steps, now: float) -> list[Finding]:
    """Each of these causes those after it, which then need no naming."""
    return (
        list(alarms.about_stopped_runs(recent.stopped, steps, now))
        or list(alarms.about_delivery(recent.arrivals, recent.visits, steps, now))
        or list(alarms.about_junking(recent.arrivals, drop, steps, until=recent.until))
    )


def _health_of(recent: _Recent, own_visits: Sequence[Visits]) -> Health:
    if not any(each.is_account for each in own_visits):
        return Health.UNKNOWN
    if any(each.is_filtered for each in recent.arrivals):
        return Health.WORKING
    passed = sum(
        each.outcome is Outcome.UNFILTERED and not each.is_internal for each in recent.arrivals
    )
    return Health.NOT_FILTERING if passed >= FEWEST_IN_A_ROW else Health.NO_NEW_MAIL


def _advice(health: Health, recent: _Recent, steps: Steps, to_review: int) -> NextStep | None:
    """With nothing wrong: what is left to set up, or else what would teach the most."""
    accounts = [each for each in recent.visits if each.is_account]
    sweep = next((each for each in accounts if each.command == SWEEP), None)
    if not accounts:
        return steps.read_an_account()
    is_scheduled = steps.is_on_a_site or any(map(schedule.may_be_scheduled, accounts))
    if health is Health.NOT_FILTERING and sweep:
        why = "Mail is read before a sweep sees it. A watch would be there first:"
        return steps.schedule(why, sweep)
    is_wired = sweep or steps.is_on_a_site or (is_scheduled and not recent.arrivals)
    if health is Health.NOT_FILTERING or (health is Health.NO_NEW_MAIL and not is_wired):
        why = "Have new mail filtered. This prints what to set up:"
        return steps.wire_in(why, accounts[0].address)
    if not is_scheduled:
        why = "Unless something runs it regularly already, set that up:"
        return steps.schedule(why, sweep or accounts[0])
    return steps.review() if to_review and not steps.is_on_a_site else None
