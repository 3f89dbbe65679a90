"""A lesson as a row of plain values, which is how every store and backup holds it.

Lists of records become JSON. Most lessons share theirs with many others, so each distinct one is
converted once.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from spamscore.lessons.lesson import Basis, Label, Lesson, Place, Step
from spamscore.mail.authentication import ServerReport
from spamscore.mailboxes.roles import Role

Row = Sequence[Any]
COLUMNS = Lesson._fields
DAMAGE = (ValueError, TypeError, LookupError)  # what a row that is no lesson raises

_STEPS, _PLACES, _DELIVERED_TO, _REPORTS = map(
    COLUMNS.index, ("steps", "places", "delivered_to", "reports")
)
_REMEMBERED = 4096


def row_of(lesson: Lesson) -> Row:
    row: list[Any] = list(lesson)
    row[_STEPS] = _json_of(lesson.steps)
    row[_PLACES] = _json_of(lesson.places)
    row[_DELIVERED_TO] = lesson.delivered_to.value if lesson.delivered_to else None
    row[_REPORTS] = json.dumps([report._asdict() for report in lesson.reports])
    return row


def lesson_of(row: Row) -> Lesson:
    values = list(row)
    values[_STEPS] = _steps(row[_STEPS])
    values[_PLACES] = _places(row[_PLACES])
    values[_REPORTS] = _reports(row[_REPORTS])
    if row[_DELIVERED_TO]:
        values[_DELIVERED_TO] = Role(row[_DELIVERED_TO])
    return Lesson._make(values)


@lru_cache(_REMEMBERED)
def _json_of(records: tuple[Step, ...] | tuple[Place, ...]) -> str:
    return json.dumps([record._asdict() for record in records])


@lru_cache(_REMEMBERED)
def _steps(text: str) -> tuple[Step, ...]:
    return tuple(
        Step(int(step["run"]), step["label"] and Label(step["label"]), Basis(step["basis"]))
        for step in json.loads(text)
    )


@lru_cache(_REMEMBERED)
def _places(text: str) -> tuple[Place, ...]:
    return tuple(
        Place(str(place["folder"]), place["role"] and Role(place["role"]), bool(place["is_gone"]))
        for place in json.loads(text)
    )


@lru_cache(_REMEMBERED)
def _reports(text: str) -> tuple[ServerReport, ...]:
    return tuple(ServerReport(**report) for report in json.loads(text))
