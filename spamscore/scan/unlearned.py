"""Mail labelled as `train` would label it in a new home, for commands that only measure."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.home import Home
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.sqlite import SqliteStore
from spamscore.mailboxes.mailbox import Mailbox
from spamscore.scan.decide import decide
from spamscore.scan.plan import Plan
from spamscore.scan.scan import Progress, Scan


class Unlearned(NamedTuple):
    scan: Scan
    plan: Plan
    lessons: list[Lesson]  # those that would have a label


def label_without_learning(
    mailboxes: Sequence[Mailbox], home: Home, config: Config, progress: Progress | None = None
) -> Unlearned:
    scan = Scan(home, mailboxes, config.folders, progress)
    with closing(SqliteStore(None)) as empty:
        plan = decide(scan, empty, home)
    return Unlearned(scan, plan, [lesson for lesson in plan.lessons.values() if lesson.label])
