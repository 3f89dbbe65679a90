"""Chooses the lessons that the model is fitted on, and puts its parts together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.fit.methods import DEFAULT_METHOD, method_named
from spamscore.fit.sender_cases import sender_network
from spamscore.lessons.lesson import Lesson
from spamscore.model.format import Model
from spamscore.stats.presence import Presence

# Older lessons stay stored but leave the fit, which bounds the time that one correction takes.
NEWEST_OF_A_CLASS = 25_000


def in_fitting_order(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Oldest first by their own headers: file times differ from one copy to the next."""
    return sorted(lessons, key=lambda each: (each.arrived if each.dated else 0, each.identity))


def lessons_in_fit(lessons: Iterable[Lesson], method: str = DEFAULT_METHOD) -> list[Lesson]:
    labelled = [lesson for lesson in lessons if lesson.label]
    if len(labelled) > NEWEST_OF_A_CLASS and method != "bernoulli":  # the textbook prunes nothing
        labelled.sort(key=lambda lesson: (lesson.is_told, lesson.arrived, lesson.identity))
        spam = [lesson for lesson in labelled if lesson.label == "spam"]
        ham = [lesson for lesson in labelled if lesson.label == "ham"]
        older = [*spam[:-NEWEST_OF_A_CLASS], *ham[:-NEWEST_OF_A_CLASS]]
        told = [lesson for lesson in older if lesson.is_told]
        labelled = [*spam[-NEWEST_OF_A_CLASS:], *ham[-NEWEST_OF_A_CLASS:], *told]
    return in_fitting_order(labelled)


def fit_lessons(
    lessons: Sequence[Lesson],
    presence: Presence,
    method: str = DEFAULT_METHOD,
    correspondents: Mapping[str, float] | None = None,
    mail_servers: Sequence[str] = (),
) -> Model:
    """The model of lessons given in fitting order with their words, any unlabelled mail last."""
    lessons = [lesson for lesson in lessons if lesson.label]
    is_spam = np.array([lesson.label == "spam" for lesson in lessons], bool)
    if is_spam.all() or not is_spam.any():
        return _without_evidence().model(method, is_spam)
    if len(lessons) == len(presence):
        fitted = method_named(method)(presence, is_spam)
    else:
        from spamscore.fit.unlabelled import fit_with_unlabelled

        fitted = fit_with_unlabelled(presence, is_spam, method)
    model = fitted.model(method, is_spam)
    # The other methods are kept as their textbooks have them.
    if method == DEFAULT_METHOD and (
        network := sender_network(lessons, correspondents or {}, mail_servers)
    ):
        model.header["sender"] = network
    return model


def _without_evidence() -> Fitted:
    nothing = np.zeros(0)
    return Fitted([], nothing, nothing, Smoothing(1, 2, 1, 2), 0.0, nothing)
