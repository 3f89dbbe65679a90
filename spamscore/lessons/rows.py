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
from spamscore.mail.authentication import Report
from spamscore.mail.received import Hop
from spamscore.mail.trace import Trace
from spamscore.mailboxes.roles import Role

Row = Sequence[Any]
COLUMNS = Lesson._fields
DAMAGE = (ValueError, TypeError, LookupError)  # what a row that is no lesson raises

_STEPS, _PLACES, _DELIVERED_TO, _TRACE = map(
    COLUMNS.index, ("steps", "places", "delivered_to", "trace")
)
_REMEMBERED = 4096


def row_of(lesson: Lesson) -> Row:
    row: list[Any] = list(lesson)
    row[_STEPS] = _json_of(lesson.steps)
    row[_PLACES] = _json_of(lesson.places)
    row[_DELIVERED_TO] = lesson.delivered_to.value if lesson.delivered_to else None
    row[_TRACE] = json.dumps(lesson.trace)  # as bare lists: few lessons share theirs
    return row


def lesson_of(row: Row) -> Lesson:
    values = list(row)
    values[_STEPS] = _steps(row[_STEPS])
    values[_PLACES] = _places(row[_PLACES])
    values[_TRACE] = _trace(row[_TRACE])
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
def _trace(text: str) -> Trace:
    hops, reports, is_signed, is_undelivered = json.loads(text)
    return Trace(
        hops=tuple(Hop(str(receiver), str(networks)) for receiver, networks in hops),
        reports=tuple(
            Report(str(server), int(depth), dict(results), tuple(passed_for))
            for server, depth, results, passed_for in reports
        ),
        is_signed=bool(is_signed),
        is_undelivered=bool(is_undelivered),
    )
