"""Fits the model of a home's stored lessons."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping

from spamscore.config.settings import Config
from spamscore.fit.from_lessons import fit_lessons, in_fitting_order, lessons_in_fit
from spamscore.fit.methods import DEFAULT_METHOD
from spamscore.home import Home
from spamscore.learn.word_cache import lesson_words
from spamscore.lessons.correspondents import correspondents_in
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.store import Store
from spamscore.model.format import Model

_NEWEST_UNLABELLED = 5_000  # more add time and no accuracy


def fit_model(
    home: Home,
    config: Config,
    store: Store,
    lessons: Mapping[str, Lesson],
    notes: Mapping[str, str],
    *,
    revision: str,
) -> Model:
    """`revision` is that of the lessons and notes, or empty for a model that will not be kept."""
    method = notes.get("method", DEFAULT_METHOD)
    chosen = lessons_in_fit(lessons.values(), method)
    unlabelled = [each for each in lessons.values() if each.is_unlabelled]
    chosen += in_fitting_order(unlabelled)[-_NEWEST_UNLABELLED:]
    found, presence = lesson_words(home, store, chosen, save=bool(revision))
    correspondents = correspondents_in(notes)
    model = fit_lessons(found, presence, method, correspondents, config.mail_servers)
    # A lesson forgotten meanwhile has no words, and then this model matches no revision.
    model.header["revision"] = revision if found == chosen else ""
    return model


def models_without(
    left_out: Iterable[Collection[str]], home: Home, config: Config, store: Store
) -> Iterator[Model]:
    """For each set of identities, the model that the other lessons would give."""
    lessons, notes = store.lessons(), store.notes()
    for identities in left_out:
        others = {key: lesson for key, lesson in lessons.items() if key not in identities}
        yield fit_model(home, config, store, others, notes, revision="")
