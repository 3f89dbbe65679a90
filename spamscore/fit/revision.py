"""Tells whether a model is the one that the lessons would give now. Imports no numpy."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256

from spamscore.config.settings import Config
from spamscore.fit.methods import DEFAULT_METHOD
from spamscore.lessons.lesson import Lesson

# Raise this when the same lessons would give another model, so that the next run refits.
FITTING = 4


def revision_of(lessons: Mapping[str, Lesson], notes: Mapping[str, str], config: Config) -> str:
    """A digest of all that the model is a function of."""
    taught = [
        f"{identity}{lesson.label}{lesson.is_believed}{lesson.is_told}{lesson.tokenizer}"
        f"{lesson.verdict}{lesson.bits}"
        for identity, lesson in lessons.items()
        if lesson.label or lesson.is_unlabelled
    ]
    settings = [notes.get("method", DEFAULT_METHOD), notes.get("correspondents", "{}")]
    text = " ".join([str(FITTING), *settings, *config.mail_servers, *sorted(taught)])
    return sha256(text.encode()).hexdigest()[:32]
