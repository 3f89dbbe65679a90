"""spamscore and bogofilter behind one interface, each driven through its own command."""

import json
import math
import re
import subprocess
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.corpus import Message, by_class, write_maildir


class FilterError(Exception):
    """A filter failed, or did not take each file as one message."""


@dataclass(frozen=True)
class Score:
    bits: float
    probability: float
    verdict: str

    @property
    def junked(self) -> bool:
        return self.verdict == "spam"


@dataclass(frozen=True)
class Filter(ABC):
    """A program with its state in `home`."""

    command: str
    home: Path

    @abstractmethod
    def learn_maildir(self, spam: Path, ham: Path) -> None:
        """Add two maildirs, either of which may be empty, to what is already learned."""

    @abstractmethod
    def score_maildir(self, maildir: Path) -> list[tuple[str, Score]]:
        """The path and score of each message, in any order."""

    def learn(self, messages: Sequence[Message]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            folders = Path(scratch, "spam"), Path(scratch, "ham")
            for part, folder in zip(by_class(messages), folders, strict=True):
                write_maildir(part, folder)
            self.learn_maildir(*folders)

    def score(self, messages: Sequence[Message]) -> list[Score]:
        """One score for each message, in the same order."""
        with tempfile.TemporaryDirectory() as scratch:
            maildir = Path(scratch, "mail")
            names = [copy.name for copy in write_maildir(messages, maildir)]
            found = [(Path(path).name, score) for path, score in self.score_maildir(maildir)]
        if sorted(name for name, _ in found) != sorted(names):
            raise FilterError(
                f"{self.command}: {len(found)} scores do not match {len(names)} files"
            )
        scores = dict(found)
        return [scores[name] for name in names]

    def run(
        self, *arguments: str | Path, success: Sequence[int] = (0,)
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [self.command, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if done.returncode not in success:
            raise FilterError(f"{self.command} exited {done.returncode}: {done.stderr.strip()}")
        return done


class Spamscore(Filter):
    def learn_maildir(self, spam: Path, ham: Path) -> None:
        sources: list[str | Path] = []
        for option, maildir in (("--spam", spam), ("--ham", ham)):
            if _count(maildir):  # The command rejects an empty folder as a mistake.
                sources += [option, maildir]
        self.run("train", "--home", self.home, "--quiet", *sources)

    def score_maildir(self, maildir: Path) -> list[tuple[str, Score]]:
        output = self.run("classify", "--home", self.home, "--json", maildir).stdout
        found = []
        for row in map(json.loads, filter(None, output.split("\n"))):
            if row.get("bits") is None:
                raise FilterError(f"{self.command} gave no score: {row}")
            score = Score(row["bits"], row["probability"], row["verdict"])
            found.append((row["path"], score))
        return found


class Bogofilter(Filter):
    # Its defaults, as `bogofilter -C -Q` shows; -TT prints no verdict.
    SPAM_CUTOFF = 0.99
    HAM_CUTOFF = 0.45

    def learn_maildir(self, spam: Path, ham: Path) -> None:
        for option, maildir in (("-s", spam), ("-n", ham)):
            if files := _count(maildir):
                report = self.run("-C", "-d", self.home, "-v", option, "-B", maildir).stderr
                learned = sum(map(int, re.findall(r"(\d+) messages?", report)))
                if learned != files:
                    raise FilterError(f"bogofilter learned {learned} messages from {files} files")

    def score_maildir(self, maildir: Path) -> list[tuple[str, Score]]:
        # Exit codes 0 to 2 are the last message's verdict.
        output = self.run("-C", "-d", self.home, "-TT", "-B", maildir, success=(0, 1, 2)).stdout
        found = []
        for line in output.splitlines():
            path, spamicity = line.rsplit(maxsplit=1)
            p = float(spamicity)
            verdict = (
                "spam" if p >= self.SPAM_CUTOFF else "ham" if p <= self.HAM_CUTOFF else "unsure"
            )
            found.append((path, Score(_bits(p), p, verdict)))
        return found


@dataclass(frozen=True)
class Program:
    """A filter that is installed and has learned nothing."""

    kind: type[Spamscore] | type[Bogofilter]
    command: str

    @property
    def name(self) -> str:
        return self.kind.__name__.lower()

    @contextmanager
    def fresh(self) -> Iterator[Filter]:
        """The filter in a scratch home, which is removed afterwards."""
        with tempfile.TemporaryDirectory() as home:
            yield self.kind(self.command, Path(home))


def _count(maildir: Path) -> int:
    return sum(1 for _ in (maildir / "cur").iterdir())


def _bits(probability: float) -> float:
    if 0 < probability < 1:
        return math.log2(probability / (1 - probability))
    return math.copysign(math.inf, probability - 0.5)
