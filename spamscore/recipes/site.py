"""The wiring of `spamscore serve`."""

from __future__ import annotations

import os
import pwd
import shlex
from collections.abc import Callable

from spamscore.home import SOCKET_NAME
from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.recipes.wiring import Wiring

_SHARED_SOCKET = "/run/spamscore/spamd.sock"
# Above its -s, spamc passes mail on unscored and exits 0, so recipes send it nothing so large.
_SPAMC_BYTES = MESSAGE_BYTES


def _spamc(home: str) -> str:
    limits = f"-s {2 * _SPAMC_BYTES} -t 60 --connect-retries=1 --retry-sleep=0"
    return f"spamc -x {limits} -U {shlex.quote(os.path.join(home, SOCKET_NAME))}"


def _account(home: str) -> str:
    """Who owns the home, unless that is root or nobody yet."""
    try:
        owner = pwd.getpwuid(os.stat(home).st_uid)
    except (OSError, KeyError):
        return "spamscore"
    return owner.pw_name if owner.pw_uid else "spamscore"


def spamc(wiring: Wiring) -> str:
    classify = wiring.shell_command("classify")
    return f"""\
# For ~/.procmailrc, while this runs ('spamscore recipe systemd' keeps it running):
#   {wiring.shell_command("serve")}
# A message too large for the server, or any while it is down, is stamped without it.
:0fw
* > {_SPAMC_BYTES}
| {classify}

:0E
{{
  :0fw
  | {_spamc(wiring.home)}

  :0efw
  | {classify}
}}

# Put your filing rules below; 'spamscore recipe procmail' has them.
"""


def exim(wiring: Wiring) -> str:
    return f"""\
# Needs an Exim with content scanning (on Debian, exim4-daemon-heavy), and this running
# as a member of Exim's group ('spamscore recipe systemd' shows how):
#   {wiring.shell_command("serve")} \\
#     --socket {_SHARED_SOCKET} --socket-group Debian-exim

# In the main section:
spamd_address = {_SHARED_SOCKET}

# In the ACL that acl_smtp_data names, before its last accept. While the server is
# down, Exim logs a warning and accepts the mail unstamped.
  warn  remove_header = X-Spamscore-Verdict : X-Spamscore-Evidence

  warn  spam = nobody:true
        add_header = :at_start:X-Spamscore-Evidence: $spam_report
        add_header = :at_start:X-Spamscore-Verdict: \\
                     ${{sg{{$spam_report}}{{\\N(?s)^(\\w+(; reason=\\V*)?).*\\N}}{{\\$1}}}}; \\
                     bits=$spam_score

# To refuse spam as well:
# deny  spam = nobody
#       message = This message scored $spam_score bits as spam
"""


def postfix(wiring: Wiring) -> str:
    return f"""\
#!/bin/sh
# Save this as /usr/local/bin/spamscore-filter, mode 755, and keep the server running
# ('spamscore recipe systemd'). In /etc/postfix/master.cf, give the smtp service the
# filter and add the second service, whose user must own the home; then 'postfix reload':
#
# smtp       inet  n  -  y  -   -  smtpd
#   -o content_filter=spamscore:
# spamscore  unix  -  n  n  -  10  pipe
#   flags=Rq user={_account(wiring.home)} null_sender=
#   argv=/usr/local/bin/spamscore-filter -f ${{sender}} -- ${{recipient}}

# Postfix bounces mail on most of spamc's exit codes. Here every fault is 75, which defers it.
PATH=/usr/sbin:/usr/bin:/bin
work=$(mktemp -d) || exit 75
trap 'rm -rf "$work"' EXIT
cat >"$work/in" || exit 75

# A message too large for the server, or any while it is down, is stamped without it.
[ "$(wc -c <"$work/in")" -le {_SPAMC_BYTES} ] &&
    {_spamc(wiring.home)} <"$work/in" >"$work/out" ||
    {wiring.shell_command("classify")} <"$work/in" >"$work/out" ||
    exit 75
sendmail -G -i "$@" <"$work/out" || exit 75
"""


def systemd(wiring: Wiring) -> str:
    return f"""\
# Save this as /etc/systemd/system/spamscore.service, then: systemctl enable --now spamscore
[Unit]
Description=spamscore, answering the spamd protocol
After=network.target

[Service]
# This account must own the home.
User={_account(wiring.home)}
ExecStart={_unit_word(wiring.command)} serve --home {_unit_word(wiring.home).replace("$", "$$")}
# For Exim, add this to ExecStart, and enable the next line:
#   --socket {_SHARED_SOCKET} --socket-group Debian-exim
#SupplementaryGroups=Debian-exim
RuntimeDirectory=spamscore
Restart=on-failure
# Only the main process gets SIGTERM, so that lessons under way can finish.
KillMode=mixed
NoNewPrivileges=yes
ProtectSystem=strict
# Add the folder of --users, if there is one.
ReadWritePaths={_unit_word(wiring.home)}
PrivateDevices=yes

[Install]
WantedBy=multi-user.target
"""


def _unit_word(path: str) -> str:
    escapes = {'"': '\\"', "%": "%%"}
    return f'"{path.translate(str.maketrans(escapes))}"'


RECIPES: dict[str, Callable[[Wiring], str]] = {
    "spamc": spamc,
    "exim": exim,
    "postfix": postfix,
    "systemd": systemd,
}
