"""A lesson as a row of plain values, which is how every store and backup holds it.

Lists of records become JSON. Most lessons share theirs with many others, so each distinct one is
converted once.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from spamscore.lessons.lesson import Basis, Label, Lesson, Place, Stage, Step, Swept
from spamscore.mail.authentication import Report
from spamscore.mail.received import Hop
from spamscore.mail.trace import Trace
from spamscore.mailboxes.mailbox import CopyMark
from spamscore.mailboxes.roles import Role

Row = Sequence[Any]
COLUMNS = Lesson._fields
DAMAGE = (ValueError, TypeError, LookupError)  # what a row that is no lesson raises

_STEPS, _PLACES, _DELIVERED_TO, _TRACE = map(
    COLUMNS.index, ("steps", "places", "delivered_to", "trace")
)
_SWEPT = COLUMNS.index("swept")
_REMEMBERED = 4096
_role = cache(Role)


def row_of(lesson: Lesson) -> Row:
    row: list[Any] = list(lesson)
    row[_STEPS] = _json_of(lesson.steps)
    row[_PLACES] = _json_of(lesson.places)
    row[_DELIVERED_TO] = lesson.delivered_to.value if lesson.delivered_to else None
    row[_TRACE] = json.dumps(lesson.trace)  # as bare lists: few lessons share theirs
    row[_SWEPT] = json.dumps(lesson.swept._asdict()) if lesson.swept else None
    return row


def lesson_of(row: Row) -> Lesson:
    values = list(row)
    values[_STEPS] = _steps(row[_STEPS])
    values[_PLACES] = _places(row[_PLACES])
    values[_TRACE] = _trace(row[_TRACE])
    if row[_DELIVERED_TO]:
        values[_DELIVERED_TO] = _role(row[_DELIVERED_TO])
    if row[_SWEPT]:
        values[_SWEPT] = _swept(row[_SWEPT])
    return Lesson._make(values)


def _swept(text: str) -> Swept:
    return _typed(Swept(**json.loads(text)))


def _typed(swept: Swept) -> Swept:
    copies = tuple(map(CopyMark._make, swept.copies))
    swept = swept._replace(replaced=swept.replaced and _typed(Swept._make(swept.replaced)))
    return swept._replace(stage=Stage(swept.stage), role=Role(swept.role), copies=copies)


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
    hops, reports, is_signed, is_undelivered, is_fit_for_checking = json.loads(text)
    return Trace(
        hops=tuple(Hop(str(receiver), str(networks)) for receiver, networks in hops),
        reports=tuple(
            Report(str(server), int(depth), dict(results), tuple(passed_for))
            for server, depth, results, passed_for in reports
        ),
        is_signed=bool(is_signed),
        is_undelivered=bool(is_undelivered),
        is_fit_for_checking=bool(is_fit_for_checking),
    )
