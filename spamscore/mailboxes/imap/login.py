"""Where an account's password comes from. It is only ever held in memory."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

from spamscore.errors import AccountFault, Unreachable
from spamscore.mailboxes.imap.address import Account

PASSWORD_VARIABLE = "SPAMSCORE_PASSWORD"
_COMMAND_SECONDS = 120  # time enough to unlock a password manager


class Login(NamedTuple):
    """What `[accounts.NAME]` says."""

    account: Account
    password_command: str = ""
    token_command: str = ""
    ca_file: str = ""

    @property
    def command(self) -> str:
        return self.token_command or self.password_command


def secret_of(login: Login) -> str:
    """The password, or the token if there is a `token_command`."""
    if login.command:
        return _output_of_command(login)
    account = login.account
    if found := os.environ.get(PASSWORD_VARIABLE) or _in_netrc(account) or _typed(account):
        return found
    raise AccountFault(
        str(account),
        f"no password: set password_command under [accounts.NAME] in config.toml,"
        f" or ${PASSWORD_VARIABLE}, or add the account to ~/.netrc",
    )


def _output_of_command(login: Login) -> str:
    """Its first line, as `pass` and its like print it."""
    import subprocess

    setting = "token_command" if login.token_command else "password_command"
    try:
        done = subprocess.run(
            login.command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=_COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        problem = f"did not end within {_COMMAND_SECONDS} seconds"
    else:
        lines = done.stdout.splitlines()
        if not done.returncode and lines and lines[0]:
            return lines[0].decode("utf-8-sig", "replace")
        problem = (
            f"failed with exit code {done.returncode}" if done.returncode else "printed nothing"
        )
    # A token has to be fetched, which fails for as long as the network is down.
    fault = Unreachable if login.token_command else AccountFault
    raise fault(str(login.account), f"its {setting} {problem}: try it in a shell")


def _in_netrc(account: Account) -> str:
    import netrc

    try:
        entry = netrc.netrc().authenticators(account.host)
    except FileNotFoundError:
        return ""
    except (netrc.NetrcParseError, OSError, ValueError):  # whose text may quote a password
        problem = "cannot use ~/.netrc: it must be yours, with mode 600, and free of mistakes"
        raise AccountFault(str(account), problem) from None
    user, _, password = entry or ("", "", "")
    return password if user == account.user else ""


def _typed(account: Account) -> str:
    if not (sys.stdin and sys.stdin.isatty()):
        return ""
    from getpass import getpass

    return getpass(f"Password for {account}: ")
