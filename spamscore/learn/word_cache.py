"""The lessons' words as numbers, cached so that one new lesson does not reread all the others."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from spamscore.files.replacing import replacing
from spamscore.home import Home
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.store import Store
from spamscore.stats.presence import Presence

_FILE = "cache/words.npz"
_WORTH_SAVING = 100  # lessons; fewer are numbered again sooner than the cache is written
_WORTH_SORTING = 200


def lesson_words(
    home: Home, store: Store, lessons: Sequence[Lesson], *, save: bool = False
) -> tuple[list[Lesson], Presence]:
    """The lessons that have words, in the same order, and their words."""
    path = home.file(_FILE)
    keys, cached = _load(path)
    wanted = {_key(lesson): lesson for lesson in lessons}
    have = set(keys)
    missing = {lesson.identity: key for key, lesson in wanted.items() if key not in have}

    def stored_words() -> Iterator[list[str]]:
        for identity, words in store.words(missing):
            keys.append(missing[identity])
            yield words.decode().split("\n")

    presence = cached.extended(stored_words()) if missing else cached
    if len(missing) > _WORTH_SORTING:
        # The model lists its words in order, which is quick when they nearly are already.
        presence = presence.alphabetical()
    rows = {key: row for row, key in enumerate(keys)}
    found = [key for key in wanted if key in rows]
    presence = presence.take(np.array([rows[key] for key in found], np.intp))
    if len(found) < len(keys):  # so that a forgotten message's words leave the disk
        presence = presence.without_unused_words()
    if save and (len(missing) > _WORTH_SAVING or len(found) < len(keys)):
        _save(path, found, presence)
    return [wanted[key] for key in found], presence


def cache_ahead(home: Home, drafts: Mapping[str, Lesson], words: Mapping[str, bytes]) -> None:
    """Start the cache with lessons that are still being stored. Both are by identity."""
    presence = Presence.of(words[identity].decode().split("\n") for identity in drafts)
    _save(home.file(_FILE), list(map(_key, drafts.values())), presence.alphabetical())


def _key(lesson: Lesson) -> str:
    return f"{lesson.identity}{lesson.tokenizer}"


def _load(path: str) -> tuple[list[str], Presence]:
    try:
        with np.load(path) as saved:
            keys, words = (saved[name].tobytes().decode() for name in ("keys", "words"))
            ids, lengths = saved["ids"].astype(np.int32, copy=False), saved["lengths"]
        return keys.split(), Presence(words.split("\n") if words else [], ids, lengths)
    except (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return [], Presence.of([])


def _save(path: str, keys: list[str], presence: Presence) -> None:
    with suppress(OSError), replacing(path, durable=False) as file:
        np.savez(
            file,
            keys=np.frombuffer(" ".join(keys).encode(), np.uint8),
            words=np.frombuffer("\n".join(presence.words).encode(), np.uint8),
            ids=presence.ids,
            lengths=presence.lengths,
        )
