"""Pieces of the recipes that are shell scripts, because they set up several files at once."""

from __future__ import annotations

import shlex

from spamscore.recipes.wiring import Wiring

MAIL_ACCOUNT = "vmail"

START = """\
set -eu
umask 022
fail() { echo "spamscore: $*" >&2; exit 1; }
"""


def saved(path: str, text: str) -> str:
    """Commands that write a file. No path that a recipe holds can have a line end in it."""
    return f"cat >{path} <<'EOF'\n{text}EOF\n"


def site_account(wiring: Wiring) -> str:
    return wiring.account(default=MAIL_ACCOUNT)


def check_account(wiring: Wiring) -> str:
    """Root can use a command or a home under /root, where no service would reach them."""
    account = site_account(wiring)
    as_account = f"runuser -u {shlex.quote(account)} --"
    cannot_run = f"{account} cannot run {wiring.command}: install it where every user can"
    cannot_write = f"{account} cannot write in {wiring.home}: give --home a folder that it owns"
    return f"""\
{as_account} {shlex.quote(wiring.command)} --version >/dev/null 2>&1 ||
    fail {shlex.quote(cannot_run)}
{as_account} test -w {shlex.quote(wiring.home)} ||
    fail {shlex.quote(cannot_write)}
"""


def check_dovecot(wiring: Wiring) -> str:
    """Either version refuses to start on the other's settings."""
    return f"""\
dovecot --version | grep -q '^{wiring.dovecot}' ||
    fail 'this is for Dovecot {wiring.dovecot}: give --dovecot the version that is installed'
"""
