"""Keeps `model.json` and its index equal to what the lessons give."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress

from spamscore.config.settings import Config
from spamscore.errors import NewerFormat, NoModel, NotStored
from spamscore.files import Lock, replace
from spamscore.fit.revision import revision_of
from spamscore.home import Home
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.store import Store
from spamscore.model.format import Header, Model, load_model, model_bytes, parse_model, row_texts
from spamscore.model.index import index_bytes, open_index

Snapshot = tuple[Mapping[str, Lesson], Mapping[str, str]]  # all the lessons, and the notes


def refit(
    home: Home, config: Config, store: Store, snapshot: Snapshot | None = None
) -> Header | None:
    """Fit and save the model unless it is current. Returns its header, if there is one.

    A `snapshot` that the caller has read spares a second reading if nothing is to be done.
    """
    # Another learner may have written since, and left its refit to this one.
    if snapshot and snapshot[1] == store.notes():
        header = current_header(home, revision_of(*snapshot, config))
        if header:
            return header
    with Lock(home.lock("refit")), store.fitting():
        lessons, notes = store.lessons(), store.notes()
        if not lessons:
            return _index_foreign_model(home)
        revision = revision_of(lessons, notes, config)
        if header := current_header(home, revision):
            return header
        check_model_format(home)
        if data := store.published(revision):
            model = parse_model(data)
        else:
            from spamscore.learn.fitting import fit_model

            model = fit_model(home, config, store, lessons, notes)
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
        return model.header


def current_header(home: Home, revision: str) -> Header | None:
    indexed = open_index(home.model, home.index)
    if indexed and indexed.header.get("revision") == revision and indexed.is_sound():
        return indexed.header
    return None


def _write_index(home: Home, model: Model, rows: list[str]) -> None:
    with suppress(OSError):  # without it delivery is slower, and `status` says so
        replace(home.index, index_bytes(model, rows, home.model))


def _index_foreign_model(home: Home) -> Header | None:
    """A model copied here without its lessons is used as it is."""
    if not os.path.exists(home.model):
        return None
    model = load_model(home.model)
    _write_index(home, model, row_texts(model))
    return model.header


def set_aside_foreign_model(home: Home) -> list[str]:
    """Before the first lessons replace a model that they did not make, keep a copy of it."""
    if not os.path.exists(home.model):
        return []
    kept = home.file("model-before-training.json")
    with open(home.model, "rb") as model:
        replace(kept, model.read())
    return [f"model.json had no lessons here, so it starts anew; the old one is {kept}"]


def check_model_format(home: Home) -> None:
    """Raises NewerFormat, so that a later version's home is left alone."""
    if not open_index(home.model, home.index):
        try:
            load_model(home.model)
        except NewerFormat:
            raise
        except NoModel:
            pass
