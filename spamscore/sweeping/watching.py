"""`sweep --watch`: sweeps each account when mail comes, and waits longer after each failure."""

from __future__ import annotations

import gc
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spamscore.errors import TEMPORARY_FAILURE, SpamscoreError
from spamscore.home import Home, HomeLike, Paths
from spamscore.mailboxes.mailbox import Lookout
from spamscore.scan.scan import Progress
from spamscore.sweeping.report import SweepReport
from spamscore.sweeping.round import Options
from spamscore.sweeping.sweep import Sweeper

_SECONDS_BETWEEN_LOOKS = 0.1  # which cost no more than a system call or two
_SECONDS_BETWEEN_SWEEPS = 300  # without new mail, to learn what the user has moved
# Pauses double from the first to the longest. Servers lock out those whose logins keep failing.
_FIRST_PAUSE, _LONGEST_PAUSE = 1, 300
_FIRST_PAUSE_IF_REFUSED, _LONGEST_PAUSE_IF_REFUSED = 600, 3600
_SECONDS_OF_HEALTH = 60  # a server that takes the login and then hangs up has not recovered


@dataclass
class _Watched:
    account: str
    due: float = 0.0
    pause: float = 0.0
    paused_until: float = 0.0
    lookout: Lookout | None = None  # None during a pause

    def is_due(self) -> bool:
        """Leaves the account free for a sweep if so."""
        if time.monotonic() < self.due and not (self.lookout and self.lookout.has_news()):
            return False
        if self.lookout:
            self.lookout.stop()
        return True

    def fail(self, report: SweepReport) -> None:
        error = report.failures[self.account]
        if self.lookout and time.monotonic() > self.paused_until + _SECONDS_OF_HEALTH:
            self.pause = 0.0
        if error.exit_code == TEMPORARY_FAILURE:
            self.pause = min(max(2 * self.pause, _FIRST_PAUSE), _LONGEST_PAUSE)
        else:
            self.pause = min(
                max(2 * self.pause, _FIRST_PAUSE_IF_REFUSED), _LONGEST_PAUSE_IF_REFUSED
            )
        self.due = self.paused_until = time.monotonic() + self.pause
        self.lookout = None
        report.pauses[self.account] = self.pause


def watch(
    accounts: Paths = (),
    *,
    home: HomeLike = None,
    read_too: bool = False,
    unsure: bool = True,
    progress: Progress | None = None,
) -> Iterator[SweepReport]:
    """The report of each sweep, without end. `progress` is for the first.

    It raises if the first sweep meets a fault that waiting will not cure.
    """
    with Sweeper(Home(home), Options(read_too=read_too, files_unsure=unsure), progress) as sweeper:
        watched = [_Watched(account) for account in sweeper.accounts_meant_by(accounts)]
        report = _sweep(sweeper, watched, is_urgent=False)
        lasting = (each for each in report.failures.values() if each.exit_code != TEMPORARY_FAILURE)
        if error := next(lasting, None):
            report.failures.clear()
            report.watched.clear()
            yield report
            raise error
        sweeper.progress = None
        yield report
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            due = []
            for each in watched:
                try:
                    due += [each] if each.is_due() else []
                except SpamscoreError as error:
                    report = SweepReport(failures={each.account: error})
                    each.fail(report)
                    yield report
            if due:
                yield _sweep(sweeper, due, is_urgent=all(each.lookout for each in due))


def _sweep(sweeper: Sweeper, watched: Sequence[_Watched], *, is_urgent: bool) -> SweepReport:
    accounts = [each.account for each in watched]
    try:
        report = sweeper.sweep(accounts, is_urgent=is_urgent)
    except SpamscoreError as error:
        report = SweepReport(failures=dict.fromkeys(accounts, error))
    for each in watched:
        if each.account in report.failures:
            each.fail(report)
        else:
            report.watched += [] if each.lookout else [each.account]
            each.due = time.monotonic() + _SECONDS_BETWEEN_SWEEPS
            each.lookout = sweeper.mailboxes[each.account].lookout()
    gc.collect()  # the command turns off the collections that would come by themselves
    return report
