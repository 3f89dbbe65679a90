from __future__ import annotations

import click

from spamscore.cli.options import home_option, json_option, print_json
from spamscore.home import Home
from spamscore.reports.status import status
from spamscore.show.status import status_lines


@click.command("status")
@home_option
@json_option
def command(home: Home, as_json: bool) -> None:
    """Show the home, its counts, recent runs, the model's age and anything wrong."""
    found = status(home)
    if as_json:
        print_json(found._asdict())
    else:
        print("\n".join(status_lines(found)))
