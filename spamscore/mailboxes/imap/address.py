"""`imaps://USER@HOST[:PORT][/FOLDER[#UID]]`, taken apart and spelled one way."""

from __future__ import annotations

import re
from collections.abc import Sequence
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote, unquote

from spamscore.errors import SpamscoreError

_PORTS = {"imap": 143, "imaps": 993}
_HIGHEST_PORT = 65535
DOVECOT = "dovecot"  # the scheme of an account in this machine's Dovecot, which has no host
SWEEP_NEEDS_A_LOGIN = "sweep needs a login: give imaps://USER@HOST"
_BELOW_ACCOUNT = r"(?:/(?P<folder>.*?)(?:#(?P<uid>[0-9]{1,10}))?)?"
_DOVECOT_ADDRESS = re.compile(rf"{DOVECOT}://(?P<user>\w[^/*?]*){_BELOW_ACCOUNT}", re.IGNORECASE)
_ADDRESS = re.compile(
    r"(?P<scheme>imaps?)://(?P<user>[^/]+)@(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?"
    + _BELOW_ACCOUNT,
    re.IGNORECASE,
)


class Account(NamedTuple):
    scheme: str
    user: str
    host: str  # an IPv6 address has no brackets
    port: int

    def __str__(self) -> str:
        if self.scheme == DOVECOT:
            return f"{DOVECOT}://{self.user}"
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{_escaped(self.user, '%/:')}@{host}{port}"

    @property
    def is_on_loopback(self) -> bool:
        """By its spelling alone, since an answer from DNS can be forged."""
        try:
            return self.host == "localhost" or ip_address(self.host).is_loopback
        except ValueError:
            return False


class Address(NamedTuple):
    account: Account
    folder: tuple[str, ...] = ()  # outermost first
    uid: int | None = None

    def __str__(self) -> str:
        folder = folder_address(self.account, self.folder)
        return folder if self.uid is None else f"{folder}#{self.uid}"


def folder_address(account: Account, levels: Sequence[str]) -> str:
    return "/".join([str(account), *(_escaped(level, "%/#") for level in levels)])


def parse_address(text: str) -> Address:
    """Its errors never quote the text, which may hold a password."""
    if found := _DOVECOT_ADDRESS.fullmatch(text):
        return _address_in(Account(DOVECOT, found["user"], host="localhost", port=0), found)
    found = _ADDRESS.fullmatch(text)
    if found and ":" in found["user"]:
        raise SpamscoreError(
            "an address must not hold a password, which other users could see: leave it out to"
            " be asked for it, or set password_command in config.toml"
        )
    port = int(found["port"] or _PORTS[found["scheme"].lower()]) if found else 0
    if not found or not 0 < port <= _HIGHEST_PORT or not unquote(found["user"]).isprintable():
        raise SpamscoreError("not an IMAP address: write imaps://USER@HOST[:PORT][/FOLDER]")
    account = Account(
        scheme=found["scheme"].lower(),
        user=unquote(found["user"]),
        host=found["host"].strip("[]").lower(),
        port=port,
    )
    return _address_in(account, found)


def _address_in(account: Account, found: re.Match[str]) -> Address:
    levels = [unquote(level) for level in (found["folder"] or "").split("/") if level]
    uid = int(found["uid"]) if found["uid"] else None
    return Address(account, with_inbox_in_capitals(levels), uid)


def with_inbox_in_capitals(levels: Sequence[str]) -> tuple[str, ...]:
    """The one name that IMAP takes in any case."""
    return ("INBOX", *levels[1:]) if levels and levels[0].upper() == "INBOX" else tuple(levels)


def _escaped(text: str, special: str) -> str:
    return "".join(
        quote(each, safe="", errors="replace") if each in special or each < " " else each
        for each in text
    )
