"""One user's five weeks with a real maildir, real stamps and real cron runs, under faketime.

Cron runs at the end of each day with mail. The user takes up to a day over each step, so a run
finds some messages unseen, some read but not yet moved, and some dealt with, as a frequent cron
would at far greater cost.
"""

import json
import os
import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.corpus import Message, by_class, write_maildir
from bench.filters import Spamscore
from bench.users import Folder, Habit, Step
from spamscore.mail.stamp import scored_stamp, stamped, unscored_stamp

DAY = 86_400
DAYS = 35
DAY_ONE = 1_800_000_000  # Later than the mail of every corpus.
OLD_MAIL_BEGINS, OLD_MAIL_ENDS = DAY_ONE - 90 * DAY, DAY_ONE - 30 * DAY
LONGEST_PAUSE = DAY  # Before each step that the user takes.
MOST_STEPS = 3  # Look, rescue, discard.


@dataclass(frozen=True)
class Periods:
    """The mail of a simulation, each part in delivery order."""

    already_filed: Sequence[Message]
    arriving: Sequence[Message]
    held_back: Sequence[Message]


@dataclass(frozen=True)
class Mistakes:
    spam: int
    spam_missed: int
    ham: int
    ham_junked: int

    @classmethod
    def count(cls, messages: Sequence[Message], junked: set[Message]) -> "Mistakes":
        spam, ham = by_class(messages)
        return cls(
            spam=len(spam),
            spam_missed=len(set(spam) - junked),
            ham=len(ham),
            ham_junked=len(set(ham) & junked),
        )

    @property
    def share_of_spam_junked(self) -> float:
        return 1 - self.spam_missed / self.spam


@dataclass(frozen=True)
class Outcome:
    lived: Mistakes  # Where the arriving mail landed.
    final: Mistakes  # The last model's verdicts on the held-back mail.


@dataclass(frozen=True)
class Verdict:
    is_spam: bool
    is_unsure: bool  # with a score
    stamp: list[str]


@dataclass(frozen=True)
class Plan:
    due: float
    message: Message
    step: Step


