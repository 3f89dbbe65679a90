"""One look at some open accounts: learn, judge, move."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from spamscore.errors import NewerFormat, NoModel
from spamscore.home import Home
from spamscore.learn.training import Training
from spamscore.lessons.store import Store
from spamscore.mailboxes.roles import Role
from spamscore.scan.plan import Change, Plan
from spamscore.sweeping import judging, mending
from spamscore.sweeping.choosing import Candidate, candidates
from spamscore.sweeping.filing import file
from spamscore.sweeping.mover import Mover
from spamscore.sweeping.report import SweepReport
from spamscore.sweeping.undo import undo_last


@dataclass(frozen=True, kw_only=True)
class Options:
    read_too: bool = False
    files_unsure: bool = True
    undo: bool = False
    dry_run: bool = False

    def as_arguments(self) -> list[str]:
        """Those that a user would give again to the next sweep."""
        given = {"--all": self.read_too, "--no-unsure": not self.files_unsure}
        return [option for option, is_given in given.items() if is_given]


@dataclass(frozen=True, kw_only=True)
class Round:
    training: Training
    store: Store
    options: Options
    report: SweepReport
    resumes_in: Home
    is_urgent: bool  # new mail is filed before the refit, unless the user has corrected a label

    def run(self) -> bool:
        """True if it changed something, which another round should then look at."""
        training, store, options = self.training, self.store, self.options
        if not options.undo and (idle := training.if_idle(store)):
            self.report.add_learning(idle)
            return False
        scan = training.scan(resumes_in=self.resumes_in)
        stored = training.store(scan, store)
        mover = Mover(scan, store, self.report)
        unfinished = [] if options.dry_run else mending.unfinished(mover)
        abandoned = mending.abandoned(unfinished, training.home, listed_at=self.report.time)
        chosen = [] if options.undo else candidates(scan, store, read_too=options.read_too)
        if unfinished or chosen:  # or a break here would make the next sweep idle
            stored = replace(stored, next_time=None)
        written = store.notes()

        fits_last = self.is_urgent and not _has_a_correction(stored.plan)
        if not fits_last:
            self.report.add_learning(training.finish(stored, store))
        if abandoned:
            mending.finish(mover, abandoned)
        if options.undo and store.notes() == written:  # else the scan is out of date
            undo_last(mover)
        if chosen:
            self._judge_and_file(chosen, mover, stored.plan)
        if fits_last:
            self.report.add_learning(training.finish(stored, store))
        return store.notes() != written and not options.dry_run

    def _judge_and_file(self, chosen: Sequence[Candidate], mover: Mover, plan: Plan) -> None:
        home = self.training.home
        try:
            verdicts = judging.verdicts(chosen, home, self.store, just_learned=plan.changes)
        except NewerFormat:
            raise
        except NoModel:
            return
        if any(each.reason for each in verdicts.values()):
            self.report.has_too_few_lessons = True
            verdicts = {key: each for key, each in verdicts.items() if not each.reason}
        roles = {"spam": Role.SPAM} | ({"unsure": Role.UNSURE} if self.options.files_unsure else {})
        file(mover, [each for each in chosen if each.lesson.identity in verdicts], verdicts, roles)


def _has_a_correction(plan: Plan) -> bool:
    changed = (key for key, change in plan.changes.items() if change != Change.CONFIRMED)
    return any(plan.lessons[identity].is_told for identity in changed)
