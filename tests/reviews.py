"""What the tests of `review` share."""

import spamscore
from bench.relay import HangUp


def hang_up():
    raise HangUp


def subject_of(raw):
    return raw.partition(b"Subject: ")[2].partition(b"\n")[0].decode()


def named(subject, raw):
    """With a subject and a sender of its own, by which a test knows it on the screen."""
    raw = raw.replace(f"Subject: {subject_of(raw)}".encode(), f"Subject: {subject}".encode())
    return raw.replace(b"From: ", f"From: {subject}.".encode(), 1)


def sitting_at(raw, user, *accounts):
    """A sitting in which this message's question is open."""
    sitting = spamscore.Sitting([each.address for each in accounts], home=user.home, count=100)
    while sitting.question.subject != subject_of(raw):
        sitting.skip()
    return sitting


def asked(user, *accounts, **options):
    """The subjects of the questions, but for the close calls that any small account has."""
    found = spamscore.review([each.address for each in accounts], home=user.home, **options)
    return [each.subject for each in found.questions if each.kind != "close call"]


def answer_all(sitting, **labels):
    """Answers for these subjects, skips the others, and returns what became of each."""
    filed = []
    while question := sitting.question:
        if question.subject in labels:
            filed.append(sitting.answer(labels[question.subject]))
        else:
            sitting.skip()
    assert len(filed) == len(labels)
    return filed
