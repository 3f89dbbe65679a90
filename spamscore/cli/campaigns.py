from __future__ import annotations

import click

from spamscore.campaigns.find import find_campaigns
from spamscore.cli.mistakes import complain_of_settings
from spamscore.cli.options import PATH, complain, home_option, json_option, print_json
from spamscore.home import Home


@click.command("campaigns")
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option(
    "--outliers",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help="List N of the messages that fit no group, in place of 20.",
)
@home_option
@json_option
def command(*, paths: tuple[str, ...], outliers: int, home: Home, as_json: bool) -> None:
    """Sort junk into groups of similar spam, and list what fits no group.

    Wanted mail is most likely to be at the top of that list.

    PATH is a maildir, an mbox, a folder of messages, or - for standard input. Nothing is learned
    or moved.
    """
    found = find_campaigns(paths, home)
    for unread in found.skipped:
        complain(f"skipped {unread.path}: {unread.problem}")
    if as_json:
        complain_of_settings(home)
        print_json(found.as_json())
    else:
        from spamscore.show.campaigns import campaigns_view
        from spamscore.show.console import rendered

        print(rendered(campaigns_view(found, outliers)), end="")
