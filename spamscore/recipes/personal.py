"""The wiring for one user's mail."""

from __future__ import annotations

import shlex
from collections.abc import Callable

from spamscore.recipes.paths import Paths
from spamscore.recipes.quoting import for_cron, for_maildrop, for_mutt


def procmail(paths: Paths) -> str:
    return f"""\
# For ~/.procmailrc, above your own rules. Mail that is not spam goes on to them.
# With "w", procmail keeps the original if the filter fails or is missing.
:0fw
| {paths.shell_command("classify")}

:0
* ^X-Spamscore-Verdict: spam
{shlex.quote(f"{paths.maildir}/.Junk/")}
"""


def maildrop(paths: Paths) -> str:
    return f"""\
# For ~/.mailfilter, above your own rules. Mail that is not spam goes on to them.
# With "exception", a fault lets the message through instead of deferring it.
exception {{
    xfilter {for_maildrop(paths.shell_command("classify"))}
}}

if (/^X-Spamscore-Verdict: spam/)
{{
    exception {{
        to {for_maildrop(f"{paths.maildir}/.Junk/")}
    }}
}}
"""


def sieve(paths: Paths) -> str:
    return f"""\
# Dovecot runs only the programs in one folder. As root, save this as
# /usr/local/lib/sieve-filters/spamscore, with mode 755:
#
#   #!/bin/sh
#   exec {paths.shell_command("classify")}
#
# Add this to the settings of Dovecot 2.3, and reload it:
#
#   plugin {{
#     sieve_plugins = sieve_extprograms
#     sieve_extensions = +vnd.dovecot.filter
#     sieve_filter_bin_dir = /usr/local/lib/sieve-filters
#   }}
#
# The rest is for ~/.dovecot.sieve, above your own rules.
require ["vnd.dovecot.filter", "fileinto", "mailbox"];

if allof (filter "spamscore", header :matches "X-Spamscore-Verdict" "spam*") {{
    fileinto :create "Junk";
    stop;
}}
"""


def mutt(paths: Paths) -> str:
    def macro(keys: str, line: str, description: str) -> str:
        return f"""\
macro index,pager {keys} "\\
<enter-command>set my_decode=\\$pipe_decode pipe_decode=no<enter>\\
<pipe-message>{for_mutt(line)}<enter>\\
<enter-command>set pipe_decode=\\$my_decode<enter>" "{description}"
"""

    def teach(label: str) -> str:
        return paths.shell_command("train", f"--{label}", "-")

    return (
        "# For ~/.muttrc. Each macro pipes the current message as it is stored.\n"
        + macro(",s", teach("spam"), "learn as spam")
        + macro(",h", teach("ham"), "learn as ham")
        + macro(",w", paths.shell_command("explain"), "show why")
    )


def cron(paths: Paths) -> str:
    return f"""\
# For `crontab -e`. It prints only problems, which cron mails to you.
*/10 * * * * {for_cron(paths.shell_command("train", "--quiet", paths.maildir))}
"""


RECIPES: dict[str, Callable[[Paths], str]] = {
    each.__name__: each for each in (procmail, maildrop, sieve, mutt, cron)
}
