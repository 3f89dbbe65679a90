"""What the recipes for a site's Sieve share."""

from __future__ import annotations

from spamscore.recipes.script import saved
from spamscore.recipes.wiring import Wiring

FOLDER = "/usr/local/lib/spamscore"


def check_unset(wiring: Wiring, names: list[str], *, unless_exists: str) -> str:
    """Ours would replace these settings, and switch off what the site uses them for."""
    if wiring.dovecot == "2.4":  # where the others are lists, to which ours are added
        names = [name for name in names if name.endswith("_bin_dir")]
    return f"""\
test -e {unless_exists} ||
    ! doveconf -n | grep -E '^ *({"|".join(names)}) =' ||
    fail 'Dovecot has these settings already: merge this script with them by hand'
"""


def program(kind: str, name: str, commands: str) -> str:
    """Dovecot runs only the programs in one folder, and gives them no PATH."""
    path = f"{FOLDER}/{kind}/{name}"
    text = f"#!/bin/sh\nPATH=/usr/local/bin:/usr/bin:/bin\n{commands}"
    return f"mkdir -p {FOLDER}/{kind}\n{saved(path, text)}chmod 755 {path}\n"


def compiled(name: str, rules: str) -> str:
    """Now, since the mail's account cannot write beside the rules."""
    path = f"{FOLDER}/{name}"
    return f"{saved(path, rules)}sievec -c /etc/dovecot/dovecot.conf {path}\n"
