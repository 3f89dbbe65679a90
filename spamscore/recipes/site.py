"""The wiring of `spamscore serve`."""

from __future__ import annotations

from collections.abc import Callable

from spamscore.mail.limits import MESSAGE_BYTES
from spamscore.recipes.dovecot import dovecot
from spamscore.recipes.imapsieve import imapsieve
from spamscore.recipes.postfix import postfix
from spamscore.recipes.units import unit
from spamscore.recipes.vmail import vmail
from spamscore.recipes.wiring import Wiring

_SHARED_SOCKET = "/run/spamscore/spamd.sock"


def spamc(wiring: Wiring) -> str:
    classify = wiring.shell_command("classify")
    # The first rule keeps from spamc all that is large enough to pass it unscored.
    ask_server = wiring.spamc_command(most_bytes=2 * MESSAGE_BYTES, seconds=60)
    return f"""\
# For ~/.procmailrc, while this runs ('spamscore recipe systemd' keeps it running):
#   {wiring.shell_command("serve")}
# A message too large for the server, or any while it is down, is stamped without it.
:0fw
* > {MESSAGE_BYTES}
| {classify}

:0E
{{
  :0fw
  | {ask_server}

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


def systemd(wiring: Wiring) -> str:
    settings = f"""\
# For Exim, add this to ExecStart, and enable the next line:
#   --socket {_SHARED_SOCKET} --socket-group Debian-exim
#SupplementaryGroups=Debian-exim
RuntimeDirectory=spamscore
# Only the main process gets SIGTERM, so that lessons under way can finish.
KillMode=mixed
# Add the folder of --users to ReadWritePaths, unless it is in the home.
ProtectSystem=strict
"""
    service = unit(
        wiring,
        "serve",
        description="spamscore, answering the spamd protocol",
        account=wiring.account(default="spamscore"),
        settings=settings,
    )
    return f"""\
# Save this as /etc/systemd/system/spamscore.service, then: systemctl enable --now spamscore
{service}"""


RECIPES: dict[str, Callable[[Wiring], str]] = {
    each.__name__: each for each in (vmail, postfix, dovecot, imapsieve, spamc, exim, systemd)
}
