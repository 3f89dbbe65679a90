"""Finds the lessons behind a message or a word."""

from __future__ import annotations

from collections.abc import Iterable

from spamscore.errors import SpamscoreError
from spamscore.lessons.lesson import Basis, Lesson
from spamscore.lessons.store import Store


def with_message_id(lessons: Iterable[Lesson], message_id: str) -> list[Lesson]:
    """Newest first. Raises if there is none."""
    wanted = _bare(message_id)
    found = [each for each in lessons if wanted and each.message_id.strip("<>") == wanted]
    if not found:
        raise SpamscoreError(f"no lesson has the Message-ID <{wanted}>: give the message's path")
    return sorted(found, key=lambda lesson: -lesson.arrived)


def stored_with_message_id(store: Store, message_id: str) -> list[Lesson]:
    """The same without reading every lesson."""
    return with_message_id(store.with_message_id_like(_bare(message_id)), message_id)


def _bare(message_id: str) -> str:
    """As valid text, whatever bytes were typed."""
    return message_id.strip().strip("<>").encode(errors="backslashreplace").decode()


def holding_words(store: Store, words: Iterable[str]) -> dict[str, list[Lesson]]:
    """For each word, the labelled lessons that hold it, newest first."""
    lessons = {key: lesson for key, lesson in store.lessons().items() if lesson.label}
    lines = {word: f"\n{word}\n".encode(errors="replace") for word in words}
    found: dict[str, list[Lesson]] = {word: [] for word in lines}
    for identity, text in store.words(lessons):
        text = b"\n%s\n" % text
        for word, line in lines.items():
            if line in text:
                found[word].append(lessons[identity])
    return {word: sorted(held, key=lambda each: -each.arrived) for word, held in found.items()}


def lesson_json(lesson: Lesson) -> dict[str, object]:
    return {
        "label": lesson.state,
        "runs": lesson.runs,
        "explicit": lesson.basis in (Basis.NAMED, Basis.REVIEWED, Basis.FOLDER),
        "told": lesson.is_told,
        "basis": lesson.basis,
        "path": lesson.origin,
        "message_id": lesson.message_id,
        "from": lesson.sender,
        "subject": lesson.subject,
        "arrived": lesson.arrived,
    }
