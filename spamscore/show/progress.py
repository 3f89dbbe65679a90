"""A progress bar on standard error."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn


@contextmanager
def reading_progress() -> Iterator[Callable[[int, int | None], None]]:
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    # No refreshing thread: the workers are forked while the bar is up.
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
    task = bar.add_task("Reading", total=None)
    drawn = 0.0

    def advance(done: int, total: int | None) -> None:
        nonlocal drawn
        if not drawn:  # no sooner, since a password may have to be typed first
            bar.start()
        if done == total or time.monotonic() - drawn > 0.1:
            drawn = time.monotonic()
            doing = "Fitting" if done == total else "Reading"
            bar.update(task, description=doing, completed=done, total=total, refresh=True)

    try:
        yield advance
    finally:
        if drawn:
            bar.stop()
