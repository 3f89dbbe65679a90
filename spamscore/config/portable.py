"""Parts `config.toml` into what a backup carries and what stays with its home.

`store` may hold a password, and `[accounts]` names commands to run and servers to log in to.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spamscore.config.toml_lines import parsed

_STAYING = ("store", "accounts")
_LOOKS_OWN = re.compile(r"""[\s\["']*(?:store|accounts)\b""")  # for a line that does not parse
_HAS_COMMAND = re.compile(r"""(?:password|token)_command["' \t]*=""")
_LONGEST_STATEMENT = 200  # lines; a mistake costs this many attempts to parse


class Parts(NamedTuple):
    own_top: str  # above the first heading
    portable: str
    own_tables: str

    def text(self) -> str:
        top, portable, tables = self
        return top + portable + ("\n" if tables and portable[-1:] not in "\n" else "") + tables


def parted(text: str) -> Parts:
    own_top = portable = own_tables = ""
    is_at_top, is_in_own_table = True, False
    for statement in _statements(re.findall(r".*\n|.+", text)):
        keys = parsed([statement])
        is_own = bool(_LOOKS_OWN.match(statement) if keys is None else keys.keys() & _STAYING)
        if statement.lstrip().startswith("["):
            is_at_top, is_in_own_table = False, is_own
        line = statement.removesuffix("\n") + "\n"
        if is_in_own_table:
            own_tables += line
        elif is_at_top and is_own:
            own_top += line
        elif _HAS_COMMAND.search(statement):  # under a mistyped heading
            own_tables += line
        else:
            portable += statement
    return Parts(own_top=own_top, portable=portable, own_tables=own_tables)


def _statements(lines: list[str]) -> Iterator[str]:
    """Each is as few lines as parse, or else one line."""
    start = 0
    while start < len(lines):
        ends = range(start + 1, min(len(lines), start + _LONGEST_STATEMENT) + 1)
        whole = (end for end in ends if parsed(["".join(lines[start:end])]) is not None)
        end = next(whole, start + 1)
        yield "".join(lines[start:end])
        start = end
