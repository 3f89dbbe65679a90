"""Scores the mail that a sweep has chosen, with one model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spamscore.lessons.store import Store
from spamscore.mailboxes.mailbox import RawMessage
from spamscore.score.classifier import Classifier
from spamscore.score.verdicts import Verdict, tally_of_lesson, verdict_from
from spamscore.sweeping.choosing import Candidate


def scored(
    candidates: Sequence[Candidate], classifier: Classifier, store: Store
) -> Iterator[tuple[str, Verdict]]:
    """The identity and verdict of each that can still be read."""
    if classifier.config.sensors:  # which need the message, and not only its words
        yield from _scored_from_bytes(candidates, classifier)
        return
    by_identity = {each.lesson.identity: each for each in candidates}
    for identity, words in store.words(by_identity):
        lesson, copies = by_identity[identity]
        yield identity, verdict_from(tally_of_lesson(classifier, lesson, words), copies[0].where)


def _scored_from_bytes(
    candidates: Sequence[Candidate], classifier: Classifier
) -> Iterator[tuple[str, Verdict]]:
    def score(found: RawMessage) -> Verdict | None:
        return None if found.fault else verdict_from(classifier.tally(found.raw), found.where)

    for mailbox in dict.fromkeys(each.copies[0].mailbox for each in candidates):
        own = [each for each in candidates if each.copies[0].mailbox is mailbox]
        results = mailbox.read(score, [each.copies[0].entry for each in own])
        for each, verdict in zip(own, results, strict=True):
            if verdict:
                yield each.lesson.identity, verdict