class Account:
    """A Maildir++ account, changed as a delivery agent and a mail client change one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._files: dict[Message, Path] = {}
        self._arrivals: dict[Message, int] = {}
        for folder in Folder:
            write_maildir([], path / folder.value)

    def deliver(self, message: Message, raw: bytes, folder: Folder, arrival: float) -> None:
        file = self.path / folder.value / "new" / f"{arrival:.0f}.M{message.position}.bench"
        file.write_bytes(raw)
        os.utime(file, (arrival, arrival))
        self._arrivals[message] = round(file.stat().st_mtime)
        self._files[message] = file

    def follow_moves(self) -> dict[Message, Folder]:
        """Where a sweep has put messages, which have new names there."""
        by_time = {time: message for message, time in self._arrivals.items()}
        moved = {}
        for folder in (Folder.JUNK, Folder.UNSURE):
            for file in (self.path / folder.value).glob("*/*.spamscore*"):
                message = by_time[round(file.stat().st_mtime)]
                if not self._files[message].exists():
                    self._files[message], moved[message] = file, folder
        return moved

    def apply(self, message: Message, step: Step) -> None:
        file = self._files.pop(message)
        if step.folder is None:
            file.unlink()
        else:
            name = f"{file.name.partition(':')[0]}:2,{'S' if step.is_read else ''}"
            self._files[message] = file.rename(self.path / step.folder.value / "cur" / name)


class Simulation:
    def __init__(self, command: str, habit: Habit, scratch: Path, seed: int) -> None:
        self._habit = habit
        self._seed = seed
        self._spamscore = Spamscore(command, scratch / "home")
        self._account = Account(scratch / "Maildir")
        self._plans: list[Plan] = []
        self.junked: set[Message] = set()

    def start_with(self, messages: Sequence[Message]) -> None:
        """Train once on an account that is rightly filed and all read."""
        _, ham = by_class(messages)
        archived = set(ham[: len(ham) // 2])
        for message, arrival in _spread(messages, OLD_MAIL_BEGINS, OLD_MAIL_ENDS).items():
            kept_in = Folder.ARCHIVE if message in archived else Folder.INBOX
            folder = Folder.JUNK if message.spam else kept_in
            self._account.deliver(message, message.path.read_bytes(), folder, arrival)
            self._account.apply(message, Step(folder, is_read=True))
        self._run_at(DAY_ONE, "train")

    def receive(self, messages: Sequence[Message], day_ends: float) -> None:
        """Deliver a day's mail as the procmail recipe does, and plan what the user does with it."""
        if self._habit.is_swept:
            self._receive_and_sweep(messages, day_ends)
            return
        verdicts = self.verdicts(messages) if self._habit.is_stamped else {}
        for message, arrival in _spread(messages, day_ends - DAY, day_ends).items():
            raw = message.path.read_bytes()
            if self._habit.is_stamped:
                raw = b"".join(stamped(raw, (), verdicts[message].stamp))
            folder = Folder.INBOX
            if self._habit.is_filed and verdicts[message].is_spam:
                folder = Folder.JUNK
                self.junked.add(message)
            elif self._habit.has_unsure_folder and verdicts[message].is_unsure:
                folder = Folder.UNSURE
            self._account.deliver(message, raw, folder, arrival)
            self._plan(message, folder, arrival)

    def _receive_and_sweep(self, messages: Sequence[Message], day_ends: float) -> None:
        """One sweep learns from the day before, and files this day's mail ahead of the user."""
        arrivals = _spread(messages, day_ends - DAY, day_ends)
        for message, arrival in arrivals.items():
            self._account.deliver(message, message.path.read_bytes(), Folder.INBOX, arrival)
        options = [] if self._habit.has_unsure_folder else ["--no-unsure"]
        self._run_at(day_ends - DAY, "sweep", *options)
        moved = self._account.follow_moves()
        self.junked |= {message for message, folder in moved.items() if folder is Folder.JUNK}
        for message, arrival in arrivals.items():
            self._plan(message, moved.get(message, Folder.INBOX), arrival)

    def pass_time(self, until: float, *, is_last: bool = False) -> None:
        """The user takes the steps that fall due, and then cron runs."""
        for plan in self._plans:
            if plan.due <= until:
                self._account.apply(plan.message, plan.step)
        self._plans = [plan for plan in self._plans if plan.due > until]
        if self._habit.has_cron and (is_last or not self._habit.is_swept):
            self._run_at(until, "train")

    def verdicts(self, messages: Sequence[Message]) -> dict[Message, Verdict]:
        """What the measured command makes of the messages, with its model as it is now."""
        home = self._spamscore.home
        with tempfile.TemporaryDirectory() as maildir:
            copies = write_maildir(messages, Path(maildir))
            output = self._spamscore.run("classify", "--home", home, "--json", maildir).stdout
        rows = {Path(row["path"]).name: row for row in map(json.loads, output.splitlines())}
        verdicts = {}
        for message, copy in zip(messages, copies, strict=True):
            row = rows[copy.name]
            if "reason" in row:
                stamp = unscored_stamp(row["reason"])
            else:
                stamp = scored_stamp(row["verdict"], row["bits"], row["probability"], rows=[])
            verdicts[message] = Verdict(
                is_spam=row["verdict"] == "spam",
                is_unsure=row["verdict"] == "unsure" and "reason" not in row,
                stamp=stamp,
            )
        return verdicts

    def _plan(self, message: Message, landed_in: Folder, arrival: float) -> None:
        # A seed for each message, so that one changed verdict does not change all later luck.
        chance = random.Random(f"{self._seed} {message.position}")
        due = arrival
        for step in self._habit.steps(is_spam=message.spam, landed_in=landed_in, chance=chance):
            due += chance.uniform(0, LONGEST_PAUSE)
            self._plans.append(Plan(due, message, step))

    def _run_at(self, now: float, *arguments: str) -> None:
        command, home = self._spamscore.command, self._spamscore.home
        # Without NO_FAKE_STAT the files' times would move with the clock, and mail never age.
        clock = ["NO_FAKE_STAT=1", "faketime", "-f", f"{now - time.time():+.0f}"]
        where: list[str | Path] = ["--home", home, "--quiet", self._account.path]
        Spamscore("env", home).run(*clock, command, *arguments, *where)


def live(
    command: str, habit: Habit, mail: Periods, *, days_with_mail: int = DAYS, seed: int = 0
) -> Outcome:
    """Fewer `days_with_mail` cost less: the same mail comes in larger batches, further apart."""
    with tempfile.TemporaryDirectory() as scratch:
        simulation = Simulation(command, habit, Path(scratch), seed)
        simulation.start_with(mail.already_filed)
        total = len(mail.arriving)
        for day in range(days_with_mail):
            first, end = total * day // days_with_mail, total * (day + 1) // days_with_mail
            day_ends = DAY_ONE + DAY * (DAYS * (day + 1) // days_with_mail)
            if first < end:
                simulation.receive(mail.arriving[first:end], day_ends)
            simulation.pass_time(until=day_ends)
        simulation.pass_time(until=DAY_ONE + DAYS * DAY + MOST_STEPS * LONGEST_PAUSE, is_last=True)
        verdicts = simulation.verdicts(mail.held_back)
    junked = {message for message, verdict in verdicts.items() if verdict.is_spam}
    return Outcome(
        lived=Mistakes.count(mail.arriving, simulation.junked),
        final=Mistakes.count(mail.held_back, junked),
    )


def _spread(messages: Sequence[Message], start: float, end: float) -> dict[Message, float]:
    """Evenly spaced times of arrival."""
    gap = (end - start) / len(messages)
    return {message: start + gap * (number + 0.5) for number, message in enumerate(messages)}
