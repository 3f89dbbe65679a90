"""A new mail server whose users are virtual: one system account holds all their mail."""

from __future__ import annotations

import shlex

from spamscore.recipes.script import MAIL_ACCOUNT, START, check_dovecot, saved
from spamscore.recipes.wiring import Wiring

_FILE = "/etc/dovecot/conf.d/95-vmail.conf"
# What the script would replace, as `postconf -n` and `postconf -M` print it.
_REPLACED = "virtual_mailbox_maps|virtual_alias_maps|virtual_transport|smtpd_sasl_path|submission"
_USERS = {
    "2.3": f"""\
mail_home = /var/vmail/%d/%n
mail_location = maildir:~/Maildir
mail_uid = {MAIL_ACCOUNT}
mail_gid = {MAIL_ACCOUNT}
passdb {{
  driver = passwd-file
  args = /etc/dovecot/users
}}
userdb {{
  driver = passwd-file
  args = /etc/dovecot/users
}}
""",
    "2.4": f"""\
mail_home = /var/vmail/%{{user | domain}}/%{{user | username}}
mail_driver = maildir
mail_path = ~/Maildir
mail_inbox_path = ~/Maildir
mail_uid = {MAIL_ACCOUNT}
mail_gid = {MAIL_ACCOUNT}
passdb passwd-file {{
  passwd_file_path = /etc/dovecot/users
}}
userdb passwd-file {{
  passwd_file_path = /etc/dovecot/users
}}
# Debian's settings drop the domain here.
protocol lmtp {{
  auth_username_format = %{{user | lower}}
}}
""",
}
_FOR_POSTFIX = """\
service lmtp {
  unix_listener /var/spool/postfix/private/dovecot-lmtp {
    user = postfix
    mode = 0600
  }
}
service auth {
  unix_listener /var/spool/postfix/private/auth {
    user = postfix
    mode = 0600
  }
}
"""


def vmail(wiring: Wiring) -> str:
    return f"""\
#!/bin/sh
# Run this as root, on a new Postfix and Dovecot. It keeps all mail under the account
# {MAIL_ACCOUNT}, for the users in /etc/dovecot/users. System users can no longer log in to Dovecot.
{START}{check_dovecot(wiring)}\
test -e {_FILE} ||
    ! {{ postconf -n; postconf -M; }} | grep -E '^({_REPLACED}) ' ||
    fail 'Postfix has these settings already: merge this script with them by hand'

# Dovecot refuses the low numbers that system accounts may get.
id {MAIL_ACCOUNT} >/dev/null 2>&1 ||
    useradd --user-group --home-dir /var/vmail --shell /usr/sbin/nologin {MAIL_ACCOUNT}
install -d -o {MAIL_ACCOUNT} -g {MAIL_ACCOUNT} -m 700 /var/vmail {shlex.quote(wiring.home)}

# The rest is done once, since the settings are then yours to change.
test ! -e {_FILE} || exit 0
test -e /etc/dovecot/users || install -g dovecot -m 640 /dev/null /etc/dovecot/users
sed -i 's/^!include auth-system/#&/' /etc/dovecot/conf.d/10-auth.conf
{saved(_FILE, _USERS[wiring.dovecot] + _FOR_POSTFIX)}
touch /etc/postfix/vmailbox /etc/postfix/virtual
postmap hash:/etc/postfix/vmailbox hash:/etc/postfix/virtual
postconf 'virtual_mailbox_maps = hash:/etc/postfix/vmailbox' \\
    'virtual_alias_maps = hash:/etc/postfix/virtual' \\
    'virtual_transport = lmtp:unix:private/dovecot-lmtp'
# Dovecot does not offer SMTPUTF8, so Postfix would bounce mail that it had accepted as such.
postconf 'smtputf8_enable = no'
# Dovecot 2.4 defers mail beyond ten deliveries to one user at once.
postconf 'lmtp_destination_concurrency_limit = 8'

# Users send through port 587, with TLS and their IMAP password.
postconf 'smtpd_sasl_type = dovecot' 'smtpd_sasl_path = private/auth'
postconf -M 'submission/inet = submission inet n - y - - smtpd'
postconf -P 'submission/inet/smtpd_tls_security_level = encrypt' \\
    'submission/inet/smtpd_sasl_auth_enable = yes' \\
    'submission/inet/smtpd_client_restrictions = permit_sasl_authenticated,reject'
systemctl restart postfix dovecot
"""
