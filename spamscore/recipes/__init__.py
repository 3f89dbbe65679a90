"""Ready wiring for mail programs, which run without the user's environment."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig

from spamscore.config.settings import Config
from spamscore.errors import SpamscoreError
from spamscore.home import Home, HomeLike, Paths, StrPath, each_path
from spamscore.mailboxes.imap.address import DOVECOT, SWEEP_NEEDS_A_LOGIN
from spamscore.mailboxes.opening import Opener
from spamscore.recipes import personal, site, sweeping
from spamscore.recipes.quoting import check_path
from spamscore.recipes.wiring import DOVECOT_VERSIONS, Wiring

_RECIPES = personal.RECIPES | {"sweep": sweeping.sweep} | site.RECIPES
PROGRAMS = tuple(_RECIPES)


def recipe(
    program: str,
    *,
    home: HomeLike = None,
    maildir: StrPath = "~/Maildir",
    command: StrPath | None = None,
    unsure: bool = True,
    dovecot: str | None = None,
    accounts: Paths = (),
) -> str:
    """The text to give `program`, with every path absolute.

    Without `unsure`, a filing recipe leaves unsure mail in the inbox. `dovecot` is the version
    whose syntax to print, if not the installed one. `accounts` are those to sweep.
    """
    if program not in PROGRAMS:
        raise SpamscoreError(f"no recipe for {program!r}: choose from {', '.join(PROGRAMS)}")
    if dovecot not in (None, *DOVECOT_VERSIONS):
        raise SpamscoreError(f"no syntax for Dovecot {dovecot}: choose 2.3 or 2.4")
    wiring = Wiring(
        command=_absolute(command or _installed_command()),
        home=_absolute(Home(home).path),
        maildir=_absolute(maildir),
        files_unsure=unsure,
        dovecot_asked_for=dovecot,
    )
    if program == "sweep":
        wiring = wiring._replace(accounts=_to_sweep(each_path(accounts), wiring))
    elif accounts:
        raise SpamscoreError("--account goes with the recipe for sweep")
    return _RECIPES[program](wiring)


def _to_sweep(given: list[StrPath], wiring: Wiring) -> tuple[str, ...]:
    home = Home(wiring.home)
    config = Config(home.config)
    if not given and not config.accounts:
        return (wiring.maildir,)
    opener = Opener(home, config)
    accounts = [str(opener.remote_address(each) or _absolute(each)) for each in given]
    for account in accounts:
        if account.startswith(f"{DOVECOT}://"):
            raise SpamscoreError(f"{account}: {SWEEP_NEEDS_A_LOGIN}")
        check_path(account)
    return tuple(accounts)


def _absolute(path: StrPath) -> str:
    absolute = os.path.abspath(os.path.expanduser(path))
    check_path(absolute)
    return absolute


def _installed_command() -> str:
    """As it was called, if it was: a link in ~/.local/bin outlives an upgrade."""
    if os.path.basename(sys.argv[0]) == "spamscore":
        return sys.argv[0]
    found = shutil.which("spamscore", path=sysconfig.get_path("scripts"))
    if found := found or shutil.which("spamscore"):
        return found
    raise SpamscoreError("the spamscore command is not installed: install it, then ask again")
