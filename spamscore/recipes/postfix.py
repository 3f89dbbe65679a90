"""Postfix asks the server for a stamp while it receives a message."""

from __future__ import annotations

import shlex

from spamscore.home import Home
from spamscore.mail.stamp import EVIDENCE, VERDICT
from spamscore.recipes.script import START, check_account, saved, site_account
from spamscore.recipes.units import started, unit, unit_file
from spamscore.recipes.wiring import Wiring

_QUEUE = "/var/spool/postfix"
_SOCKET = "spamscore/milter.sock"  # in the queue folder, which is all that a chroot can see
_CHECKS = "/etc/postfix/spamscore_header_checks"
_DROP_STAMPS = f"/^({VERDICT}|{EVIDENCE})[[:space:]]*:/ IGNORE\n"
# Scoring takes milliseconds. Senders wait five minutes for a reply, and ten after the message.
_LIMITS = "connect_timeout=5s, command_timeout=5s, content_timeout=30s"
_SERVICE_SETTINGS = f"""\
SupplementaryGroups=postfix
ProtectSystem=strict
ReadWritePaths={_QUEUE}/spamscore
"""
_UNIT = unit_file("spamscore")
_CHECK_NOTHING_IS_IN_THE_WAY = f"""\
test ! -e {_UNIT} || grep -qF {_SOCKET} {_UNIT} ||
    fail "this would replace {_UNIT}: move it away, and keep its options with 'systemctl edit'"
# Mail that a filter hands back through sendmail would lose its stamp.
for filter in $(postconf -M | awk '$8 == "pipe" {{ print $1 }}'); do
    ! {{ postconf -nx; postconf -Px; }} | grep -qE "content_filter = $filter(:|$)" ||
        fail "mail would lose its stamp in the content_filter $filter: remove that first"
done
"""


def postfix(wiring: Wiring) -> str:
    account, home = site_account(wiring), Home(wiring.home)
    service = unit(
        wiring,
        *("serve", "--milter", f"{_QUEUE}/{_SOCKET}", "--socket-group", "postfix"),
        *("--socket", home.socket, "--users", home.users),
        description="spamscore, stamping mail",
        account=account,
        settings=_SERVICE_SETTINGS,
    )
    return f"""\
#!/bin/sh
# Run this as root. It starts the server, and has Postfix ask it to stamp incoming mail.
{START}{check_account(wiring)}{_CHECK_NOTHING_IS_IN_THE_WAY}
# Debian's Postfix runs in a chroot, so the socket lies in its queue folder.
install -d -o {shlex.quote(account)} -g postfix -m 750 {_QUEUE}/spamscore
runuser -u {shlex.quote(account)} -- mkdir -p -m 700 {shlex.quote(home.users)}
{started("spamscore", service)}
# Ours comes last, so that it sees what DKIM and DMARC milters found. While the server is
# down or slow, mail is accepted without a stamp.
milter='{{ unix:{_SOCKET}, default_action=accept, {_LIMITS} }}'
postconf -h smtpd_milters | grep -qF {_SOCKET} ||
    postconf "smtpd_milters = $(postconf -h smtpd_milters) $milter"

# A stamp that the sender wrote is dropped even then. Attached messages keep theirs.
{saved(_CHECKS, _DROP_STAMPS)}\
postconf -h header_checks | grep -qF {_CHECKS} ||
    postconf "mime_header_checks = $(postconf -hx mime_header_checks)" \\
        "nested_header_checks = $(postconf -hx nested_header_checks)" \\
        "header_checks = regexp:{_CHECKS} $(postconf -h header_checks)"
systemctl reload-or-restart postfix
"""
