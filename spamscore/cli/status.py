from __future__ import annotations

import os

import click

from spamscore.cli.options import home_option, json_option, print_json
from spamscore.home import Home
from spamscore.reports.status import status
from spamscore.show.status import status_lines


@click.command("status")
@home_option
@json_option
def command(home: Home, as_json: bool) -> None:
    """Say whether the filter is working, and what to do next.

    It shows what became of the last 30 days' mail, when learning last ran, the lessons, the
    recent runs and anything wrong.
    """
    found = status(home)
    if as_json:
        print_json(found._asdict())
    else:
        click.echo("\n".join(status_lines(found)), color=False if os.getenv("NO_COLOR") else None)
