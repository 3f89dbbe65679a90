"""A training run: scan, decide, store, fit, report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.fit.methods import METHODS
from spamscore.home import Home, HomeLike, Paths
from spamscore.learn import advice
from spamscore.learn.correction import watch_only_lesson
from spamscore.learn.idle import IdleScan, LastScan
from spamscore.learn.queue import wait_to_refit
from spamscore.learn.refit import Refit, current_header, present_header, refit
from spamscore.learn.report import Report, by_label
from spamscore.learn.storing import store_plan
from spamscore.lessons.open_store import open_store
from spamscore.lessons.store import Store
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.mailboxes.opening import open_mailboxes, unmatched_overrides
from spamscore.scan.counting import Counts, count, problems_of
from spamscore.scan.decide import decide
from spamscore.scan.plan import Change, Plan
from spamscore.scan.scan import Progress, Scan


def train(
    accounts: Paths = (),
    *,
    spam: Paths = (),
    ham: Paths = (),
    unlabelled: Paths = (),
    home: HomeLike = None,
    method: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    share_refit: bool = False,
) -> Report:
    """Learn from accounts, whose folders have roles, and from paths with a label.

    With no paths it only brings the model up to date. With `share_refit`, it returns as soon as
    the lessons are stored if another run is waiting to refit.
    """
    home = Home(home)
    config = Config(home.config)
    config.check_for_learning()
    present_header(home)  # refuses a later version's home
    if method not in (None, *METHODS):
        raise SpamscoreError(f"no method {method!r}: choose from {', '.join(METHODS)}")
    mailboxes = open_mailboxes(accounts, config.folders, spam=spam, ham=ham, unlabelled=unlabelled)
    training = _Training(home, config, mailboxes, method, progress, share_refit=share_refit)
    with open_store(home, config, create=not dry_run) as store:
        return training.rehearse(store) if dry_run else training.run(store)


@dataclass(frozen=True)
class _Training:
    home: Home
    config: Config
    mailboxes: Sequence[Mailbox]
    method: str | None
    progress: Progress | None
    share_refit: bool

    def run(self, store: Store) -> Report:
        idle = self._idle_scan()
        last = idle.recall(store.notes()) if idle else None
        if last and (header := current_header(self.home, last.revision)):
            return self._report(Plan(), last.counts, Refit(header))

        scan = self._scan()
        plan = decide(scan, store, self.home)
        plan = store_plan(plan, scan, store, self.home, self.method)
        state = idle.state({**plan.notes_before, **plan.notes}) if idle else ""
        scan.remember()

        counts, counts_next_time = count(scan, plan, plan.changes), count(scan, plan, {})
        problems = problems_of(scan, plan, with_old_news=False)
        if plan.changes:  # a setting may be another account's, so idle runs do not repeat it
            problems += self._unmatched_settings()
        is_settled = not any(each.fault.may_pass for each in scan.unread)
        correction = watch_only_lesson(plan, scan, self.home)
        del scan  # its words are stored, and the fit needs the memory
        plan.words.clear()

        fitted = self._fit(store, is_first_run=plan.run == 1 and bool(plan.changes))
        if idle and is_settled and fitted and fitted.revision:
            idle.remember(LastScan(state, plan.due, fitted.revision, counts_next_time))

        report = self._report(plan, counts, fitted, problems)
        return replace(report, correction=correction() if fitted else None)

    def rehearse(self, store: Store) -> Report:
        scan = self._scan()
        plan = decide(scan, store, self.home)
        problems = [*problems_of(scan, plan, with_old_news=True), *self._unmatched_settings()]
        report = self._report(plan, count(scan, plan, plan.changes), None, problems)
        return replace(report, dry_run=True, run=None)

    def _fit(self, store: Store, *, is_first_run: bool) -> Refit | None:
        if self.share_refit and not is_first_run and not wait_to_refit(self.home):
            return None
        return refit(self.home, self.config, store, is_first_run=is_first_run)

    def _idle_scan(self) -> IdleScan | None:
        """Only a plain rescan of accounts can be idle."""
        folders = [folder for mailbox in self.mailboxes for folder in mailbox.folders]
        if self.method or not folders or not all(folder.account for folder in folders):
            return None
        return IdleScan(self.home, self.config, self.mailboxes)

    def _scan(self) -> Scan:
        scan = Scan(self.home, self.mailboxes, self.config.folders, self.progress)
        advice.check_for_mail(scan)
        return scan

    def _unmatched_settings(self) -> list[str]:
        return [
            self.config.about_folder(
                name, f"no folder here is named {name!r}; --dry-run lists them"
            )
            for name in unmatched_overrides(self.mailboxes, self.config.folders)
        ]

    def _report(
        self, plan: Plan, counts: Counts, fitted: Refit | None, problems: Sequence[str] = ()
    ) -> Report:
        """`fitted` is None if this run did not get as far as the model."""
        about_junk = advice.about_junk(self.mailboxes, counts)
        problems = [
            *problems,
            *self.config.problems,
            *about_junk,
            *(fitted.problems if fitted else ()),
        ]
        if fitted and not fitted.header:
            problems += advice.about_no_model(self.mailboxes, counts)
        elif fitted and fitted.header and not about_junk:
            problems += advice.about_too_few(fitted.header)
        changes = Counter(plan.changes.values())
        return Report(
            model=self.home.model,
            header=fitted.header if fitted else None,
            run=plan.run if plan.changes else None,
            learned=by_label(plan, Change.LEARNED),
            relabelled=by_label(plan, Change.RELABELLED),
            taken_back=changes[Change.TAKEN_BACK],
            unlabelled=changes[Change.UNLABELLED],
            known=counts.known,
            waiting=counts.waiting,
            skipped=counts.skipped,
            folders=counts.folders,
            problems=problems,
        )
