"""The wiring for one user's mail."""

from __future__ import annotations

import shlex
from collections.abc import Callable

from spamscore.recipes.quoting import for_cron, for_maildrop, for_mutt
from spamscore.recipes.wiring import Wiring

# Mail that passed without a score has "reason=" here, and stays in the inbox.
SCORED_UNSURE = "unsure; bits="
# Clients show only the folders that the IMAP server lists as subscribed.
_SUBSCRIBE = (
    "{ grep -qsx Unsure subscriptions || echo Unsure >>subscriptions;"
    " test ! -f courierimapsubscribed || echo INBOX.Unsure >>courierimapsubscribed; }"
)
_SIEVE_SETTINGS = {
    "2.3": """\
#   plugin {
#     sieve_plugins = sieve_extprograms
#     sieve_extensions = +vnd.dovecot.filter
#     sieve_filter_bin_dir = /usr/local/lib/sieve-filters
#   }
""",
    "2.4": """\
#   sieve_plugins {
#     sieve_extprograms = yes
#   }
#   sieve_extensions {
#     vnd.dovecot.filter = yes
#   }
#   sieve_filter_bin_dir = /usr/local/lib/sieve-filters
""",
}


def _make_unsure(wiring: Wiring) -> str:
    """A shell command that does its work only once, when there is no such folder yet."""
    make = "mkdir .Unsure 2>/dev/null && mkdir -p .Unsure/cur .Unsure/new .Unsure/tmp"
    return f"cd {shlex.quote(wiring.maildir)} && {make} && {_SUBSCRIBE}"


def procmail(wiring: Wiring) -> str:
    unsure = f"""
# The first unsure message makes the folder, and subscribes Dovecot or Courier to it.
:0
* ^X-Spamscore-Verdict: {SCORED_UNSURE}
{{
  SHELL=/bin/sh
  :0Wic
  | {_make_unsure(wiring)}

  :0
  {shlex.quote(f"{wiring.maildir}/.Unsure/")}
}}
"""
    return f"""\
# For ~/.procmailrc, above your own rules. Mail that is not filed here goes on to them.
# With "w", procmail keeps the original if the filter fails or is missing.
:0fw
| {wiring.shell_command("classify")}

:0
* ^X-Spamscore-Verdict: spam
{shlex.quote(f"{wiring.maildir}/.Junk/")}
{unsure if wiring.files_unsure else ""}"""


def maildrop(wiring: Wiring) -> str:
    unsure = f"""
# The first unsure message makes the folder, and subscribes Dovecot or Courier to it.
if (/^X-Spamscore-Verdict: {SCORED_UNSURE}/)
{{
    exception {{
        SHELL=/bin/sh
        system {for_maildrop(_make_unsure(wiring))}
        to {for_maildrop(f"{wiring.maildir}/.Unsure/")}
    }}
}}
"""
    return f"""\
# For ~/.mailfilter, above your own rules. Mail that is not filed here goes on to them.
# With "exception", a fault lets the message through instead of deferring it.
exception {{
    xfilter {for_maildrop(wiring.shell_command("classify"))}
}}

if (/^X-Spamscore-Verdict: spam/)
{{
    exception {{
        to {for_maildrop(f"{wiring.maildir}/.Junk/")}
    }}
}}
{unsure if wiring.files_unsure else ""}"""


def sieve(wiring: Wiring) -> str:
    unsure = f"""\
    if header :matches "X-Spamscore-Verdict" "{SCORED_UNSURE}*" {{
        fileinto :create "Unsure";
        stop;
    }}
"""
    return f"""\
# Dovecot runs only the programs in one folder. As root, save this as
# /usr/local/lib/sieve-filters/spamscore, with mode 755:
#
#   #!/bin/sh
#   exec {wiring.shell_command("classify")}
#
# Add this to the settings of Dovecot {wiring.dovecot}, and reload it. The first line makes
# clients show the folders that the rules create.
#
#   lda_mailbox_autosubscribe = yes
{_SIEVE_SETTINGS[wiring.dovecot]}\
#
# The rest is for ~/.dovecot.sieve, above your own rules.
require ["vnd.dovecot.filter", "fileinto", "mailbox"];

if filter "spamscore" {{
    if header :matches "X-Spamscore-Verdict" "spam*" {{
        fileinto :create "Junk";
        stop;
    }}
{unsure if wiring.files_unsure else ""}}}
"""


def mutt(wiring: Wiring) -> str:
    def macro(keys: str, line: str, description: str) -> str:
        return f"""\
macro index,pager {keys} "\\
<enter-command>set my_decode=\\$pipe_decode pipe_decode=no<enter>\\
<pipe-message>{for_mutt(line)}<enter>\\
<enter-command>set pipe_decode=\\$my_decode<enter>" "{description}"
"""

    def teach(label: str) -> str:
        return wiring.shell_command("train", f"--{label}", "-")

    return (
        "# For ~/.muttrc. Each macro pipes the current message as it is stored.\n"
        + macro(",s", teach("spam"), "learn as spam")
        + macro(",h", teach("ham"), "learn as ham")
        + macro(",w", wiring.shell_command("explain"), "show why")
    )


def cron(wiring: Wiring) -> str:
    return f"""\
# For `crontab -e`. It prints only problems, which cron mails to you.
*/10 * * * * {for_cron(wiring.shell_command("train", "--quiet", wiring.maildir))}
"""


RECIPES: dict[str, Callable[[Wiring], str]] = {
    each.__name__: each for each in (procmail, maildrop, sieve, mutt, cron)
}
