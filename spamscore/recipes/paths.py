"""The paths that a recipe spells out."""

from __future__ import annotations

import shlex
from typing import NamedTuple


class Paths(NamedTuple):
    """Each is absolute."""

    command: str
    home: str
    maildir: str

    def shell_command(self, *words: str) -> str:
        return shlex.join([self.command, *words, "--home", self.home])
