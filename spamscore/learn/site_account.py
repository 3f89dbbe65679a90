"""Learns from one user's account on a Dovecot site."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.files.lock import Lock
from spamscore.home import Home, home_of_user
from spamscore.learn.moves import store_moves
from spamscore.learn.refit import present_header
from spamscore.learn.spool import Spool, SpooledMove, is_under_way
from spamscore.learn.training import Training
from spamscore.lessons.open_store import open_store
from spamscore.mailboxes.imap.address import DOVECOT
from spamscore.mailboxes.opening import Opener
from spamscore.model.schema import Header

_SECONDS_BETWEEN_LOOKS = 0.1


class Outcome(NamedTuple):
    user: str  # empty for a problem of the whole site
    has_changed: bool = False  # a lesson of the user's
    header: Header | None = None  # of their model
    problems: Sequence[str] = ()
    has_failed: bool = False


def learn_from(user: str, site: Home) -> Outcome:
    """Into the user's own home, and into the site's if the user is one of its teachers."""
    own = home_of_user(user, site.users)
    if not own:
        raise SpamscoreError("this name cannot have a home, so the site's model scores its mail")
    own.create()
    with Lock(own.lock("account")):
        moves = _finished_moves(user, site)
        outcome = _learn_into(own, user, moves)
        if user in Config(site.config).teachers:
            of_site = _learn_into(site, user, moves).problems
            problems = [f"for the site's model: {problem}" for problem in of_site]
            outcome = outcome._replace(problems=[*outcome.problems, *problems])
        for move in moves:
            move.remove()
    return outcome


def _finished_moves(user: str, site: Home) -> list[SpooledMove]:
    spool = Spool(site)
    while is_under_way(moves := spool.by_user()[user]):
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return moves


def _learn_into(home: Home, user: str, moves: Sequence[SpooledMove]) -> Outcome:
    config = Config(home.config)
    config.check_for_learning()
    present_header(home)  # refuses a later version's home
    with Opener(home, config) as opener:
        training = Training(
            home, config, [opener.account(f"{DOVECOT}://{user}")], asks_for_more=False
        )
        with open_store(home, config, create=True) as store:
            of_moves = store_moves(moves, training, store) if moves else None
            report = training.run(store)
    problems = [*(of_moves.problems if of_moves else ()), *report.problems]
    return Outcome(
        user,
        has_changed=bool(report.run or (of_moves and of_moves.plan.changes)),
        header=report.header,
        problems=list(dict.fromkeys(problems)),
    )
