"""What a recipe spells out."""

from __future__ import annotations

import os
import pwd
import shlex
import subprocess
from typing import NamedTuple

from spamscore.home import Home

DOVECOT_VERSIONS = ("2.3", "2.4")


class Wiring(NamedTuple):
    """Each path is absolute."""

    command: str
    home: str
    maildir: str
    files_unsure: bool
    dovecot_asked_for: str | None = None
    accounts: tuple[str, ...] = ()  # to sweep; none stands for all in the settings

    def shell_command(self, *words: str) -> str:
        return shlex.join([self.command, *words, "--home", self.home])

    def spamc_command(self, *, most_bytes: int, seconds: int) -> str:
        """Above `most_bytes`, spamc passes a message on as it is."""
        limits = f"-s {most_bytes} -t {seconds} --connect-retries=1 --retry-sleep=0"
        return f"spamc -x {limits} -U {shlex.quote(Home(self.home).socket)}"

    def account(self, *, default: str) -> str:
        """Who owns the home, unless that is root or nobody yet."""
        try:
            owner = pwd.getpwuid(os.stat(self.home).st_uid)
        except (OSError, KeyError):
            return default
        return owner.pw_name if owner.pw_uid else default

    @property
    def dovecot(self) -> str:
        """The version whose syntax to print: as asked, else as installed, else 2.3."""
        return self.dovecot_asked_for or ("2.4" if _installed_dovecot() >= "2.4" else "2.3")


def _installed_dovecot() -> str:
    path = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/usr/local/sbin"
    try:
        return subprocess.check_output(["dovecot", "--version"], env={"PATH": path}, text=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
