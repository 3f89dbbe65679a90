"""A verdict for each message in files and folders."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from spamscore.home import HomeLike, StrPath
from spamscore.mailboxes.mail_files import STANDARD_INPUT, Stored
from spamscore.mailboxes.sources import files_at, map_messages
from spamscore.model.tally import Evidence, Tally
from spamscore.score.classifier import Classifier

Result = TypeVar("Result")

_MANY_FILES = 300
_MANY_BYTES = 5_000_000


class Verdict(NamedTuple):
    path: str
    verdict: str
    bits: float
    probability: float
    strongest: list[Evidence]
    reason: str  # why the verdict is unsure whatever the bits say


class Unread(NamedTuple):
    path: str
    problem: str


def map_tallies(
    work: Callable[[str, Tally], Result], paths: Iterable[StrPath], home: HomeLike = None
) -> Iterator[Result | Unread]:
    """`work(path, tally)` for each message in order. It may run in another process."""
    files = files_at(paths)
    size = sum(_MANY_BYTES if file.path == STANDARD_INPUT else file.size for file in files)
    classifier = Classifier(home, many=len(files) >= _MANY_FILES or size > _MANY_BYTES)
    _ = classifier.model  # without one, fail before any output

    def score(stored: Stored) -> Result | Unread:
        if stored.problem:
            return Unread(stored.where, stored.problem)
        return work(stored.where, classifier.tally(stored.raw))

    return map_messages(score, files)


def classify(
    paths: Iterable[StrPath], home: HomeLike = None, *, strongest: int = 0
) -> Iterator[Verdict | Unread]:
    """A verdict for each message at the paths, with that many of its strongest words."""

    def verdict(path: str, tally: Tally) -> Verdict:
        words = tally.strongest(strongest) if strongest else []
        return Verdict(path, tally.verdict, tally.bits, tally.probability, words, tally.reason)

    return map_tallies(verdict, paths, home)
