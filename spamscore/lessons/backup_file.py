"""A backup's format: gzipped JSON lines, a header and then one line for each lesson."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO, NamedTuple

from spamscore.errors import NewerFormat, SpamscoreError
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.migration import Format1, migrated
from spamscore.lessons.rows import COLUMNS, DAMAGE, lesson_of, row_of
from spamscore.lessons.store import FORMAT

_START = b'{"spamscore_backup": '
_DAMAGE = (gzip.BadGzipFile, EOFError, zlib.error, AttributeError, *DAMAGE)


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
            write(_record(wordless.pop(identity)) | {"words": text.decode()})
        for lesson in wordless.values():
            write(_record(lesson))


def _record(lesson: Lesson) -> dict[str, object]:
    return dict(zip(COLUMNS, row_of(lesson), strict=True))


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
    is_current = header["spamscore_backup"] == FORMAT
    rows, words = [], {}
    for record in records:
        rows.append([record[column] for column in (COLUMNS if is_current else Format1._fields)])
        if "words" in record:
            words[record["identity"]] = record["words"].encode()
    lessons, words = ([*map(lesson_of, rows)], words) if is_current else migrated(rows, words)
    contents = Contents(lessons, words, header["notes"], header["settings"])
    is_sound = (
        len(lessons) == header["lessons"]
        and all(isinstance(text, str) for text in (contents.settings, *contents.notes.values()))
        and all(lesson.is_forgotten != (lesson.identity in words) for lesson in lessons)
        and all(map(_has_plain_types, lessons))
    )
    if not is_sound:
        raise ValueError
    return contents


def _has_plain_types(lesson: Lesson) -> bool:
    """Whether text stands wherever a blank lesson has text, and a number where it has one."""
    return all(
        isinstance(value, str if isinstance(blank, str) else int | float)
        for value, blank in zip(lesson, Lesson(identity=""), strict=True)
        if isinstance(blank, str | int | float)
    )
