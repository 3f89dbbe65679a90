"""An evaluation: gather the mail, replay it, and look for wrong labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.evaluation.corpus_list import from_corpus_list, is_corpus_list
from spamscore.evaluation.embedding import embedding_of_method
from spamscore.evaluation.jobs import Jobs
from spamscore.evaluation.labelled import LabelledMail, from_mailboxes, from_store
from spamscore.evaluation.misfiled import doubts_about
from spamscore.evaluation.result import Evaluation, Replay, replay_of
from spamscore.evaluation.trials import (
    check_enough,
    held_out_trials,
    is_enough_for_a_replay,
    outcome_of,
    replay_trials,
)
from spamscore.fit.methods import DEFAULT_METHOD, EVERY_METHOD, METHODS
from spamscore.home import Home, HomeLike, Paths, StrPath, each_path
from spamscore.lessons.lesson import Label
from spamscore.lessons.open_store import open_store
from spamscore.mailboxes.opening import Opener
from spamscore.scan.scan import Progress

# Called with what is being done, how much of it is done, and the total if that is known.
Activity = Callable[[str, int, int | None], None]


def evaluate(
    paths: Paths = (),
    *,
    spam: Paths = (),
    ham: Paths = (),
    home: HomeLike = None,
    method: str | None = None,
    misfiled: int = 10,
    progress: Activity = lambda *_: None,
) -> Evaluation:
    """Replay accounts and labelled paths, or one index file, or else the home's lessons.

    `method` is the home's unless given, and "all" compares them. `misfiled` is the most
    suspects to list.
    """
    home = Home(home)
    config = Config(home.config)
    config.check_for_learning()
    if method not in (None, EVERY_METHOD, *METHODS):
        raise SpamscoreError(f"no method {method!r}: choose from {', '.join(METHODS)} or all")
    mail = _given_mail(
        each_path(paths),
        each_path(spam),
        each_path(ham),
        home,
        config,
        partial(progress, "Reading"),
    )
    with open_store(home, config) as store:
        usual = store.notes().get("method", DEFAULT_METHOD)
        mail = mail or from_store(home, store)
    methods = [*dict.fromkeys([usual, *METHODS])] if method == EVERY_METHOD else [method or usual]

    check_enough(mail.lessons)
    in_order = is_enough_for_a_replay(mail.lessons)
    trials = replay_trials(mail.lessons) if in_order else held_out_trials(mail.lessons)

    jobs = Jobs()
    size = len(mail.lessons)
    outcomes = {
        name: [
            jobs.add(partial(outcome_of, mail, config, name, trial), lessons=len(trial.learned))
            for trial in trials
        ]
        for name in methods
    }
    embeddings = {
        name: jobs.add(partial(embedding_of_method, mail, config, name), lessons=size)
        for name in (methods if method == EVERY_METHOD else [])
    }
    doubting = partial(doubts_about, mail, config, methods[0], misfiled)
    doubts = jobs.add(doubting, lessons=2 * size) if misfiled else None  # it may fit twice
    jobs.run(partial(progress, "Testing"))

    replays = [
        replay_of(
            name,
            [step.result for step in steps],
            mail.is_spam,
            in_order=in_order,
            doubted=doubts.result.doubted if doubts else np.zeros(0, np.intp),
            naive_bayes=embeddings[name].result if embeddings else None,
        )
        for name, steps in outcomes.items()
    ]
    scored = sum(len(trial.scored) for trial in trials)
    return Evaluation(
        spam=int(mail.is_spam.sum()),
        ham=int((~mail.is_spam).sum()),
        scored=scored,
        in_order=in_order,
        home_method=usual,
        replays=replays,
        misfiled=doubts.result.suspects if doubts else [],
        doubted=len(doubts.result.doubted) if doubts else None,
        problems=_problems(mail, config, replays[0], unscored=size - scored),
    )


def _problems(mail: LabelledMail, config: Config, replay: Replay, *, unscored: int) -> list[str]:
    problems = [*config.problems, *mail.problems]
    if config.sensors:
        problems.append("the sensors in config.toml are left out of these scores")
    early = Label.HAM if mail.is_spam[-1] else Label.SPAM
    if replay.roc_error is None:
        problems.append(
            f"all the {early} is among the first {unscored:,} messages, which"
            " are only learned: give spam and ham from the same period"
        )
    elif np.count_nonzero(np.diff(mail.is_spam)) == 1:
        problems.append(
            f"all the {early} comes first, and its age alone may give it away:"
            " give spam and ham from the same period"
        )
    return problems


def _given_mail(
    paths: Sequence[StrPath],
    spam: Sequence[StrPath],
    ham: Sequence[StrPath],
    home: Home,
    config: Config,
    progress: Progress,
) -> LabelledMail | None:
    if any(map(is_corpus_list, paths)):
        if len(paths) > 1 or spam or ham:
            raise SpamscoreError("an index sets the order of all the mail: give it alone")
        return from_corpus_list(paths[0], progress)
    with Opener(home, config) as opener:
        mailboxes = opener.mailboxes(paths, spam=spam, ham=ham)
        return from_mailboxes(mailboxes, home, config, progress) if mailboxes else None
