from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial

import click

from spamscore.cli.deliver import EXIT_CODES, deliver
from spamscore.cli.mistakes import complain_of_settings
from spamscore.cli.options import PATH, complain, home_option, json_option
from spamscore.cli.reading import message_at
from spamscore.errors import SpamscoreError
from spamscore.home import Home
from spamscore.mail.addresses import shown_sender
from spamscore.mail.read import read_message
from spamscore.mailboxes.addresses import STANDARD_INPUT
from spamscore.score.classifier import Classifier
from spamscore.score.verdicts import Scored, Unread, map_tallies
from spamscore.show.text import printable


@click.command("classify")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option("--balance", is_flag=True, help="Draw the balance of evidence for each message.")
@click.option(
    "--exit-code",
    is_flag=True,
    help="Print nothing, and exit with 0 for spam, 1 for ham, 2 for unsure or 3 for an error.",
)
@home_option
@json_option
def command(
    *, paths: tuple[str, ...], balance: bool, exit_code: bool, home: Home, as_json: bool
) -> int:
    """Say whether messages are spam, unsure or ham.

    With no PATH it reads one message from standard input. Into a pipe or a file it writes the
    same bytes with two headers added; on a terminal it draws the balance. With PATHs it lists
    each message: the verdict, the bits, its sender and subject, the main reason and where it is.
    """
    if exit_code and len(paths) > 1:
        raise click.UsageError("--exit-code takes one message")
    if exit_code and paths:
        return EXIT_CODES[Classifier(home).tally(message_at(paths[0], home)).verdict]
    if not paths and (exit_code or not (as_json or balance or os.isatty(1))):
        return deliver(home.path, exit_code=exit_code)
    complain_of_settings(home)
    if paths:
        render = _json_line if as_json else _balance if balance else _listing()
        _print(map_tallies(render, paths, home))
    else:
        message = read_message(message_at(STANDARD_INPUT, home))
        scored = Scored(path=STANDARD_INPUT, message=message, tally=Classifier(home).tally(message))
        print(_json_line(scored) if as_json else _balance(scored))
    return 0


def _print(results: Iterable[str | Unread]) -> None:
    scored = 0
    for result in results:
        if isinstance(result, Unread):
            complain(f"skipped {result.path}: {result.problem}")
        else:
            sys.stdout.write(f"{result}\n")
            scored += 1
    if not scored:
        raise SpamscoreError("no message could be read: give mail messages")


def _json_line(scored: Scored) -> str:
    path, _, tally = scored
    row = {"path": path, "verdict": tally.verdict, "bits": tally.bits}
    row["probability"] = tally.probability
    if tally.reason:
        row["reason"] = tally.reason
    return json.dumps(row)


def _listing() -> Callable[[Scored], str]:
    from rich.console import Console

    from spamscore.show.verdict_list import line_for_pipe, lines_for_terminal

    console = Console()
    if not os.isatty(1):
        return line_for_pipe
    has_colour = bool(console.color_system) and not console.no_color
    return partial(lines_for_terminal, columns=console.width, has_colour=has_colour)


def _balance(scored: Scored) -> str:
    from rich.console import Group

    from spamscore.show.balance import balance, heading
    from spamscore.show.console import rendered

    path, message, tally = scored
    title = "" if path == STANDARD_INPUT else f"{printable(path)}\n"
    fields = heading(sender=shown_sender(message), subject=message.subject)
    return title + rendered(Group(*fields, "", balance(tally)))
