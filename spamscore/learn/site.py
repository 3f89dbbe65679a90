"""Learns from every account of a site, each in a process of its own, so that none stops another."""

from __future__ import annotations

import multiprocessing
import os
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from multiprocessing.connection import Connection

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.home import Home
from spamscore.learn.site_account import Outcome, learn_from
from spamscore.learn.spool import Spool, is_under_way
from spamscore.mailboxes.imap.doveadm import dovecot_users

_SECONDS_BETWEEN_ROUNDS = 600  # as in the cron recipe
_SECONDS_BETWEEN_TRIES = 10  # to list the users, as while Dovecot starts
_SECONDS_FOR_AN_ACCOUNT = 1800  # many times the first reading of a large one
_SECONDS_BETWEEN_LOOKS = 0.1
_USERS_AT_ONCE = 3  # so that one slow account holds up no other's moves; each fit needs memory

# Work that gives None whenever it waits, so that other work can take a turn.
_Turns = Iterator[Outcome | None]


def train_site(site: Home, users: Sequence[str] = ()) -> Iterator[Outcome]:
    """One round of these users, or of all."""
    _check_is_a_site(site)
    return filter(None, _round(site, users))


def watch_site(site: Home) -> Iterator[Outcome]:
    """Round after round and, beside them, each user who has just moved mail. It never ends."""
    _check_is_a_site(site)
    return filter(None, chain.from_iterable(zip(_rounds(site), _after_moves(site), strict=True)))


def _check_is_a_site(home: Home) -> None:
    """Or a forgotten --home would copy every user's words to where no server reads them."""
    if not os.path.isdir(home.users):
        raise SpamscoreError(
            f"cannot find the folder {home.users}: give --home the site's home, and run this as"
            " root or as the mail's owner"
        )


def _round(site: Home, users: Sequence[str]) -> _Turns:
    config = Config(site.config)
    config.check_for_learning()
    known = dovecot_users()
    if unknown := [each for each in users if each not in known]:
        raise SpamscoreError(f"Dovecot has no user {unknown[0]}: doveadm user '*' lists them")
    strangers = (each for each in config.teachers if each not in known)
    yield Outcome("", problems=[f"the teacher {each} is no user of Dovecot" for each in strangers])
    for user in users or known:
        yield from _apart(user, site)
    Spool(site).remove_old_files()


def _rounds(site: Home) -> _Turns:
    while True:
        pause = _SECONDS_BETWEEN_ROUNDS
        try:
            yield from _round(site, ())
        except SpamscoreError as error:
            yield Outcome("", problems=[str(error)], has_failed=True)
            pause = _SECONDS_BETWEEN_TRIES
        end = time.monotonic() + pause
        while time.monotonic() < end:
            yield None


def _after_moves(site: Home) -> _Turns:
    spool = Spool(site)
    last_tried: dict[str, str] = {}  # each user's newest file; after a failure, rounds try again
    at_work: dict[str, _Turns] = {}  # by user
    while True:
        for user, moves in spool.by_user().items():
            is_due = not is_under_way(moves) and last_tried.get(user) != moves[-1].path
            if is_due and user not in at_work and len(at_work) < _USERS_AT_ONCE:
                last_tried[user] = moves[-1].path
                at_work[user] = _apart(user, site)
        for user, turns in list(at_work.items()):
            if outcome := next(turns):
                del at_work[user]
                yield outcome
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        yield None


def _apart(user: str, site: Home) -> _Turns:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_learn_and_send, args=(user, site, sender))
    process.start()
    sender.close()
    deadline = time.monotonic() + _SECONDS_FOR_AN_ACCOUNT
    try:
        while not receiver.poll(_SECONDS_BETWEEN_LOOKS) and time.monotonic() < deadline:
            yield None
        outcome = receiver.recv() if receiver.poll() else _failure(user, "it took too long to read")
    except EOFError:
        outcome = _failure(user, "its learner crashed or was killed")
    finally:
        process.kill()
        process.join()
        receiver.close()
    yield outcome


def _learn_and_send(user: str, site: Home, sender: Connection) -> None:
    try:
        sender.send(learn_from(user, site))
    except (SpamscoreError, OSError) as error:
        sender.send(_failure(user, str(error)))


def _failure(user: str, problem: str) -> Outcome:
    return Outcome(user, problems=[problem], has_failed=True)
