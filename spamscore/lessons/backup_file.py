"""A backup's format: gzipped JSON lines, a header and then one line for each lesson."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO, NamedTuple, get_type_hints

from spamscore.errors import NewerFormat, SpamscoreError
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.store import FORMAT

_START = b'{"spamscore_backup": '
_DAMAGE = (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError)


class Contents(NamedTuple):
    lessons: list[Lesson]
    words: dict[str, bytes]
    notes: dict[str, str]
    settings: str  # the text of config.toml


def write_backup(
    file: BinaryIO,
    lessons: Mapping[str, Lesson],
    words: Iterable[tuple[str, bytes]],
    notes: Mapping[str, str],
    settings: str,
) -> None:
    header = {"spamscore_backup": FORMAT, "lessons": len(lessons), "notes": notes}
    # The quickest level, since learners wait meanwhile.
    with gzip.GzipFile("", "wb", 1, file) as packed:

        def write(record: Mapping[str, object]) -> None:
            packed.write(json.dumps(record).encode() + b"\n")

        write(header | {"settings": settings})
        wordless = dict(lessons)
        for identity, text in words:
            write(wordless.pop(identity)._asdict() | {"words": text.decode()})
        for lesson in wordless.values():
            write(lesson._asdict())


def is_backup(path: str) -> bool:
    try:
        with gzip.open(path) as packed:
            return packed.read(len(_START)) == _START
    except (OSError, *_DAMAGE):
        return False


def read_backup(path: str) -> Contents:
    """All of it, checked to its last byte."""
    try:
        with gzip.open(path) as packed:
            if packed.read(len(_START)) != _START:
                raise ValueError
            header = json.loads(_START + packed.readline())
            if (found := header["spamscore_backup"]) > FORMAT:
                raise NewerFormat(f"{path} has the newer format {found}: upgrade spamscore")
            return _contents(header, map(json.loads, packed))
    except _DAMAGE:
        raise SpamscoreError(
            f"{path} is damaged or is no backup: give a file made by 'spamscore backup'"
        ) from None
    except OSError as error:
        raise SpamscoreError(f"cannot read {path}: {error.strerror}") from None


def _contents(header: dict[str, Any], records: Iterable[dict[str, Any]]) -> Contents:
    kinds = [str if kind is str else (int, float) for kind in get_type_hints(Lesson).values()]
    contents = Contents([], {}, header["notes"], header["settings"])
    for record in records:
        words = record.pop("words", None)
        lesson = Lesson(**record)
        if not all(map(isinstance, lesson, kinds)) or lesson.is_forgotten != (words is None):
            raise ValueError
        contents.lessons.append(lesson)
        if words is not None:
            contents.words[lesson.identity] = words.encode()
    are_texts = all(isinstance(text, str) for text in (contents.settings, *contents.notes.values()))
    if len(contents.lessons) != header["lessons"] or not are_texts:
        raise ValueError
    return contents
