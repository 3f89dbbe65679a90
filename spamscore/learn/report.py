"""What a run did."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from spamscore.learn.correction import Correction
from spamscore.lessons.lesson import Label
from spamscore.model.schema import Header
from spamscore.scan.counting import FolderCount
from spamscore.scan.plan import Change, Plan


def _none_of_either() -> dict[str, int]:
    return {label.value: 0 for label in Label}


@dataclass(frozen=True, kw_only=True)
class Report:
    model: str  # its path
    header: Header | None  # the model's; None if there is none, or another run will refit
    dry_run: bool = False
    run: int | None = None  # None when no lesson changed
    learned: dict[str, int] = field(default_factory=_none_of_either)
    relabelled: dict[str, int] = field(default_factory=_none_of_either)  # by the new label
    taken_back: int = 0
    unlabelled: int = 0
    forgotten: int = 0
    known: int = 0
    waiting: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # by reason
    folders: list[FolderCount] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    correction: Correction | None = None

    def as_json(self) -> dict[str, object]:
        header = self.header
        return {
            "run": self.run,
            "dry_run": self.dry_run,
            "learned": sum(self.learned.values()),
            "relabelled": sum(self.relabelled.values()),
            "taken_back": self.taken_back,
            "unlabelled": self.unlabelled,
            "learned_as": self.learned,
            "relabelled_as": self.relabelled,
            "known": self.known,
            "waiting": self.waiting,
            "forgotten": self.forgotten,
            "skipped": sum(self.skipped.values()),
            "skipped_because": self.skipped,
            "problems": self.problems,
            "folders": [folder._asdict() for folder in self.folders],
            "correction": self.correction._asdict() if self.correction else None,
            "model": self.model,
            "method": header and header["method"],
            "spam": header and header["spam"],
            "ham": header and header["ham"],
            "words": header and header["word_count"],
            "unlabelled_mail": header and header.get("unlabelled"),
        }


def by_label(plan: Plan, change: Change) -> dict[str, int]:
    """How many lessons the change left with each label."""
    changed = (identity for identity, found in plan.changes.items() if found == change)
    return _none_of_either() | Counter(plan.lessons[identity].state for identity in changed)
