"""The jobs that bench/scale.py times, each as a command and as a call of the API.

As a program, it makes one such call. It imports nothing from bench/, so that an installed
copy's Python can run it.
"""

import json
import sys
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

import spamscore

MOST_FOR_CAMPAIGNS = 2_000  # a full Junk folder
WORD = "offer"


@dataclass(frozen=True, kw_only=True)
class Places:
    home: str
    new_home: str
    backup: str
    account: str
    inbox: str
    newest: str  # the address of the inbox's last message
    junk: str  # another account, with some of the spam
    unseen: str  # the file of a message that no account has
    message_id: str  # of a lesson


class Needs(Enum):
    HOME = auto()  # and nothing else, so the kind of mailbox cannot matter
    MAILBOX = auto()
    MOVING = auto()  # which an mbox cannot do


@dataclass(frozen=True)
class Job:
    name: str
    needs: Needs
    arguments: str  # with fields of `Places`; standard input is the unseen message
    call: Callable[[Places], object] | None = None
    comes_first: str = ""  # "ham" or "spam", to be delivered just before


def _train(at: Places) -> object:
    return spamscore.train(at.account, home=at.home)


def _sweep(at: Places) -> None:
    _exit_on(spamscore.sweep(at.account, home=at.home).failures)


def _review(at: Places) -> None:
    _exit_on(spamscore.review(at.account, home=at.home).failures)


def _exit_on(failures: Mapping[str, Exception]) -> None:
    if failures:
        sys.exit("; ".join(map(str, failures.values())))


def _unseen(at: Places) -> bytes:
    return Path(at.unseen).read_bytes()


JOBS = (
    Job("First `train`", Needs.MAILBOX, "train {account}", _train),
    Job("`train`, nothing changed", Needs.MAILBOX, "train {account}", _train),
    Job("`train`, one message waits", Needs.MAILBOX, "train {account}", _train, comes_first="ham"),
    Job("`sweep`, one new spam", Needs.MOVING, "sweep {account}", _sweep, comes_first="spam"),
    Job("`sweep`, nothing changed", Needs.MOVING, "sweep {account}", _sweep),
    Job("`review`, without a terminal", Needs.MAILBOX, "review {account}", _review),
    Job(
        "`classify` on the inbox",
        Needs.MAILBOX,
        "classify --json {inbox}",
        lambda at: deque(spamscore.classify(at.inbox, at.home), maxlen=0),
    ),
    Job(
        f"`campaigns`, up to {MOST_FOR_CAMPAIGNS:,}",
        Needs.MAILBOX,
        "campaigns {junk}",
        lambda at: spamscore.find_campaigns(at.junk, at.home),
    ),
    Job("`explain` on the newest", Needs.MAILBOX, "explain {newest}"),
    Job(
        "`forget` on the newest",
        Needs.MAILBOX,
        "forget {newest}",
        lambda at: spamscore.forget(at.newest, home=at.home),
    ),
    Job(
        "One delivery",
        Needs.HOME,
        "classify",
        lambda at: spamscore.Classifier(at.home).stamp(_unseen(at)),
    ),
    Job(
        "`explain` on one message",
        Needs.HOME,
        "explain {unseen}",
        lambda at: spamscore.explain(_unseen(at), at.home),
    ),
    Job(
        "One lesson",
        Needs.HOME,
        "train --spam {unseen}",
        lambda at: spamscore.train(spam=at.unseen, home=at.home),
    ),
    Job(
        "`explain --message-id`",
        Needs.HOME,
        "explain --message-id {message_id}",
        lambda at: spamscore.explain_message_id(at.message_id, at.home),
    ),
    Job(
        "`explain --word --lessons`",
        Needs.HOME,
        f"explain --word {WORD} --lessons",
        lambda at: spamscore.explain_words([WORD], at.home, lessons=True),
    ),
    Job(
        "`explain --top`",
        Needs.HOME,
        "explain --top 20",
        lambda at: spamscore.top_words(20, at.home),
    ),
    Job("`status`", Needs.HOME, "status", lambda at: spamscore.status(at.home)),
    Job("`evaluate`", Needs.HOME, "evaluate", lambda at: spamscore.evaluate(home=at.home)),
    Job(
        "`backup`",
        Needs.HOME,
        "backup {backup}",
        lambda at: spamscore.backup(at.backup, home=at.home),
    ),
    Job(
        "`restore`",
        Needs.HOME,
        "restore {backup} --home {new_home}",
        lambda at: spamscore.restore(at.backup, home=at.new_home),
    ),
)

if __name__ == "__main__":
    name, places = sys.argv[1:]
    (call,) = (job.call for job in JOBS if job.name == name and job.call)
    call(Places(**json.loads(places)))
