"""Units for systemd."""

from __future__ import annotations

import re

from spamscore.recipes.script import saved
from spamscore.recipes.wiring import Wiring


def unit(wiring: Wiring, *arguments: str, description: str, account: str, settings: str) -> str:
    """A service that runs our command. `settings` are further lines for its [Service]."""
    return f"""\
[Unit]
Description={description}
After=network.target

[Service]
# This account must own the home.
User={account}
ExecStart={command_line(wiring, *arguments)}
{settings}\
Restart=on-failure
NoNewPrivileges=yes
ReadWritePaths={_word(wiring.home)}
PrivateDevices=yes

[Install]
WantedBy=multi-user.target
"""


def command_line(wiring: Wiring, *arguments: str) -> str:
    words = (_word(word).replace("$", "$$") for word in (*arguments, "--home", wiring.home))
    return " ".join([_word(wiring.command), *words])


def unit_file(name: str) -> str:
    return f"/etc/systemd/system/{name}.service"


def started(name: str, text: str) -> str:
    """Commands that install a unit, and start it now and at every boot."""
    return f"""\
{saved(unit_file(name), text)}\
systemctl daemon-reload
systemctl enable {name}
systemctl restart {name}
"""


def _word(text: str) -> str:
    if re.fullmatch(r"[\w./@-]+", text, re.ASCII):
        return text
    escapes = {'"': '\\"', "%": "%%"}
    return f'"{text.translate(str.maketrans(escapes))}"'
