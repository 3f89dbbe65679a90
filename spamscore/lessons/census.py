"""Lessons counted by kind, for questions that need no single one of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from spamscore.lessons.lesson import Lesson
from spamscore.lessons.rows import COLUMNS, Row, lesson_of, row_of

# How many lessons there are like each. The key has only the fields of KIND.
Census = Counter[Lesson]

KIND = ("steps", "places", "is_forgotten", "is_held", "tokenizer")
_BLANK = dict(zip(COLUMNS, row_of(Lesson(identity="")), strict=True))


def census_of(kinds: Iterable[Row]) -> Census:
    """`kinds` has the columns of KIND for each lesson. Most are alike, and are converted once."""
    census = Census()
    for kind, count in Counter(kinds).items():
        row = _BLANK | dict(zip(KIND, kind, strict=True))
        census[lesson_of([*row.values()])] += count
    return census
