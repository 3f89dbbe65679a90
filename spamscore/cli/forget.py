from __future__ import annotations

import click

from spamscore.cli.options import PATH, complain_of, home_option, json_option, print_json
from spamscore.home import Home
from spamscore.learn.forget import forget
from spamscore.show.report import forget_lines


@click.command("forget")
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@click.option(
    "--run",
    "runs",
    multiple=True,
    type=int,
    metavar="ID",
    help="Take back all that this run learned. `status` lists the runs.",
)
@click.option(
    "--message-id",
    "message_ids",
    multiple=True,
    metavar="ID",
    help="Forget the messages that have this Message-ID.",
)
@home_option
@json_option
def command(
    paths: tuple[str, ...],
    runs: tuple[int, ...],
    message_ids: tuple[str, ...],
    home: Home,
    as_json: bool,
) -> None:
    """Take lessons back, as if they had never been learned.

    PATH is the mail to forget. It need not exist any more, since lessons remember where they were.
    A later `train` does not learn them again by itself.
    """
    if not (paths or runs or message_ids):
        raise click.UsageError("give a PATH, --run ID or --message-id ID")
    report = forget(paths, runs=runs, message_ids=message_ids, home=home)
    if as_json:
        print_json(report.as_json())
    else:
        print("\n".join(forget_lines(report)))
        complain_of(report.problems)
