from __future__ import annotations

import click

from spamscore.cli.options import PATH, complain, home_option, json_option, print_json
from spamscore.home import Home
from spamscore.learn.backup import Backup, backup
from spamscore.show.text import printable


@click.command("backup")
@click.argument("path", type=PATH, metavar="FILE")
@click.option("--quiet", "-q", is_flag=True, help="Print only problems.")
@home_option
@json_option
def command(path: str, quiet: bool, home: Home, as_json: bool) -> None:
    """Write all lessons and settings to one private file.

    It is safe while mail arrives. FILE holds words from your mail, so guard it like the mail.
    """
    done = backup(path, home=home)
    if as_json or not quiet:
        print_backup(done, "Saved", done.path, as_json)


def print_backup(done: Backup, verb: str, destination: str, as_json: bool) -> None:
    if as_json:
        print_json(done._asdict())
    else:
        print(printable(f"{verb} {done.spam:,} spam and {done.ham:,} ham lessons to {destination}"))
    for problem in done.problems:
        complain(problem)
