"""Chooses the lessons that the model is fitted on, and puts its parts together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

import numpy as np

from spamscore.fit.doubt import is_doubted, weighed_examples
from spamscore.fit.examples import Filing
from spamscore.fit.fitted import Fitted, Smoothing
from spamscore.fit.methods import DEFAULT_METHOD, method_named, weighed
from spamscore.fit.self_taught import filing_of
from spamscore.fit.sender_cases import sender_network
from spamscore.lessons.lesson import Lesson
from spamscore.model.format import Model
from spamscore.model.schema import Counts
from spamscore.stats.presence import Floats, Presence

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
    labelled = _first(presence, len(lessons))
    if method == DEFAULT_METHOD:
        filing = filing_of(lessons)
        fitted = weighed.fit_filed(labelled, filing)
    else:  # the other methods are kept as their textbooks have them
        filing = Filing.assumed(is_spam)
        fitted = method_named(method)(labelled, is_spam)
    chances = np.zeros(len(lessons)) if fitted.chances_wrong is None else fitted.chances_wrong
    if len(presence) > len(lessons):
        from spamscore.fit.unlabelled import with_unlabelled

        examples = weighed_examples(labelled, filing, chances)
        fitted = with_unlabelled(fitted, examples, presence, method)
    model = fitted.model(method, is_spam)
    if method == DEFAULT_METHOD:
        doubted = is_doubted(chances)
        model.header["doubted"] = Counts(
            spam=int(doubted[is_spam].sum()), ham=int(doubted[~is_spam].sum())
        )
        credible = list(compress(lessons, (~doubted).tolist()))
        if network := sender_network(credible, correspondents or {}, mail_servers):
            model.header["sender"] = network
    return model


def chances_wrong(lessons: Sequence[Lesson], presence: Presence) -> Floats:
    """The default method's chance that each label is wrong. Takes what `lessons_in_fit` gives."""
    if len({lesson.label for lesson in lessons}) < 2:
        return np.zeros(len(lessons))
    return weighed.doubting(presence, filing_of(lessons)).chances_wrong


def _first(messages: Presence, count: int) -> Presence:
    return Presence(
        messages.words, messages.ids[: messages.starts[count]], messages.lengths[:count]
    )


def _without_evidence() -> Fitted:
    nothing = np.zeros(0)
    even = Smoothing(spam_added=1, spam_total=2, ham_added=1, ham_total=2)
    return Fitted(
        words=[], spam=nothing, ham=nothing, smoothing=even, prior_bits=0.0, weights=nothing
    )
