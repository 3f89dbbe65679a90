"""`sweep`: opens the accounts, and goes round them until nothing is left to do."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from spamscore.config.settings import Config
from spamscore.errors import AccountFault, SpamscoreError
from spamscore.files.lock import Lock
from spamscore.files.private import private
from spamscore.files.replacing import replace
from spamscore.home import Home, HomeLike, Paths, StrPath, each_path
from spamscore.learn.refit import present_header
from spamscore.learn.training import Training
from spamscore.lessons.open_store import open_store
from spamscore.lessons.runs import SWEEP
from spamscore.lessons.visits import note_visit
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.mailboxes.opening import Opener
from spamscore.model.schema import Header
from spamscore.model.tally import FEWEST_LESSONS
from spamscore.scan.scan import Progress
from spamscore.sweeping.rehearsal import copy_of
from spamscore.sweeping.report import SweepReport
from spamscore.sweeping.round import Options, Round

# One to mend a break, one to move, one for what a client touched just then, one to see the result.
_MOST_ROUNDS = 4
_LAST_SWEPT = "cache/last-swept"  # not among the lessons: a backup must not choose a server


def sweep(
    accounts: Paths = (),
    *,
    home: HomeLike = None,
    read_too: bool = False,
    unsure: bool = True,
    dry_run: bool = False,
    undo: bool = False,
    progress: Progress | None = None,
) -> SweepReport:
    """Learn from the accounts, and move the spam and unsure mail that is new in their inboxes.

    An account that fails is in the report's `failures`, and does not stop the others.
    """
    options = Options(read_too=read_too, files_unsure=unsure, undo=undo, dry_run=dry_run)
    with Sweeper(Home(home), options, progress) as sweeper:
        return sweeper.sweep(sweeper.accounts_meant_by(accounts))


class Sweeper:
    """It stays logged in from one sweep to the next."""

    def __init__(self, home: Home, options: Options, progress: Progress | None = None) -> None:
        self.mailboxes: dict[str, Mailbox] = {}  # by account, as they were last opened
        self.progress = progress
        self._home = home
        self._options = options
        self._opener = Opener(home, self._config())

    def __enter__(self) -> Sweeper:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        self._opener.__exit__(error_type)

    def accounts_meant_by(self, given: Paths) -> list[str]:
        """With none given: those of the last sweep for an undo, or else all in the settings."""
        accounts = each_path(given)
        if not accounts and self._options.undo:
            with suppress(OSError, ValueError), open(self._last_swept, opener=private) as file:
                accounts = json.load(file)
        if not (accounts := accounts or list(self._opener.settings.accounts)):
            raise SpamscoreError("give an account: imaps://USER@HOST, or a maildir")
        return spelled_out(accounts, self._opener)

    def sweep(self, accounts: Sequence[str], *, is_urgent: bool = False) -> SweepReport:
        options = self._options
        report = SweepReport(dry_run=options.dry_run, is_undo=options.undo)
        self._opener.settings = config = self._config()
        self._home.create()
        with Lock(self._home.lock("sweep")):
            report.time = time.time()
            for _ in range(_MOST_ROUNDS + len(accounts)):
                if not (opened := self._open(accounts, report)):
                    break
                try:
                    if not self._round(list(opened.values()), config, report, is_urgent=is_urgent):
                        break
                except AccountFault as fault:
                    at_fault = [
                        key for key, each in opened.items() if each.address == fault.account
                    ]
                    report.failures |= dict.fromkeys(at_fault or opened, fault)
                finally:
                    self._note_as_swept(accounts, report)
        if report.learning and not options.undo:
            report.add_problems(*_about_too_few(report.learning.header, report))
        return report

    def _open(self, accounts: Sequence[str], report: SweepReport) -> dict[str, Mailbox]:
        opened = {}
        for account in accounts:
            try:
                if account not in report.failures:
                    mailbox = self._opener.account(account)
                    mailbox.check_for_filing()
                    opened[account] = mailbox
            except SpamscoreError as error:
                report.failures[account] = error
        self.mailboxes |= opened
        return opened

    def _round(
        self,
        mailboxes: Sequence[Mailbox],
        config: Config,
        report: SweepReport,
        *,
        is_urgent: bool,
    ) -> bool:
        options = self._options
        scratch = copy_of(self._home, config, mailboxes) if options.dry_run else None
        with (
            scratch or nullcontext(self._home) as home,
            open_store(home, Config(home.config) if scratch else config, create=True) as store,
        ):
            training = Training(
                home,
                config,
                mailboxes,
                progress=self.progress,
                purpose=f"{options}",
                asks_for_more=False,
            )
            has_changed = Round(
                training=training,
                store=store,
                options=options,
                report=report,
                resumes_in=self._home,
                is_urgent=is_urgent,
            ).run()
            if not (options.dry_run or options.undo):
                note_visit(home, store, SWEEP, mailboxes, options.as_arguments())
            return has_changed

    def _config(self) -> Config:
        config = Config(self._home.config)
        config.check_for_learning()
        present_header(self._home)  # refuses a later version's home
        return config

    @property
    def _last_swept(self) -> str:
        return self._home.file(_LAST_SWEPT)

    def _note_as_swept(self, accounts: Sequence[str], report: SweepReport) -> None:
        if report.moved and not (report.dry_run or report.is_undo):
            with suppress(OSError):  # then an undo needs the account's name
                replace(self._last_swept, json.dumps(list(accounts)).encode(), durable=False)


def spelled_out(accounts: Sequence[StrPath], opener: Opener) -> list[str]:
    """Each account once. Raises for a bad address, before any password is sent."""

    def address_of(account: StrPath) -> str:
        if not (address := opener.remote_address(account)):
            return os.path.abspath(account)
        # The inbox is what is swept, so naming it can only mean its account.
        is_inbox = address.folder == ("INBOX",) and address.uid is None
        return str(address.account if is_inbox else address)

    opener.expect(accounts)
    return list(dict.fromkeys(map(address_of, accounts)))


def _about_too_few(header: Header | None, report: SweepReport) -> list[str]:
    spam, ham = (header["spam"], header["ham"]) if header else (0, 0)
    if min(spam, ham) >= FEWEST_LESSONS and not report.has_too_few_lessons:
        return []
    return [
        f"too few lessons to judge by ({spam:,} spam, {ham:,} ham): it takes {FEWEST_LESSONS} spams"
        f" that you have moved to Junk or read there, and {FEWEST_LESSONS} other messages that you"
        " have read and kept"
    ]
