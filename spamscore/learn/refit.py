"""Keeps `model.json` and its index equal to what the lessons give."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from spamscore.config.settings import Config
from spamscore.errors import NewerFormat, NoModel, NotStored
from spamscore.files.lock import Lock
from spamscore.files.private import private
from spamscore.files.replacing import replace
from spamscore.fit.revision import revision_of
from spamscore.home import Home
from spamscore.learn.known_revision import remember_revision
from spamscore.lessons.lesson import Label, Lesson
from spamscore.lessons.store import Store, Update
from spamscore.model.format import Model, load_model, model_bytes, parse_model, row_texts
from spamscore.model.index import index_bytes, open_index
from spamscore.model.schema import Header

RESTORED = "restored"  # the note of when a backup last replaced the lessons
_OUTLIVED = "outlived"  # the note of the revision of a model whose lessons were lost
_SET_ASIDE = "model-before-training.json"


class Refit(NamedTuple):
    header: Header | None  # of the model that the home has now
    problems: Sequence[str] = ()
    revision: str = ""  # of the lessons, if the model is theirs


def refit(home: Home, config: Config, store: Store, *, is_first_run: bool = False) -> Refit:
    """Fit and save the model, unless it is current or has outlived its lessons."""
    with Lock(home.lock("refit")), store.fitting():
        notes, lessons = store.notes(), store.lessons()
        revision = revision_of(lessons, notes, config)
        remember_revision(home, config, notes, revision)
        if header := current_header(home, revision):
            return Refit(header, revision=revision)
        present = present_header(home)
        if not any(lesson.steps or lesson.is_forgotten for lesson in lessons.values()):
            return Refit(_index_as_it_is(home) if os.path.exists(home.model) else None)
        problems = []
        if present and (is_first_run or has_lost_lessons(home, present, lessons.values(), notes)):
            if not _would_be_half_as_large(present, lessons.values()):
                _note_as_outlived(present, store, notes)
                return Refit(_index_as_it_is(home), [about_lost_lessons(present)])
            problems = set_aside(home)
        model = _fit_and_save(home, config, store, lessons, notes, revision)
        return Refit(model.header, problems, model.header.get("revision", ""))


def _fit_and_save(
    home: Home,
    config: Config,
    store: Store,
    lessons: Mapping[str, Lesson],
    notes: Mapping[str, str],
    revision: str,
) -> Model:
    if data := store.published(revision):
        model = parse_model(data)
    else:
        from spamscore.learn.fitting import fit_model

        model = fit_model(home, config, store, lessons, notes, revision=revision)
    rows = row_texts(model)
    if not data:
        data = model_bytes(model, rows)
        store.publish(model.header["revision"], data)
    try:
        replace(home.model, data)
    except OSError as error:
        raise NotStored(
            f"the lessons are stored, but model.json is not ({error.strerror}):"
            " fix that and run 'spamscore train'"
        ) from None
    _write_index(home, model, rows)
    return model


def has_lost_lessons(
    home: Home, header: Header, lessons: Iterable[Lesson], notes: Mapping[str, str]
) -> bool:
    """Whether the model was copied here, or its store has come back empty.

    Even forgetting leaves a record, so nothing else makes a store smaller than its model.
    """
    if float(notes.get(RESTORED, 0)) > os.path.getmtime(home.model):
        return False
    if notes.get(_OUTLIVED) == header.get("revision", ""):
        return True
    ever_taught = sum(bool(lesson.steps or lesson.is_forgotten) for lesson in lessons)
    return ever_taught < header["spam"] + header["ham"]


def _note_as_outlived(header: Header, store: Store, notes: Mapping[str, str]) -> None:
    """Lessons of one class may soon outnumber the model's, and still be no match for it."""
    if _OUTLIVED not in notes:
        with store.locked():
            store.write(Update(notes={_OUTLIVED: header.get("revision", "")}))


def about_lost_lessons(header: Header) -> str:
    return (
        f"the model's {header['spam'] + header['ham']:,} lessons are not here, so it is kept until"
        " half as many are learned: restore a backup, or delete model.json to start anew"
    )


def _would_be_half_as_large(header: Header, lessons: Collection[Lesson]) -> bool:
    labels = Counter(lesson.label for lesson in lessons)
    return 2 * labels[Label.SPAM] >= header["spam"] and 2 * labels[Label.HAM] >= header["ham"]


def set_aside(home: Home) -> list[str]:
    with open(home.model, "rb", opener=private) as model:
        replace(home.file(_SET_ASIDE), model.read())
    return [
        f"model.json had other lessons, so it starts anew; the old one is {home.file(_SET_ASIDE)}"
    ]


def current_header(home: Home, revision: str) -> Header | None:
    """The model's, if it and its index are whole and are of this revision."""
    indexed = open_index(home.model, home.index)
    if indexed and indexed.header.get("revision") == revision and indexed.is_sound():
        return indexed.header
    return None


def present_header(home: Home) -> Header | None:
    """That of any usable model. Raises NewerFormat, to leave a later version's home alone."""
    try:
        return (open_index(home.model, home.index) or load_model(home.model)).header
    except NewerFormat:
        raise
    except NoModel:
        return None


def _index_as_it_is(home: Home) -> Header:
    indexed = open_index(home.model, home.index)
    if indexed and indexed.is_sound():
        return indexed.header
    with open(home.model, "rb", opener=private) as file:
        model = parse_model(file.read())
    _write_index(home, model, row_texts(model))
    return model.header


def _write_index(home: Home, model: Model, rows: list[bytes]) -> None:
    with suppress(OSError):  # without it delivery is slower, and `status` says so
        replace(home.index, index_bytes(model, rows, home.model))
