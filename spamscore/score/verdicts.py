"""A verdict for each message in files and folders."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from spamscore.config.settings import Config
from spamscore.home import Home, HomeLike, Paths
from spamscore.mail.message import Message
from spamscore.mail.read import read_message
from spamscore.mailboxes.addresses import STANDARD_INPUT
from spamscore.mailboxes.mailbox import Entry, RawMessage, Result
from spamscore.mailboxes.opening import Opener
from spamscore.model.tally import Evidence, Tally
from spamscore.parallel import TwoSteps
from spamscore.score.classifier import Classifier
from spamscore.score.sender import lesson_tally
from spamscore.words import words_of

if TYPE_CHECKING:
    from spamscore.lessons.lesson import Lesson

# From here, reading the whole model is quicker than asking the index for each message.
MANY_MESSAGES = 300
_MANY_BYTES = 5_000_000


class Verdict(NamedTuple):
    path: str
    verdict: str
    bits: float
    probability: float
    strongest: list[Evidence]
    reason: str  # why the verdict is unsure whatever the bits say
    is_overruled: bool = False  # a rule of the user's gave the verdict, against the model


def verdict_from(tally: Tally, path: str, *, strongest: int = 0) -> Verdict:
    return Verdict(
        path=path,
        verdict=tally.verdict,
        bits=tally.bits,
        probability=tally.probability,
        strongest=tally.strongest(strongest) if strongest else [],
        reason=tally.reason,
        is_overruled=tally.is_overruled,
    )


class Unread(NamedTuple):
    path: str
    problem: str


class Scored(NamedTuple):
    path: str
    message: Message
    tally: Tally


class _Read(NamedTuple):
    path: str
    message: Message


class _WithWords(NamedTuple):
    path: str
    message: Message
    words: list[str]


def tally_of_lesson(classifier: Classifier, lesson: Lesson, words: bytes) -> Tally:
    """The tally of a message whose bytes are not at hand, and so without any sensors."""
    return lesson_tally(classifier.model, lesson, words.decode().split("\n"), classifier.thresholds)


def map_tallies(
    work: Callable[[Scored], Result], paths: Paths, home: HomeLike = None
) -> Iterator[Result | Unread]:
    """`work` for each message in order. It may run in another process."""
    home = Home(home)
    with ExitStack() as until_read:
        opener = until_read.enter_context(Opener(home, Config(home.config)))
        selection = opener.selection(paths)
        classifier = Classifier(home, many=_are_many(selection.entries))
        _ = classifier.model  # without one, fail before any output

        def score(read: _WithWords | Unread) -> Result | Unread:
            if isinstance(read, Unread):
                return read
            return work(Scored(read.path, read.message, classifier.tally(read.message, read.words)))

        steps = TwoSteps(_read, TwoSteps(_with_words, score))
        return _then_closing(selection.map(steps), until_read.pop_all())


def _read(found: RawMessage) -> _Read | Unread:
    if found.fault:
        return Unread(found.where, found.fault.reason)
    return _Read(path=found.where, message=read_message(found.raw))


def _with_words(read: _Read | Unread) -> _WithWords | Unread:
    if isinstance(read, Unread):
        return read
    return _WithWords(path=read.path, message=read.message, words=words_of(read.message))


def _are_many(entries: Sequence[Entry]) -> bool:
    size = sum(_MANY_BYTES if each.address == STANDARD_INPUT else each.size for each in entries)
    return len(entries) >= MANY_MESSAGES or size > _MANY_BYTES


def _then_closing(results: Iterator[Result], opened: ExitStack) -> Iterator[Result]:
    with opened:
        yield from results


def classify(
    paths: Paths, home: HomeLike = None, *, strongest: int = 0
) -> Iterator[Verdict | Unread]:
    """A verdict for each message at the paths, with that many of its strongest words."""

    def verdict(scored: Scored) -> Verdict:
        return verdict_from(scored.tally, scored.path, strongest=strongest)

    return map_tallies(verdict, paths, home)
