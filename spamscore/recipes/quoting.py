"""Paths and commands as each program's configuration must spell them."""

from __future__ import annotations

import re

from spamscore.errors import SpamscoreError


def check_path(path: str) -> None:
    """Programs disagree on backslashes, and a line end would start a new rule."""
    if "\\" in path or not path.isprintable():
        raise SpamscoreError(
            f"a recipe cannot hold the path {path}: use one without backslashes or control codes"
        )


def for_maildrop(text: str) -> str:
    return "'" + text.replace("'", "\\'") + "'"


def for_cron(line: str) -> str:
    return line.replace("%", "\\%")


def for_mutt(line: str) -> str:
    """A shell command inside a double-quoted macro, where `<name>` would be a key."""
    return re.sub(r'["$`^]', r"\\\g<0>", line.replace("<", "<''"))
