"""What the commands share."""

from __future__ import annotations

import json
import sys

import click

from spamscore.home import Home
from spamscore.show.text import printable

_MOST_PROBLEMS = 20


def _home(context: click.Context, _: click.Parameter, path: str | None) -> Home:
    return Home(path or context.obj)  # which is any --home before the command's name


home_option = click.option(
    "--home", metavar="DIR", callback=_home, help="Where the lessons and the model are kept."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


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
