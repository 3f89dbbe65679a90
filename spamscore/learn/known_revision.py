"""Spares `status` the reading of every lesson, to learn whether the model is theirs."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256

from spamscore.config.settings import Config
from spamscore.files.private import private
from spamscore.files.replacing import replace
from spamscore.fit.revision import revision_of
from spamscore.home import Home
from spamscore.lessons.store import Store

_FILE = "cache/revision"


def remember_revision(home: Home, config: Config, notes: Mapping[str, str], revision: str) -> None:
    """`notes` must have been read before the lessons that gave the revision."""
    with suppress(OSError):  # it is only a saving
        replace(home.file(_FILE), f"{_state(config, notes)} {revision}".encode(), durable=False)


def revision_in(store: Store, home: Home, config: Config) -> str:
    notes = store.notes()
    with suppress(OSError, ValueError), open(home.file(_FILE), opener=private) as file:
        state, revision = file.read().split()
        if state == _state(config, notes):
            return revision
    return revision_of(store.lessons(), notes, config)


def _state(config: Config, notes: Mapping[str, str]) -> str:
    """Every write shows in the notes. The revision of no lessons stands for the settings."""
    state = [revision_of({}, notes, config), sorted(notes.items())]
    return sha256(json.dumps(state).encode()).hexdigest()
