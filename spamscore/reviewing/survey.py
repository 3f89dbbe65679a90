"""The accounts as they were last looked at, which may be long ago by the time of an answer."""

from __future__ import annotations

import time
from collections.abc import Sequence

from spamscore.config.settings import Config
from spamscore.errors import AccountFault, SpamscoreError, Unreachable
from spamscore.home import Home
from spamscore.learn.training import Stored, Training
from spamscore.lessons.store import Store
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.mailboxes.opening import Opener
from spamscore.mailboxes.roles import Role
from spamscore.scan.scan import Progress, Sighting
from spamscore.scan.tracking import SIDES
from spamscore.sweeping import ledger, mending
from spamscore.sweeping.mover import Mover
from spamscore.sweeping.report import SweepReport

# Routers forget a quiet connection without a word, and finding that out takes two minutes.
_SECONDS_OF_A_QUIET_CONNECTION = 180


class Survey:
    mover: Mover
    _training: Training
    _stored: Stored

    def __init__(
        self, home: Home, config: Config, store: Store, opener: Opener, accounts: Sequence[str]
    ) -> None:
        self.home = home
        self.config = config
        self.store = store
        self.accounts = accounts
        self.failures: dict[str, SpamscoreError] = {}  # by account, at the last look
        self.report = SweepReport()
        self._opener = opener
        self._last_used = time.time()

    def look(self, progress: Progress | None = None) -> None:
        """List the accounts and store what they teach. Raises if none of them can be opened."""
        self.wake()
        self._training = Training(self.home, self.config, self._opened(), progress=progress)
        scan = self._training.scan(resumes_in=self.home)
        self._stored = self._training.store(scan, self.store)
        self.mover = Mover(scan, self.store, self.report)

    def finish_filing(self) -> None:
        """After a look, file the answers that a break has left unfiled."""
        if not (answers := list(filter(ledger.answer_under_way, mending.unfinished(self.mover)))):
            return
        try:
            mending.finish(self.mover, answers)
        except Unreachable:
            raise
        except AccountFault as refusal:
            self.report.add_problems(str(refusal))
        self.look()

    def fit(self) -> None:
        """After a look, bring the model up to date."""
        self.report.add_learning(self._training.finish(self._stored, self.store))

    def wake(self) -> None:
        """Call it before the mailboxes are used."""
        if time.time() - self._last_used > _SECONDS_OF_A_QUIET_CONNECTION:
            self.hang_up()
        self._last_used = time.time()

    def hang_up(self) -> None:
        self._opener.hang_up()

    def copies_of(self, identity: str) -> list[Sighting]:
        """Those in Junk, Unsure or a kept folder, or else any in All Mail."""
        copies = self.mover.scan.sightings.get(identity, [])
        on_a_side = [each for each in copies if each.role in SIDES]
        return on_a_side or [each for each in copies if each.role == Role.ALL_MAIL]

    def _opened(self) -> list[Mailbox]:
        opened, self.failures = [], {}
        for account in self.accounts:
            try:
                opened.append(self._opener.account(account))
            except SpamscoreError as error:
                self.failures[account] = error
        if not opened:
            raise self.failures[self.accounts[0]]
        return opened
