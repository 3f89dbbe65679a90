"""What a recipe spells out."""

from __future__ import annotations

import shlex
from typing import NamedTuple


class Wiring(NamedTuple):
    """Each path is absolute."""

    command: str
    home: str
    maildir: str
    files_unsure: bool

    def shell_command(self, *words: str) -> str:
        return shlex.join([self.command, *words, "--home", self.home])
