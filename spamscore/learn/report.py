"""What a run did."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from spamscore.model.format import Header


class FolderCount(NamedTuple):
    name: str
    role: str
    messages: int


class Correction(NamedTuple):
    path: str
    label: str
    bits_before: float
    bits_after: float
    verdict_after: str


class Report:
    def __init__(self, model: str, dry_run: bool = False) -> None:
        self.model = model  # its path
        self.dry_run = dry_run
        self.run: int | None = None  # None when nothing changed
        self.learned = {"spam": 0, "ham": 0}
        self.relabelled = {"spam": 0, "ham": 0}  # by the new label
        self.known = 0
        self.waiting = 0
        self.unlabelled = 0
        self.forgotten = 0
        self.skipped: dict[str, int] = {}  # by reason
        self.problems: list[str] = []
        self.folders: list[FolderCount] = []
        self.correction: Correction | None = None
        self.header: Header | None = None  # the model's; None if another run will refit

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] = self.skipped.get(reason, 0) + count

    def changed(self) -> dict[str, int]:
        """The counts that the record of runs keeps."""
        learned, relabelled = sum(self.learned.values()), sum(self.relabelled.values())
        return {"learned": learned, "relabelled": relabelled, "unlabelled": self.unlabelled}

    def as_json(self) -> dict[str, object]:
        header: Mapping[str, object] = self.header or {}
        return {
            "run": self.run,
            "dry_run": self.dry_run,
            **self.changed(),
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
            "method": header.get("method"),
            "spam": header.get("spam"),
            "ham": header.get("ham"),
            "words": header.get("word_count"),
            "unlabelled_mail": header.get("unlabelled"),
        }
