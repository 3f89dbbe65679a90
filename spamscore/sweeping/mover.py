"""Moves messages and keeps the ledger in step, so that a break at any point can be mended."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spamscore.lessons.lesson import Lesson, Stage
from spamscore.lessons.store import Store
from spamscore.mailboxes.mailbox import CopyMark
from spamscore.scan.scan import Scan, Sighting
from spamscore.sweeping import ledger
from spamscore.sweeping.report import Moved, SweepReport

_AT_ONCE = 500  # moves between two writes of the lessons


@dataclass(frozen=True)
class Mover:
    scan: Scan
    store: Store
    report: SweepReport

    def move(
        self,
        copies: Mapping[str, Sequence[Sighting]],
        begin: ledger.Change,
        *,
        target: str,
        name: str,
    ) -> None:
        identities = list(copies)
        for start in range(0, len(identities), _AT_ONCE):
            some = identities[start : start + _AT_ONCE]
            begun = ledger.enter(self.store, some, begin)
            self.carry_out({key: copies[key] for key in some if key in begun}, target, name=name)

    def carry_out(
        self, copies: Mapping[str, Sequence[Sighting]], target: str, *, name: str
    ) -> list[str]:
        """Make moves that have been entered, all in one mailbox. Returns those that were made."""
        listed = [each for own in copies.values() for each in own]
        if not listed:
            return []
        moved = set(listed[0].mailbox.move([each.entry for each in listed], target))
        done = [key for key, own in copies.items() if all(each.entry in moved for each in own)]
        untouched = [key for key, own in copies.items() if not any(e.entry in moved for e in own)]
        self.confirm(done, to=name)
        self.call_off(untouched)
        return done

    def confirm(self, identities: Sequence[str], *, to: str) -> None:
        before = self.store.lessons(identities)
        moved = ledger.enter(self.store, identities, ledger.as_moved)
        for identity in filter(moved.__contains__, identities):
            swept = None if ledger.answer_under_way(before[identity]) else moved[identity].swept
            # A sweep may finish an undo's move, and an undo a sweep's.
            if swept and (swept.stage == Stage.RETURNED) == self.report.is_undo:
                self.note(moved[identity], to=to)

    def call_off(self, identities: Sequence[str]) -> None:
        ledger.enter(self.store, identities, ledger.as_not_moved)

    def live_copies(self, lesson: Lesson, folder: str) -> list[Sighting]:
        copies = self.scan.sightings.get(lesson.identity, [])
        return [
            each for each in copies if each.folder.address == folder and not each.flags.is_deleted
        ]

    def note(self, lesson: Lesson, *, to: str) -> None:
        self.report.moved.append(
            Moved(
                path=lesson.origin,
                to=to,
                verdict=lesson.verdict,
                bits=lesson.bits,
                sender=lesson.sender,
                subject=lesson.subject,
            )
        )


def marks(copies: Sequence[Sighting]) -> tuple[CopyMark, ...]:
    return tuple(each.entry.copy_mark for each in copies)
