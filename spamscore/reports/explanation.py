"""One message's tally, with what happened to it: its stamp at delivery and its lesson."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from spamscore.balance.groups import groups_of
from spamscore.balance.sentence import sentence
from spamscore.errors import SpamscoreError
from spamscore.home import HomeLike
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.lookup import lesson_json, stored_with_message_id
from spamscore.lessons.open_store import open_store
from spamscore.mail.addresses import shown_sender
from spamscore.mail.identity import digest_in, identity_of
from spamscore.mail.read import read_message
from spamscore.mail.stamp import VERDICT, read_stamp
from spamscore.mailboxes.addresses import is_remote
from spamscore.mailboxes.opening import Opener
from spamscore.model.tally import Tally
from spamscore.score.classifier import Classifier
from spamscore.score.verdicts import tally_of_lesson


class Explanation(NamedTuple):
    tally: Tally
    subject: str
    lesson: Lesson | None
    stamp: str  # the value of our verdict header at delivery
    notes: list[str]  # anything that qualifies the tally
    sender: str = ""

    @property
    def at_delivery(self) -> tuple[str, float | None]:
        """The verdict and its bits, from a sweep or else from the stamp."""
        if self.lesson and self.lesson.is_judged and self.lesson.verdict:
            return self.lesson.verdict, self.lesson.bits
        return read_stamp(self.stamp)

    def as_json(self) -> dict[str, object]:
        verdict, bits = self.at_delivery
        groups = groups_of(self.tally)
        return self.tally.as_json() | {
            "summary": sentence(self.tally, groups, escaped=str),
            "groups": [{"name": group.name, "bits": group.bits} for group in groups],
            "sender": self.sender,
            "subject": self.subject,
            "learned": self.lesson.label if self.lesson else None,
            "lesson": lesson_json(self.lesson) if self.lesson else None,
            "at_delivery": {"verdict": verdict, "bits": bits} if verdict else None,
            "notes": self.notes,
        }


def explain(raw: bytes, home: HomeLike = None) -> Explanation:
    classifier = Classifier(home)
    message = read_message(raw)
    tally = classifier.tally(message)
    notes = list(classifier.config.problems)
    if message.past_limit:
        notes.append(f"only part of the message was read: {message.past_limit}")
    identity, lesson = identity_of(message), None
    try:
        with open_store(classifier.home, classifier.config) as store:
            found = store.lessons([identity, digest_in(identity)])
            lesson = found.get(identity) or found.get(digest_in(identity))
    except SpamscoreError as error:
        notes.append(f"cannot tell whether it was learned: {error}")
    stamp = message.header(VERDICT.lower()) or (lesson.stamp if lesson else "")
    return Explanation(tally, message.subject, lesson, stamp, notes, shown_sender(message))


def explain_message_id(message_id: str, home: HomeLike = None) -> Explanation:
    """The newest lesson with this Message-ID: from its file, or from its words if that is gone."""
    classifier = Classifier(home)
    with open_store(classifier.home, classifier.config) as store:
        lesson, *others = stored_with_message_id(store, message_id)
        words = b"".join(text for _, text in store.words([lesson.identity]))
    notes = [f"{len(others)} older lessons share this Message-ID"] if others else []
    with suppress(SpamscoreError), Opener(classifier.home, classifier.config) as opener:
        # A lesson may come from a backup, and so must not choose a server to log in to.
        if os.path.isabs(lesson.origin):
            found = explain(opener.one_message(lesson.origin).raw, classifier.home)
            if found.lesson == lesson:
                return found._replace(notes=found.notes + notes)
    tally = tally_of_lesson(classifier, lesson, words)
    cause = "it is on a server" if is_remote(lesson.origin) else "its file is gone"
    notes.append(f"{cause}, so it is weighed from its lesson, without any sensors")
    return Explanation(tally, lesson.subject, lesson, lesson.stamp, notes, lesson.sender)
