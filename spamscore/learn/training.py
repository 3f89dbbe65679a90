"""The steps of a training run: scan, decide, store, fit, report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from spamscore.config.settings import Config
from spamscore.home import Home
from spamscore.learn import advice
from spamscore.learn.correction import Correction, watch_only_lesson
from spamscore.learn.idle import IdleScan, LastScan
from spamscore.learn.old_caches import drop_old_caches
from spamscore.learn.queue import wait_to_refit
from spamscore.learn.refit import Refit, current_header, refit
from spamscore.learn.report import Report, by_label
from spamscore.learn.storing import store_plan
from spamscore.lessons.store import Store
from spamscore.lessons.visits import note_visit
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.mailboxes.opening import unmatched_overrides
from spamscore.parallel import alongside
from spamscore.scan.counting import Counts, count, problems_of
from spamscore.scan.decide import decide
from spamscore.scan.plan import Change, Plan
from spamscore.scan.scan import Progress, Scan

# Fewer messages do not pay for a process, and of more the fit leaves many out.
_WORTH_NUMBERING_AHEAD = range(1_000, 50_000)


@dataclass(frozen=True)
class Stored:
    """What a run has come to once its lessons are stored."""

    plan: Plan
    counts: Counts
    problems: list[str]
    correction: Callable[[], Correction | None]
    next_time: LastScan | None  # what a rescan will find if nothing changes, but for the revision


@dataclass(frozen=True)
class Training:
    home: Home
    config: Config
    mailboxes: Sequence[Mailbox]
    method: str | None = None
    progress: Progress | None = None
    share_refit: bool = False
    purpose: str = "train"  # a run is idle only after one that did the same
    asks_for_more: bool = True  # lessons, if there are too few

    def run(self, store: Store) -> Report:
        if not (report := self.if_idle(store)):
            report = self.finish(self.store(self.scan(resumes_in=self.home), store), store)
        note_visit(self.home, store, "train", self.mailboxes)
        return report

    def if_idle(self, store: Store) -> Report | None:
        last = self._idle.recall(store.notes()) if self._idle else None
        if last and (header := current_header(self.home, last.revision)):
            return self._report(Plan(), last.counts, Refit(header))
        return None

    def scan(self, *, resumes_in: Home | None) -> Scan:
        folders = self.config.folders
        scan = Scan(self.home, self.mailboxes, folders, self.progress, resumes_in=resumes_in)
        advice.check_for_mail(scan)
        return scan

    def store(self, scan: Scan, store: Store) -> Stored:
        if len(scan.drafts) not in _WORTH_NUMBERING_AHEAD or store.notes():
            return self._store(scan, store)
        from spamscore.learn.word_cache import cache_ahead

        # A first fit must number all the words, which takes as long as storing them.
        with alongside(lambda: cache_ahead(self.home, scan.drafts, scan.words)):
            return self._store(scan, store)

    def _store(self, scan: Scan, store: Store) -> Stored:
        plan = store_plan(decide(scan, store, self.home), scan, store, self.home, self.method)
        state = self._idle.state({**plan.notes_before, **plan.notes}) if self._idle else ""
        scan.remember()
        drop_old_caches(self.home, in_use=len(self.mailboxes))
        problems = problems_of(scan, plan, with_old_news=False)
        if plan.changes:  # a setting may be another account's, so idle runs do not repeat it
            problems += self._unmatched_settings()
        is_settled = scan.is_all_cached and not plan.has_disputed_options
        counts = count(scan, plan, plan.changes)
        next_counts = count(scan, plan, {}) if plan.changes else counts
        stored = Stored(
            plan=plan,
            counts=counts,
            problems=problems,
            correction=watch_only_lesson(plan, scan, self.home),
            next_time=LastScan(state, plan.due, "", next_counts) if is_settled else None,
        )
        # The words are stored, and the fit needs the memory.
        scan.drafts.clear()
        scan.words.clear()
        plan.words.clear()
        return stored

    def finish(self, stored: Stored, store: Store) -> Report:
        """Fit the model, and report."""
        plan = stored.plan
        fitted = self._fit(store, is_first_run=plan.run == 1 and bool(plan.changes))
        if self._idle and stored.next_time and fitted and fitted.revision:
            self._idle.remember(stored.next_time._replace(revision=fitted.revision))
        report = self._report(plan, stored.counts, fitted, stored.problems)
        return replace(report, correction=stored.correction() if fitted else None)

    def rehearse(self, store: Store) -> Report:
        scan = self.scan(resumes_in=None)
        plan = decide(scan, store, self.home)
        problems = [*problems_of(scan, plan, with_old_news=True), *self._unmatched_settings()]
        report = self._report(plan, count(scan, plan, plan.changes), None, problems)
        return replace(report, dry_run=True, run=None)

    def _fit(self, store: Store, *, is_first_run: bool) -> Refit | None:
        if self.share_refit and not is_first_run and not wait_to_refit(self.home):
            return None
        return refit(self.home, self.config, store, is_first_run=is_first_run)

    @cached_property
    def _idle(self) -> IdleScan | None:
        """Only a plain rescan can be idle."""
        if self.method or not any(mailbox.folders for mailbox in self.mailboxes):
            return None
        return IdleScan(self.home, self.config, self.mailboxes, self.purpose)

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
        if fitted and self.asks_for_more and not fitted.header:
            problems += advice.about_no_model(self.mailboxes, counts)
        elif fitted and self.asks_for_more and fitted.header and not about_junk:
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
