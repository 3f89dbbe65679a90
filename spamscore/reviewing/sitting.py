"""`review`: learns from the accounts, finds the questions, and takes the answers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.files.lock import Lock
from spamscore.home import Home, HomeLike, Paths, each_path
from spamscore.learn.refit import present_header, refit
from spamscore.lessons.lesson import Label
from spamscore.lessons.open_store import open_store
from spamscore.lessons.sweeps import under_way
from spamscore.mailboxes.opening import Opener
from spamscore.reviewing.answer import Answer
from spamscore.reviewing.asking import questions
from spamscore.reviewing.filing import Filed, Filer
from spamscore.reviewing.known_accounts import known_accounts
from spamscore.reviewing.question import Question
from spamscore.reviewing.skipped import remember_skipped, skipped_in
from spamscore.reviewing.survey import Survey
from spamscore.scan.scan import Progress
from spamscore.sweeping.sweep import spelled_out

QUESTIONS = 20  # a few minutes' work


@dataclass(frozen=True)
class Review:
    questions: list[Question]
    problems: list[str]
    failures: dict[str, SpamscoreError]  # by account; the questions are from the others

    def as_json(self) -> dict[str, object]:
        return {
            "questions": [each.as_json() for each in self.questions],
            "problems": [*self.problems, *map(str, self.failures.values())],
        }


def review(
    accounts: Paths = (),
    *,
    home: HomeLike = None,
    count: int = QUESTIONS,
    progress: Progress | None = None,
) -> Review:
    """Learn from the accounts, and list the mail that is most worth an answer. It moves nothing."""
    with _surveyed(accounts, Home(home), progress) as survey:
        return _review_of(survey, count)


class _Turn(NamedTuple):
    question: Question
    answer: Answer | None  # None if it was skipped


class Sitting:
    """The questions of a review, one at a time. Leaving its `with` block refits the model."""

    def __init__(
        self,
        accounts: Paths = (),
        *,
        home: HomeLike = None,
        count: int = QUESTIONS,
        progress: Progress | None = None,
    ) -> None:
        home = Home(home)
        with ExitStack() as stack:
            stack.enter_context(_as_only_review(home))
            self._survey = stack.enter_context(_surveyed(accounts, home, progress))
            self._survey.finish_filing()
            self.review = _review_of(self._survey, count)
            self._opened = stack.pop_all()
        self._filer = Filer(self._survey)
        self._turns: list[_Turn] = []
        self._skipped_before = skipped_in(home)
        self._needs_refit = False

    def __enter__(self) -> Sitting:
        return self

    def __exit__(self, *_: object) -> None:
        with self._opened:
            if self._needs_refit:
                refit(self._survey.home, self._survey.config, self._survey.store)
                self._file_what_is_left()

    @property
    def position(self) -> int:
        """How many questions have been answered or skipped."""
        return len(self._turns)

    @property
    def question(self) -> Question | None:
        """The one that is open, or None after the last."""
        remaining = self.review.questions[self.position :]
        return remaining[0] if remaining else None

    @property
    def answers(self) -> list[Label]:
        """Those that stand."""
        return [answer.label for _, answer in self._turns if answer and answer.is_stored]

    def answer(self, label: str) -> Filed:
        """Store `spam` or `ham` as a told lesson, file the message, and go on to the next."""
        question = self._open_question()
        answer = Answer(question.identity, Label(label))
        self._needs_refit = True
        self._turns.append(_Turn(question, answer))
        return self._filer.file(answer)

    def skip(self) -> None:
        self._turns.append(_Turn(self._open_question(), None))
        self._remember_skips()

    def undo(self) -> Filed | None:
        """Take back the last answer or skip, whose question is then open. None for a skip."""
        if not self._turns:
            raise SpamscoreError("there is nothing to undo")
        answer = self._turns[-1].answer
        filed = self._filer.undo(answer) if answer else None
        self._turns.pop()
        self._remember_skips()
        return filed

    def _open_question(self) -> Question:
        if not self.question:
            raise SpamscoreError("no question is left")
        return self.question

    def _remember_skips(self) -> None:
        skipped = [question.identity for question, answer in self._turns if not answer]
        remember_skipped(self._survey.home, [*self._skipped_before, *skipped])

    def _file_what_is_left(self) -> None:
        """An interruption may have cut a move short, and left a server's answer half read."""
        if under_way(self._survey.store.notes()):
            self._survey.hang_up()
            with suppress(SpamscoreError):  # then it is left to the next review or sweep
                self._survey.look()
                self._survey.finish_filing()
                self._survey.fit()


@contextmanager
def _as_only_review(home: Home) -> Iterator[None]:
    """While it holds, sweeps leave the moves of answers alone. They wait for nothing."""
    home.create()
    try:
        lock = Lock(home.lock("review"), wait=False)
    except BlockingIOError:
        raise SpamscoreError("another review of this home is open: quit that one first") from None
    with lock:
        Lock(home.lock("sweep")).release()  # one that is under way may be finishing such a move
        yield


@contextmanager
def _surveyed(accounts: Paths, home: Home, progress: Progress | None) -> Iterator[Survey]:
    config = Config(home.config)
    present_header(home)  # refuses a later version's home
    with open_store(home, config, create=True) as store, Opener(home, config) as opener:
        if not (accounts := each_path(accounts) or known_accounts(home, config, store)):
            raise SpamscoreError("give an account: imaps://USER@HOST, or a maildir")
        survey = Survey(home, config, store, opener, spelled_out(accounts, opener))
        survey.look(progress)
        yield survey


def _review_of(survey: Survey, count: int) -> Review:
    if count < 1:
        raise SpamscoreError("the count of questions must be at least 1")
    survey.fit()
    found = questions(survey, count, skipped=set(skipped_in(survey.home)))
    return Review(found, list(survey.report.problems), dict(survey.failures))
