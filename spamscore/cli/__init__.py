"""The `spamscore` command. Its start decides, before loading anything, how little it can load."""

from __future__ import annotations

import gc
import os
import sys


def main() -> None:
    arguments = sys.argv[1:]
    home, rest = _without_home(arguments)
    if rest[:1] != ["serve"]:
        gc.disable()  # commands make many objects and few cycles
    # Our matrices are small and the workers already fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if rest == ["classify", "--exit-code"] or (rest == ["classify"] and not os.isatty(1)):
        from spamscore.cli.deliver import deliver

        os._exit(deliver(home, exit_code=len(rest) == 2))  # skips 4 ms of tidying memory

    if rest[:1] == ["train"] and {"--dry-run", "--help", "-h"}.isdisjoint(rest):
        _join_the_queue(home, reads_input=any(word.rpartition("=")[2] == "-" for word in rest))

    from spamscore.cli.commands import run

    sys.exit(run(arguments))


def _join_the_queue(home: str | None, *, reads_input: bool) -> None:
    """Wait for a seat among the learners while still small, and keep it until the exit."""
    import select
    from contextlib import suppress

    from spamscore.home import Home
    from spamscore.learn.queue import wait_for_seat

    with suppress(OSError):  # `train` will meet the same fault, and name it
        if reads_input and not os.isatty(0):  # a message that has not begun needs no seat
            select.select([0], [], [])
        wait_for_seat(Home(home))


def _without_home(arguments: list[str]) -> tuple[str | None, list[str]]:
    home, rest = None, []
    words = iter(arguments)
    for word in words:
        if word.startswith("--home="):
            home = word.removeprefix("--home=")
        elif word == "--home" and (value := next(words, None)) is not None:
            home = value
        else:
            rest.append(word)
    return home, rest
