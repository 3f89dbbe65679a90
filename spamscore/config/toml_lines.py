"""Where things are in a TOML file. `tomllib` keeps no positions, so it is asked about prefixes."""

from __future__ import annotations

import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

# A ValueError is also what a number of thousands of digits raises.
TOML_ERRORS = (ValueError, RecursionError)


def parsed(lines: Sequence[str]) -> dict[str, Any] | None:
    try:
        return tomllib.loads("\n".join(lines))
    except TOML_ERRORS:
        return None


def line_of(lines: Sequence[str], keys: Sequence[str | int]) -> int:
    """The line, from 1, on which the value under these keys starts."""

    def is_set_by(count: int) -> bool:
        value: Any = None
        while value is None:  # a cut inside a value: close its list, or read on
            value = parsed(lines[:count])
            value = parsed([*lines[:count], "]"]) if value is None else value
            count += 1
        try:
            for key in keys:
                value = value[key]
        except LookupError:
            return False
        return True

    return bisect_left(range(len(lines)), True, key=is_set_by)


def broken_line(lines: Sequence[str], error: Exception) -> int:
    """The line, from 1, on which the statement that does not parse starts."""
    noticed = re.search(r"\(at line (\d+), column \d+\)$", str(error))
    line = int(noticed[1]) if noticed else len(lines)
    while parsed(lines[: line - 1]) is None:
        line -= 1
    return line


def table_around(lines: Sequence[str], line: int) -> range:
    """The indexes of the lines from the table heading at or above `line` to the next one."""
    headings = [index for index, text in enumerate(lines) if text.lstrip().startswith("[")]
    start = max((index for index in headings if index < line), default=0)
    return range(start, min((index for index in headings if index >= line), default=len(lines)))
