"""What a sweep did."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spamscore.errors import SpamscoreError
from spamscore.learn.report import Report


class Moved(NamedTuple):
    path: str  # where it was
    to: str  # the folder's name
    verdict: str
    bits: float | None
    sender: str
    subject: str


@dataclass
class SweepReport:
    time: float = 0.0
    dry_run: bool = False
    is_undo: bool = False
    learning: Report | None = None  # None if no account could be read
    moved: list[Moved] = field(default_factory=list)
    left: Counter[str] = field(default_factory=Counter)  # judged and not moved, by verdict
    undone: float | None = None  # the time of the sweep that was put back
    has_too_few_lessons: bool = False  # once the mail that was to be judged is left out
    problems: list[str] = field(default_factory=list)
    failures: dict[str, SpamscoreError] = field(default_factory=dict)  # by account, as it was given
    pauses: dict[str, float] = field(default_factory=dict)  # seconds until a watch tries each again
    watched: list[str] = field(default_factory=list)  # accounts whose watch has just (re)started

    def add_learning(self, report: Report) -> None:
        """A sweep may look at its accounts more than once."""
        self.add_problems(*report.problems)
        if first := self.learning:
            report = replace(
                first,
                header=report.header or first.header,
                run=first.run or report.run,
                learned=_sum(first.learned, report.learned),
                relabelled=_sum(first.relabelled, report.relabelled),
                taken_back=first.taken_back + report.taken_back,
            )
        self.learning = report

    def add_problems(self, *problems: str) -> None:
        self.problems = list(dict.fromkeys([*self.problems, *problems]))

    def as_json(self) -> dict[str, object]:
        return {
            "dry_run": self.dry_run,
            "moved": [each._asdict() for each in self.moved],
            "left": dict(self.left),
            "undone": self.undone,
            "learning": self.learning.as_json() if self.learning else None,
            "problems": [*self.problems, *map(str, self.failures.values())],
        }


def _sum(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    return {label: count + second[label] for label, count in first.items()}
