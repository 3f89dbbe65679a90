"""What the commands share."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem, add_completion_class

from spamscore.cli.shells import SHELLS
from spamscore.home import Home
from spamscore.show.text import printable

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

_MOST_PROBLEMS = 20
HOME_HELP = "Keep the lessons, the model and the settings in this folder."
# The shell completes file names. Nothing is refused, as `-`, MBOX#3 or an IMAP address is no file.
PATH = click.Path(readable=False)

for _shell in SHELLS:
    add_completion_class(_shell)


def complete_folder(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="dir")]


def complete_from(choices: Iterable[str]) -> Completer:
    """For a value that the library checks, and refuses in better words than click.Choice."""
    return click.Choice(list(choices)).shell_complete


def _home(context: click.Context, _: click.Parameter, path: str | None) -> Home:
    return Home(path or context.obj)  # which is any --home before the command's name


home_option = click.option(
    "--home", metavar="DIR", callback=_home, shell_complete=complete_folder, help=HOME_HELP
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def print_json(value: object) -> None:
    """One line of ASCII, so that no word can steer a terminal."""
    print(json.dumps(value))


def complain(problem: str) -> None:
    print(f"spamscore: {printable(problem)}", file=sys.stderr)


def complain_of(problems: list[str]) -> None:
    for problem in problems[:_MOST_PROBLEMS]:
        complain(problem)
    if len(problems) > _MOST_PROBLEMS:
        complain(f"{len(problems) - _MOST_PROBLEMS} more problems; --json lists all")
