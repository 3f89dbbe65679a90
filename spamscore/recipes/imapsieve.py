"""A site's Dovecot leaves each move in the spool, and a service learns from it."""

from __future__ import annotations

import shlex

from spamscore.home import Home
from spamscore.mail.stamp import VERDICT
from spamscore.recipes.dovecot import FILING_FILE
from spamscore.recipes.script import START, check_account, check_dovecot, saved, site_account
from spamscore.recipes.sieve_setup import FOLDER, check_unset, compiled, program
from spamscore.recipes.units import started, unit
from spamscore.recipes.wiring import Wiring

_FILE = "/etc/dovecot/conf.d/97-spamscore-learning.conf"
_SETTINGS = {
    "2.3": f"""\
protocol imap {{
  mail_plugins = $mail_plugins imap_sieve
}}
plugin {{
  sieve_plugins = sieve_extprograms sieve_imapsieve
  sieve_global_extensions = +vnd.dovecot.filter +vnd.dovecot.pipe
  sieve_pipe_bin_dir = {FOLDER}/pipe
  imapsieve_mailbox1_name = *
  imapsieve_mailbox1_causes = COPY APPEND
  imapsieve_mailbox1_before = file:{FOLDER}/moves.sieve
}}
""",
    "2.4": f"""\
protocol imap {{
  mail_plugins {{
    imap_sieve = yes
  }}
}}
sieve_plugins {{
  sieve_extprograms = yes
  sieve_imapsieve = yes
}}
sieve_global_extensions {{
  vnd.dovecot.pipe = yes
}}
sieve_pipe_bin_dir = {FOLDER}/pipe
sieve_script spamscore-moves {{
  type = before
  cause = copy append
  path = {FOLDER}/moves.sieve
}}
""",
}
_MOVES_SIEVE = f"""\
require ["vnd.dovecot.pipe", "vnd.dovecot.imapsieve", "copy", "environment", "variables"];

if environment :matches "imap.mailbox" "*" {{ set "to" "${{1}}"; }}
if environment :matches "vnd.dovecot.mailbox-from" "*" {{ set "from" "${{1}}"; }}

# Throwing mail away corrects nothing. Some clients move a message by uploading it.
if allof (not string "${{to}}" "Trash", anyof (
    string "${{to}}" ["Junk", "Spam", "Unsure"],
    string "${{from}}" ["Junk", "Spam", "Unsure", "Trash"],
    allof (environment "imap.cause" "APPEND",
           header :matches "{VERDICT}" ["spam*", "unsure*"])
)) {{
    pipe :copy "spamscore-moved" ["${{from}}", "${{to}}"];
}}
"""


def imapsieve(wiring: Wiring) -> str:
    account = site_account(wiring)
    moves = Home(wiring.home).moves
    hook = f"""\
set -e
umask 077
cd {shlex.quote(moves)}
read -r name </proc/sys/kernel/random/uuid
printf '%s\\n' "$USER" "$1" "$2" >".$name"
dd bs=64k conv=fsync status=none >>".$name"
exec mv ".$name" "$name"
"""
    sockets = f"""\
# The learner lists the users and reads their mail with doveadm.
service auth {{
  unix_listener auth-userdb {{
    user = {account}
  }}
}}
service stats {{
  unix_listener stats-writer {{
    user = {account}
  }}
}}
"""
    service = unit(
        wiring,
        *("train-site", "--watch"),
        description="spamscore, learning from every account",
        account=account,
        settings="# Not strict, since doveadm updates the mail's indexes.\nProtectSystem=full\n",
    )
    taken = ["sieve_pipe_bin_dir", "imapsieve_mailbox1_name"]
    return f"""\
#!/bin/sh
# Run this as root, after 'spamscore recipe dovecot'. Dovecot then notes each move into or out
# of Junk and Unsure, and a service learns from those at once and from every account in turn.
{START}{check_dovecot(wiring)}{check_account(wiring)}\
test -e {FILING_FILE} || fail "run 'spamscore recipe dovecot' first"
{check_unset(wiring, taken, unless_exists=_FILE)}
# The IMAP client waits for this, so it only stores the message.
runuser -u {shlex.quote(account)} -- mkdir -p -m 700 {shlex.quote(moves)}
{program("pipe", "spamscore-moved", hook)}
{saved(_FILE, _SETTINGS[wiring.dovecot] + sockets)}
{compiled("moves.sieve", _MOVES_SIEVE)}\
systemctl reload-or-restart dovecot

{started("spamscore-learn", service)}"""
