"""A site's Dovecot files each message by its user's own model."""

from __future__ import annotations

from spamscore.mail.stamp import VERDICT
from spamscore.recipes.personal import SCORED_UNSURE
from spamscore.recipes.script import START, check_account, check_dovecot, saved
from spamscore.recipes.sieve_setup import FOLDER, check_unset, compiled, program
from spamscore.recipes.wiring import Wiring

FILING_FILE = "/etc/dovecot/conf.d/96-spamscore-filing.conf"
_SPAMC_SECONDS = 8  # Dovecot ends a filter after 10
_SPAMC_BYTES = 50_000_000  # it reserves this several times over, of the 256 MB that Dovecot allows
# Under a prefix nothing would be filed, and a second namespace would stop all delivery.
_CHECK_NAMESPACE = """\
namespace=$(doveconf -n | sed -n '/^namespace inbox {/,/^}/p')
echo "$namespace" | grep -q 'inbox = yes' && ! echo "$namespace" | grep -q 'prefix = .' ||
    fail "Dovecot has no 'namespace inbox' without a prefix: adapt this script's folders by hand"
"""

_SETTINGS = {
    "2.3": f"""\
protocol lmtp {{
  mail_plugins = $mail_plugins sieve
}}
plugin {{
  sieve_plugins = sieve_extprograms
  sieve_global_extensions = +vnd.dovecot.filter
  sieve_filter_bin_dir = {FOLDER}/filter
  sieve_before = {FOLDER}/filing.sieve
}}
""",
    "2.4": f"""\
protocol lmtp {{
  mail_plugins {{
    sieve = yes
  }}
}}
sieve_plugins {{
  sieve_extprograms = yes
}}
sieve_global_extensions {{
  vnd.dovecot.filter = yes
}}
sieve_filter_bin_dir = {FOLDER}/filter
sieve_script spamscore-filing {{
  type = before
  path = {FOLDER}/filing.sieve
}}
""",
}


def dovecot(wiring: Wiring) -> str:
    unsure_folder = "  mailbox Unsure {\n    auto = subscribe\n  }\n"
    folders = f"""\
namespace inbox {{
  mailbox Junk {{
    auto = subscribe
    special_use = \\Junk
  }}
{unsure_folder if wiring.files_unsure else ""}}}
"""
    unsure_rule = f"""\
    if header :matches "{VERDICT}" "{SCORED_UNSURE}*" {{ fileinto "Unsure"; }}
"""
    rules = f"""\
require ["vnd.dovecot.filter", "fileinto"];

# Mail without a stamp is from our own users, or came while the server was down.
if exists "{VERDICT}" {{
    # Only now is it known whose copy this is. If this fails, the first stamp stands.
    if filter "spamscore-restamp" {{ }}
    if header :matches "{VERDICT}" "spam*" {{ fileinto "Junk"; }}
{unsure_rule if wiring.files_unsure else ""}}}
"""
    spamc = wiring.spamc_command(most_bytes=_SPAMC_BYTES, seconds=_SPAMC_SECONDS)
    restamp = f'exec {spamc} -u "$USER"\n'
    taken = ["sieve_filter_bin_dir", "sieve_before", "sieve_plugins", "sieve_global_extensions"]
    return f"""\
#!/bin/sh
# Run this as root, after 'spamscore recipe postfix'. Dovecot then has each copy of a message
# scored by its own user's model, and files it before that user's rules run.
{START}{check_dovecot(wiring)}{check_account(wiring)}{_CHECK_NAMESPACE}\
command -v spamc >/dev/null || fail 'install spamc first'
{check_unset(wiring, taken, unless_exists=FILING_FILE)}
{program("filter", "spamscore-restamp", restamp)}
{saved(FILING_FILE, folders + _SETTINGS[wiring.dovecot])}
{compiled("filing.sieve", rules)}\
systemctl reload-or-restart dovecot
"""
