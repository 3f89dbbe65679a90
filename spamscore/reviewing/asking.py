"""From the surveyed accounts to a list of questions. All their mail is fetched beforehand."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence

from spamscore.errors import NoModel
from spamscore.learn.fitting import models_without
from spamscore.lessons.lesson import Label, Lesson
from spamscore.mail.read import read_message
from spamscore.reviewing.opinions import opinions_of
from spamscore.reviewing.question import Kind, Question, kind_of, opening_of
from spamscore.reviewing.survey import Survey
from spamscore.reviewing.worth import most_worth_asking
from spamscore.score.classifier import Classifier

_MOST_LEFT_OUT = 0.1  # of a class in one fit; only a small home, whose fits are quick, needs more


def questions(survey: Survey, count: int, *, skipped: Collection[str]) -> list[Question]:
    """Those most worth an answer first."""
    askable = {
        identity: lesson
        for identity, lesson in survey.store.lessons().items()
        if _may_be_asked_about(lesson) and survey.copies_of(identity)
    }
    opinions = opinions_of(askable.values(), survey.home, survey.store)
    kinds = {
        lesson.identity: kind_of(lesson, survey.copies_of(lesson.identity)[0].role, bits)
        for lesson, bits in zip(opinions.lessons, opinions.bits.tolist(), strict=True)
        if lesson.identity in askable
    }
    chosen = most_worth_asking(opinions, kinds, count, skipped=skipped)
    return _put([askable[identity] for identity in chosen], kinds, survey)


def _may_be_asked_about(lesson: Lesson) -> bool:
    is_being_moved = lesson.swept and lesson.swept.is_under_way
    return not (lesson.is_told or lesson.is_forgotten or lesson.is_overruled or is_being_moved)


def _put(lessons: Sequence[Lesson], kinds: Mapping[str, Kind], survey: Survey) -> list[Question]:
    classifiers = _classifiers_without(lessons, survey)
    survey.wake()
    raws = survey.mover.scan.raws([lesson.identity for lesson in lessons])
    found = []
    for lesson in lessons:
        if not (raw := raws.get(lesson.identity)):  # it has just been moved
            continue
        message, copy = read_message(raw), survey.copies_of(lesson.identity)[0]
        classifier = classifiers.get(lesson.identity)
        question = Question(
            identity=lesson.identity,
            path=copy.where,
            folder=copy.folder.name,
            kind=kinds[lesson.identity],
            learned=lesson.label,
            time=lesson.arrived,
            sender=lesson.sender,
            subject=message.subject,
            opening=opening_of(message),
            attachments=[each.name for each in message.attachments if each.name],
            tally=classifier.tally(message) if classifier else None,
        )
        found.append(question)
    return found


def _classifiers_without(lessons: Sequence[Lesson], survey: Survey) -> dict[str, Classifier]:
    """By identity. A model that has learned a message would only repeat its label."""
    classifier = Classifier(survey.home)
    try:
        sizes = {Label.SPAM: classifier.model.spam, Label.HAM: classifier.model.ham}
    except NoModel:
        return {}
    learned = {label: [each for each in lessons if each.label == label] for label in Label}
    share = max(len(learned[label]) / max(1, sizes[label]) for label in Label)
    in_turn = [each.identity for label in Label for each in learned[label]]
    count = min(len(in_turn), math.ceil(share / _MOST_LEFT_OUT))
    folds = [set(in_turn[first::count]) for first in range(count)]
    models = models_without(folds, survey.home, survey.config, survey.store)
    found = {each.identity: classifier for each in lessons}
    for fold, model in zip(folds, models, strict=True):
        found |= dict.fromkeys(fold, classifier.with_model(model))
    return found
