"""`[accounts.NAME]`: how to reach an IMAP account."""

from __future__ import annotations

import re

from spamscore.config.mistake import Mistake
from spamscore.errors import SpamscoreError
from spamscore.mailboxes.addresses import is_remote
from spamscore.mailboxes.imap.address import parse_address
from spamscore.mailboxes.imap.login import Login

_SETTINGS = ("address", "password_command", "token_command", "ca_file")
_NAME = re.compile(r"\w[\w.@+-]*")  # which cannot be taken for an option, or hold a folder
_EXAMPLE = 'write [accounts.NAME], then address = "imaps://USER@HOST"'


def read_accounts(tables: object) -> tuple[dict[str, Login], list[Mistake]]:
    """Those without a mistake, by name. No value is quoted, since it may be a password."""
    if not isinstance(tables, dict):
        return {}, [Mistake(_EXAMPLE, keys=("accounts",), blocks_learning=True)]
    logins: dict[str, Login] = {}
    mistakes = []
    for name, table in tables.items():
        try:
            login = _login(name, table)
            if any(login.account == other.account for other in logins.values()):
                raise SpamscoreError(f"{login.account} is under two names: keep one")
            logins[name] = login
        except SpamscoreError as error:
            mistakes.append(Mistake(str(error), keys=("accounts", name), blocks_learning=True))
    return logins, mistakes


def _login(name: str, table: object) -> Login:
    if not isinstance(table, dict):
        raise SpamscoreError(_EXAMPLE)
    for key, value in table.items():
        if key == "password":
            raise SpamscoreError("a password is never kept here: write password_command instead")
        if isinstance(value, dict):
            raise SpamscoreError('put a name with dots in quotes, as in [accounts."example.org"]')
        if key not in _SETTINGS:
            raise SpamscoreError(f"unknown setting {key!r}; an account has {', '.join(_SETTINGS)}")
        if not isinstance(value, str) or "\0" in value:
            raise SpamscoreError(f"{key} must be text in quotes")
    if not (is_remote(name) or (_NAME.fullmatch(name) and "address" in table)):
        raise SpamscoreError(f"{_EXAMPLE}, with letters, digits and . @ + - in NAME")
    address = parse_address(table.get("address", name))
    if address.folder:
        raise SpamscoreError(f"an account's address has no folder: write {address.account}")
    if "password_command" in table and "token_command" in table:
        raise SpamscoreError("give password_command or token_command, but not both")
    return Login(address.account, **{key: table[key] for key in table.keys() - {"address"}})
