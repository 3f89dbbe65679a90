"""An evaluation: gather the mail, replay it, and look for wrong labels."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

import numpy as np

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.evaluation.corpus_list import from_corpus_list, is_corpus_list
from spamscore.evaluation.labelled import LabelledMail, from_mailboxes, from_store
from spamscore.evaluation.result import Evaluation, most_likely_misfiled, replay_of
from spamscore.evaluation.trials import Outcome, Trial, held_out_trials, replay_trials, run_trials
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

    steps = replay_trials(mail.lessons)
    folds = held_out_trials(mail.lessons) if misfiled else []
    jobs = [(name, step) for name in methods for step in steps]
    jobs += [(methods[0], fold) for fold in folds]
    outcomes = _with_progress(run_trials(mail, config, jobs), jobs, progress)
    is_spam = np.array([lesson.label == Label.SPAM for lesson in mail.lessons])
    found = iter(outcomes)
    replays = [replay_of(m, [*islice(found, len(steps))], is_spam) for m in methods]
    held_out = np.zeros(len(is_spam))
    for fold, outcome in zip(folds, found, strict=True):
        held_out[fold.scored] = outcome.bits

    first = len(steps[0].learned)
    problems = [*config.problems, *mail.problems]
    if config.sensors:
        problems.append("the sensors in config.toml are left out of these scores")
    if replays[0].roc_error is None:
        early = Label.HAM if is_spam[-1] else Label.SPAM
        problems.append(
            f"all the {early} is among the first {first:,} messages, which"
            " are only learned: give spam and ham from the same period"
        )
    return Evaluation(
        spam=int(is_spam.sum()),
        ham=int((~is_spam).sum()),
        scored=len(is_spam) - first,
        replays=replays,
        misfiled=most_likely_misfiled(mail.lessons, is_spam, held_out, misfiled),
        problems=problems,
    )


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


def _with_progress(
    results: Iterable[Outcome], jobs: Sequence[tuple[str, Trial]], progress: Activity
) -> list[Outcome]:
    costs = np.cumsum([len(trial.learned) for _, trial in jobs]).tolist()
    outcomes = []
    for done, outcome in zip(costs, results, strict=True):
        outcomes.append(outcome)
        progress("Replaying", done, costs[-1])
    return outcomes
