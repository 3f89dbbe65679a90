from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable

import click

from spamscore.cli.deliver import EXIT_CODES, deliver
from spamscore.cli.mistakes import complain_of_settings
from spamscore.cli.options import PATH, complain, home_option, json_option
from spamscore.cli.reading import message_at
from spamscore.errors import SpamscoreError
from spamscore.home import Home
from spamscore.mailboxes.addresses import STANDARD_INPUT
from spamscore.model.tally import Tally
from spamscore.score.classifier import Classifier
from spamscore.score.verdicts import Unread, map_tallies
from spamscore.show.text import printable

# A message's line has three rows, in columns that usual words fill, so that the paths line up.
_ROWS = 3
_NAME_CHARACTERS = 30
_ROWS_WIDTH = 56


@click.command("classify")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option("--balance", is_flag=True, help="Draw each message's tally.")
@click.option("--exit-code", is_flag=True, help="Only exit: 0 spam, 1 ham, 2 unsure, 3 error.")
@home_option
@json_option
def command(
    *, paths: tuple[str, ...], balance: bool, exit_code: bool, home: Home, as_json: bool
) -> int:
    """Give verdicts.

    With no PATH it reads one message from standard input. Into a pipe or a file it writes the
    same bytes with two headers added; on a terminal it draws the balance. With PATHs it prints a
    line for each message: the verdict, the bits, the strongest words and where it is.
    """
    if exit_code and len(paths) > 1:
        raise click.UsageError("--exit-code takes one message")
    if exit_code and paths:
        return EXIT_CODES[Classifier(home).tally(message_at(paths[0], home)).verdict]
    if not paths and (exit_code or not (as_json or balance or os.isatty(1))):
        return deliver(home.path, exit_code=exit_code)
    complain_of_settings(home)
    render = _json_line if as_json else _balance if balance or not paths else _line
    if paths:
        _print(map_tallies(render, paths, home))
    else:
        print(render(STANDARD_INPUT, Classifier(home).tally(message_at(STANDARD_INPUT, home))))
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


def _json_line(path: str, tally: Tally) -> str:
    row = {"path": path, "verdict": tally.verdict, "bits": tally.bits}
    row["probability"] = tally.probability
    if tally.reason:
        row["reason"] = tally.reason
    return json.dumps(row)


def _line(path: str, tally: Tally) -> str:
    rows = sorted(tally.strongest(_ROWS) + tally.other, key=lambda row: -abs(row.bits))[:_ROWS]
    words = tally.reason or ", ".join(
        f"{row.name[:_NAME_CHARACTERS]} {row.bits:+.1f}" for row in rows
    )
    return printable(f"{tally.verdict:6} {tally.bits:+6.1f}  {words:{_ROWS_WIDTH}}  {path}")


def _balance(path: str, tally: Tally) -> str:
    from spamscore.show.balance import balance
    from spamscore.show.console import rendered

    title = "" if path == STANDARD_INPUT else f"{printable(path)}\n"
    return title + rendered(balance(tally))
