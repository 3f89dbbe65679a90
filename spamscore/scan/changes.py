"""A scan set against the stored lessons: what to write, and what to report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from spamscore.learn.counting import count_scan
from spamscore.learn.report import Report
from spamscore.lessons.correspondents import with_sent
from spamscore.lessons.lesson import Lesson
from spamscore.mailboxes.mail_files import STANDARD_INPUT
from spamscore.mailboxes.roles import SENT
from spamscore.scan import rules
from spamscore.scan.places import UNLABELLED, Place
from spamscore.scan.reading import storable
from spamscore.scan.rules import Decision
from spamscore.scan.scan import Scan, Sighting
from spamscore.words import TOKENIZER

_TEACHING = (rules.LEARNED, rules.RELABELLED, UNLABELLED)


class Changes:
    def __init__(self, scan: Scan, places: Sequence[Place], stored: Mapping[str, Lesson]) -> None:
        self._scan = scan
        self._places = places
        self._stored = stored
        accounts = list({storable(p.account).rstrip("/") + "/" for p in places if p.account})
        self._decisions = {
            identity: rules.decide(sightings, stored.get(identity), accounts)
            for identity, sightings in scan.sightings.items()
        }

    @property
    def taught(self) -> list[str]:
        return [key for key, decision in self._decisions.items() if decision.outcome in _TEACHING]

    def lacking_words(self) -> list[str]:
        """Messages to learn whose words the scan did not read."""
        return [
            identity
            for identity, decision in self._decisions.items()
            if self._needs_words(identity, decision) and identity not in self._scan.readings
        ]

    def to_write(self, run: int) -> tuple[list[Lesson], dict[str, bytes]]:
        """The lessons that have changed, and the words that the store lacks."""
        self._decisions.update(dict.fromkeys(self.lacking_words(), Decision("vanished")))
        lessons, words = [], {}
        for identity, decision in self._decisions.items():
            lesson = old = self._stored.get(identity)
            if self._needs_words(identity, decision):
                reading = self._scan.readings[identity]
                words[identity], lesson = reading.words, reading.lesson
                if lesson and old and not old.is_forgotten:
                    lesson = old._replace(tokenizer=TOKENIZER, sender_facts=lesson.sender_facts)
            if lesson and decision.origin:
                lesson = self._updated(lesson, decision, decision.origin, run)
            if lesson and lesson != old:
                lessons.append(lesson)
        return lessons, words

    def correspondents(self, notes: Mapping[str, str], run: int = 0) -> dict[str, str]:
        """The notes that Sent mail changes."""
        sent = [s.seen for found in self._scan.sightings.values() for s in found if s.role == SENT]
        return with_sent(notes, sent, run) if sent else {}

    def count_in(self, report: Report) -> None:
        count_scan(report, self._scan, self._places, self._decisions)
        back = sum(self._stored[key].is_forgotten for key in self.taught if key in self._stored)
        if back and len(self._decisions) > 1:
            report.problems.append(
                f"learned again {back:,} that had been forgotten, since you named or moved them"
            )

    def _needs_words(self, identity: str, decision: Decision) -> bool:
        lesson = self._stored.get(identity)
        if lesson and not lesson.is_forgotten:
            return lesson.tokenizer != TOKENIZER
        return decision.outcome in _TEACHING

    def _updated(self, lesson: Lesson, decision: Decision, origin: Sighting, run: int) -> Lesson:
        where = storable(origin.where)
        if lesson.is_forgotten or (where == STANDARD_INPUT and lesson.origin):
            where = lesson.origin
        if decision.outcome in _TEACHING:
            overruled = origin.seen.verdict not in ("", decision.label)
            is_correction = overruled or bool(lesson.label) or len(self._decisions) == 1
            lesson = lesson.taught(decision.label, run, is_correction)
        kept = (lesson.explicit, lesson.places, lesson.origin)
        if kept == (decision.explicit, decision.places, where):
            return lesson
        return lesson._replace(explicit=decision.explicit, places=decision.places, origin=where)
