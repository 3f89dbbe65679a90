"""The wiring that keeps `sweep` running."""

from __future__ import annotations

from spamscore.recipes.quoting import for_cron
from spamscore.recipes.units import command_line
from spamscore.recipes.wiring import Wiring


def sweep(wiring: Wiring) -> str:
    arguments = ["sweep", *wiring.accounts, *([] if wiring.files_unsure else ["--no-unsure"])]
    return f"""\
# Save this as ~/.config/systemd/user/spamscore-sweep.service, then:
#
#   systemctl --user enable --now spamscore-sweep
#   loginctl enable-linger    # so that it also runs while you are logged out
#
# Or, without systemd, give `crontab -e` this line. It prints only problems.
#
#   */5 * * * * {for_cron(wiring.shell_command(*arguments, "--quiet"))}
#
# Neither can ask for a password: set password_command in config.toml, or use ~/.netrc.
[Unit]
Description=Move spam out of the inbox

[Service]
ExecStart={command_line(wiring, *arguments, "--watch")}
# It outlasts a lost network by itself. After a refused login, haste would get you locked out.
Restart=on-failure
RestartSec=15min

[Install]
WantedBy=default.target
"""
