"""Text that is stored backwards under a direction override, in the order in which it is seen."""

from __future__ import annotations

import re

RIGHT_TO_LEFT = "\u202e"
LEFT_TO_RIGHT = "\u202d"
END_OVERRIDE = "\u202c"

_OPENERS = "\u202a\u202b\u202d\u202e\u2066\u2067\u2068"
_CLOSERS = "\u202c\u2069"
_DEEPEST = 8  # each level copies what it holds, and real text has one or two
# A run in a right-to-left script is read from the right anyway, and accents stay on their letter.
_UNIT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+|.[\u0300-\u036f]*"


def as_seen(text: str) -> str:
    # An override ends with its line.
    lines = text.split("\n")
    return "\n".join([_line_as_seen(line) if RIGHT_TO_LEFT in line else line for line in lines])


def _line_as_seen(line: str) -> str:
    openers = [LEFT_TO_RIGHT]
    levels: list[list[str]] = [[]]  # the pieces under each opener, in the order they are stored

    def close() -> None:
        pieces = levels.pop()
        levels[-1].append("".join(pieces[::-1] if openers.pop() == RIGHT_TO_LEFT else pieces))

    for piece in filter(None, re.split(f"([{_OPENERS}{_CLOSERS}])", line)):
        if piece in _OPENERS:
            if len(levels) <= _DEEPEST:
                openers.append(piece)
                levels.append([])
        elif piece in _CLOSERS:
            if len(levels) > 1:
                close()
        else:
            levels[-1] += re.findall(_UNIT, piece) if openers[-1] == RIGHT_TO_LEFT else [piece]
    while len(levels) > 1:
        close()
    return "".join(levels[0])
