"""A backup's format: gzipped JSON lines, a header and then one line for each lesson."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

from spamscore.errors import NewerFormat, SpamscoreError
from spamscore.files.spill import Spill
from spamscore.lessons.lesson import Lesson
from spamscore.lessons.migration import Format1, migrated
from spamscore.lessons.rows import COLUMNS, DAMAGE, Row, lesson_of, row_of
from spamscore.lessons.store import FORMAT

_START = b'{"spamscore_backup": '
_DAMAGE = (gzip.BadGzipFile, EOFError, zlib.error, AttributeError, *DAMAGE)
_TYPES = [
    str if isinstance(blank, str) else (int, float) if isinstance(blank, int | float) else object
    for blank in Lesson(identity="")
]


class Contents(NamedTuple):
    lessons: list[Lesson]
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


def read_backup(path: str, words: Spill) -> Contents:
    """All of it, checked to its last byte. The lessons' words are added to `words`."""
    try:
        with gzip.open(path) as packed:
            if packed.read(len(_START)) != _START:
                raise ValueError
            header = json.loads(_START + packed.readline())
            if (found := header["spamscore_backup"]) > FORMAT:
                raise NewerFormat(f"{path} has the newer format {found}: upgrade spamscore")
            return _contents(header, map(json.loads, packed), words)
    except _DAMAGE:
        raise SpamscoreError(
            f"{path} is damaged or is no backup: give a file made by 'spamscore backup'"
        ) from None
    except OSError as error:
        raise SpamscoreError(f"cannot read {path}: {error.strerror}") from None


def _contents(header: dict[str, Any], records: Iterable[dict[str, Any]], words: Spill) -> Contents:
    def rows(columns: Sequence[str]) -> Iterator[Row]:
        for record in records:
            if "words" in record:
                words.add(record["identity"], record["words"].encode())
            yield [record[column] for column in columns]

    if header["spamscore_backup"] == FORMAT:
        lessons = list(map(lesson_of, rows(COLUMNS)))
    else:
        lessons = migrated(rows(Format1._fields), words)
    contents = Contents(lessons, header["notes"], header["settings"])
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
    return all(map(isinstance, lesson, _TYPES))
