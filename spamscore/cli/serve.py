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
@click.option(
    "--milter", type=PATH, metavar="PATH|[HOST:]PORT", help="Listen here as a milter for Postfix."
)
@click.option(
    "--reject-from",
    type=float,
    metavar="BITS",
    help="As a milter, refuse spam that scores at least this.",
)
@click.option(
    "--socket",
    type=PATH,
    metavar="PATH",
    help=f"Listen as spamd on this socket, in place of {SOCKET_NAME} in the home.",
)
@click.option("--socket-group", metavar="GROUP", help="Let this group use the sockets too.")
@click.option(
    "--listen", metavar="[HOST:]PORT", help="Listen as spamd on TCP. The default HOST is 127.0.0.1."
)
@click.option(
    "--allow",
    multiple=True,
    metavar="NETWORK",
    help="Admit TCP clients from this network, as well as from this host.",
)
@click.option("--users", type=PATH, metavar="DIR", help="Give each user a home in this folder.")
@click.option(
    "--allow-tell", is_flag=True, help="Let clients teach the filter, as `spamc -L` does."
)
@click.option("--milter-headers", is_flag=True, help="Add the headers that spamass-milter reads.")
@click.option(
    "--workers",
    type=_COUNT,
    metavar="N",
    help="Run this many processes, in place of one for each core.",
)
@click.option(
    "--max-size",
    type=_COUNT,
    default=_DEFAULTS.max_size,
    metavar="BYTES",
    help="Score no message that is larger than this.",
)
@click.option(
    "--max-connections",
    type=_COUNT,
    default=_DEFAULTS.max_connections,
    metavar="N",
    help="Let each worker hold this many connections at once.",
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
