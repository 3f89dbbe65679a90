from __future__ import annotations

from typing import Any

import click

from spamscore.cli.options import PATH, home_option
from spamscore.home import SOCKET_NAME, Home
from spamscore.server.settings import ServerSettings
from spamscore.server.supervisor import serve

_DEFAULTS = ServerSettings()
_COUNT = click.IntRange(min=1)


@click.command("serve", context_settings={"show_default": True})
@click.option("--milter", type=PATH, metavar="PATH|[HOST:]PORT", help="Be Postfix's milter here.")
@click.option(
    "--reject-from", type=float, metavar="BITS", help="As a milter, refuse spam with this score."
)
@click.option(
    "--socket", type=PATH, metavar="PATH", help=f"Be spamd here, not on the home's {SOCKET_NAME}."
)
@click.option("--socket-group", metavar="GROUP", help="Let this group use the sockets too.")
@click.option(
    "--listen", metavar="[HOST:]PORT", help="Be spamd on TCP; HOST is 127.0.0.1 if absent."
)
@click.option("--allow", multiple=True, metavar="NETWORK", help="Admit this beside loopback.")
@click.option("--users", type=PATH, metavar="DIR", help="Give each user a home in this folder.")
@click.option("--allow-tell", is_flag=True, help="Let clients teach, as with spamc -L.")
@click.option("--milter-headers", is_flag=True, help="Add the headers that spamass-milter reads.")
@click.option("--workers", type=_COUNT, metavar="N", help="Processes; one a core if absent.")
@click.option(
    "--max-size",
    type=_COUNT,
    default=_DEFAULTS.max_size,
    metavar="BYTES",
    help="Score no larger message.",
)
@click.option(
    "--max-connections",
    type=_COUNT,
    default=_DEFAULTS.max_connections,
    metavar="N",
    help="Open at once, for each worker.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(min=0, min_open=True),
    default=_DEFAULTS.timeout,
    metavar="SECONDS",
    help="Drop a client that stalls this long within a message.",
)
@home_option
def command(home: Home, **settings: Any) -> None:
    """Score mail for a mail server: as a milter, as spamd, or both.

    It takes up each new model by itself, logs to standard error, and on SIGTERM finishes the
    requests under way. `spamscore recipe spamc|exim|postfix|systemd` prints the wiring.
    """
    serve(home, ServerSettings(**settings))
