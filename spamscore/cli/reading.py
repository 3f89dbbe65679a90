"""What the commands that read mail share."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from spamscore.config.settings import Config
from spamscore.home import Home
from spamscore.mailboxes.opening import Opener


def message_at(path: str, home: Home) -> bytes:
    with Opener(home, Config(home.config)) as opener:
        return opener.one_message(path).raw


def progress_bar(
    *, quiet: bool
) -> AbstractContextManager[Callable[[int, int | None], None] | None]:
    if quiet or not sys.stderr.isatty():
        return nullcontext()
    from spamscore.show.progress import reading_progress

    return reading_progress()
