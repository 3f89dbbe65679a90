"""`train`: opens the mail and the store, and learns."""

from __future__ import annotations

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.fit.methods import METHODS
from spamscore.home import Home, HomeLike, Paths
from spamscore.learn.refit import present_header
from spamscore.learn.report import Report
from spamscore.learn.training import Training
from spamscore.lessons.open_store import open_store
from spamscore.mailboxes.opening import Opener
from spamscore.scan.scan import Progress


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
    with Opener(home, config) as opener:
        mailboxes = opener.mailboxes(accounts, spam=spam, ham=ham, unlabelled=unlabelled)
        training = Training(home, config, mailboxes, method, progress, share_refit=share_refit)
        with open_store(home, config, create=not dry_run) as store:
            return training.rehearse(store) if dry_run else training.run(store)
