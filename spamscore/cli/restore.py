from __future__ import annotations

import click

from spamscore.cli.backup import print_backup
from spamscore.cli.options import PATH, home_option, json_option
from spamscore.home import Home
from spamscore.learn.backup import restore


@click.command("restore")
@click.argument("path", type=PATH, metavar="FILE")
@click.option("--force", is_flag=True, help="Replace the lessons that are already here.")
@home_option
@json_option
def command(path: str, force: bool, home: Home, as_json: bool) -> None:
    """Bring a backup's lessons and settings into this home, and make the model anew.

    The home keeps its own `store` setting, so this also moves lessons between SQLite and Redis.
    """
    done = restore(path, home=home, force=force)
    print_backup(done, "Restored", done.home, as_json)
