"""One login to a server, whose every fault becomes a line that names the cause."""

from __future__ import annotations

import logging
import os
import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from imapclient import IMAPClient

from spamscore.errors import AccountFault, Unreachable
from spamscore.mailboxes.imap.address import DOVECOT
from spamscore.mailboxes.imap.doveadm import dovecot_client
from spamscore.mailboxes.imap.login import Login, secret_of
from spamscore.mailboxes.utf7 import from_utf7

_SILENCE_SECONDS = 120  # a large provider may think for a minute before it answers
_GOODBYE_SECONDS = 2
_UIDS_IN_A_COMMAND = 700  # servers need not take a line of over 8,192 bytes (RFC 7162)
_QUOTED_CHARACTERS = 200
# A refusal with one of these says nothing about the password: RFC 5530's codes, and Gmail's words.
_PASSING_REFUSAL = re.compile(
    r"\[(?:UNAVAILABLE|INUSE|LIMIT|SERVERBUG)]|Too many simultaneous|exceeded .*bandwidth limits"
)

logging.getLogger("imapclient").addHandler(logging.NullHandler())  # we name each fault ourselves


class Selected(NamedTuple):
    """What a server says of a folder as it opens it."""

    validity: int  # a UID means one message only while this stays the same
    count: int  # type: ignore[assignment]
    next_uid: int  # 0 if the server does not say
    last_change: int  # HIGHESTMODSEQ, or 0 without CONDSTORE


class Connection:
    """It logs in when first used, and again after a break."""

    def __init__(self, login: Login) -> None:
        self.account = login.account
        self._login = login
        self._client: IMAPClient | None = None
        self._secret = ""

    @contextmanager
    def asking(self, purpose: str) -> Iterator[IMAPClient]:
        """`purpose` follows "cannot" in an error."""
        client = self._client = self._client or self._logged_in()
        with self._reported(purpose):
            yield client

    def offers(self, capability: str) -> bool:
        with self.asking("read its capabilities") as client:
            return bool(client.has_capability(capability))

    def select(self, folder: str, *, to_change: bool = False) -> Selected:
        purpose = f"open the folder {from_utf7(folder)}"
        if not folder.isascii():
            raise AccountFault(str(self.account), f"cannot {purpose}: its name is not valid IMAP")
        with self.asking(purpose) as client:
            found = client.select_folder(folder, readonly=not to_change)
            if not found.keys() >= {b"UIDVALIDITY", b"EXISTS"}:
                raise IMAPClient.Error("the server gives no UIDVALIDITY or no count for it")
            return Selected(
                validity=found[b"UIDVALIDITY"],
                count=found[b"EXISTS"],
                next_uid=found.get(b"UIDNEXT", 0),
                last_change=found.get(b"HIGHESTMODSEQ", 0) if self.offers("CONDSTORE") else 0,
            )

    def close(self) -> None:
        """Never with CLOSE, which would expunge what other clients have flagged as deleted."""
        if client := self._client:
            with suppress(OSError, IMAPClient.Error):
                if socket := client.socket():
                    socket.settimeout(_GOODBYE_SECONDS)
                client.logout()
        self.drop()

    def drop(self) -> None:
        if client := self._client:
            self._client = None
            with suppress(OSError):
                client.shutdown()

    def _logged_in(self) -> IMAPClient:
        if self.account.scheme == DOVECOT:
            with self._reported("open the account"):
                client = _set_up(dovecot_client(self.account.user))
                client.enable("CONDSTORE")
            return client
        # First, so that no server waits while a person types. A token does not last.
        if self._login.command or not self._secret:
            self._secret = secret_of(self._login)
        try:
            with self._reported("connect"):
                client = self._connected()
            with self._reported("log in"):
                self._authenticate(client)
            with self._reported("ask for CONDSTORE"), suppress(IMAPClient.Error):  # only a saving
                if client.has_capability("CONDSTORE"):
                    client.enable("CONDSTORE")
        except BaseException:
            self.drop()
            raise
        return client

    def _connected(self) -> IMAPClient:
        account = self.account
        has_tls = account.scheme == "imaps"
        client = self._client = IMAPClient(
            account.host,
            account.port,
            ssl=has_tls,
            ssl_context=self._verifying() if has_tls else None,
            timeout=_SILENCE_SECONDS,
        )
        _set_up(client)
        if has_tls or (account.is_on_loopback and not client.has_capability("LOGINDISABLED")):
            return client
        if not client.has_capability("STARTTLS"):
            problem = "the server offers no STARTTLS, so no password was sent: try imaps://"
            raise AccountFault(str(account), problem)
        client.starttls(self._verifying())
        return client

    def _verifying(self) -> ssl.SSLContext:
        ca_file = os.path.expanduser(self._login.ca_file)
        try:
            return ssl.create_default_context(cafile=ca_file or None)
        except OSError as error:
            problem = f"cannot use the ca_file {ca_file} ({error.strerror}): name a PEM file"
            raise AccountFault(str(self.account), problem) from None

    def _authenticate(self, client: IMAPClient) -> None:
        user, secret = self.account.user, self._secret
        if self._login.token_command and client.has_capability("AUTH=XOAUTH2"):
            client.oauth2_login(user, secret)
        elif self._login.token_command:
            client.oauthbearer_login(user, secret)
        elif client.has_capability("AUTH=PLAIN"):  # which, unlike LOGIN, takes any character
            client.plain_login(user, secret)
        else:
            client.login(user, secret)

    @contextmanager
    def _reported(self, purpose: str) -> Iterator[None]:
        try:
            yield
        except ssl.SSLCertVerificationError as error:
            raise AccountFault(
                str(self.account),
                f"its certificate is not trusted ({error.verify_message.rstrip('.')}): check the"
                " host's name, or name your own authority with ca_file in config.toml",
            ) from None
        except (OSError, IMAPClient.Error, ValueError, LookupError, TypeError) as error:
            raise self._fault(purpose, error) from None

    def _fault(self, purpose: str, error: Exception) -> AccountFault:
        account, cause = str(self.account), self._cause(error)
        # IMAPClient calls a connection that drops during the login a refusal.
        is_broken = isinstance(error.__context__, IMAPClient.AbortError)
        is_answer = isinstance(error, IMAPClient.Error) and not is_broken
        if isinstance(error, IMAPClient.AbortError) or not is_answer:
            self.drop()
            return Unreachable(account, f"cannot {purpose}: {cause}")
        if _PASSING_REFUSAL.search(cause):
            return Unreachable(account, f"cannot {purpose} for now: {cause}")
        if purpose == "log in":
            secret = "token" if self._login.token_command else "password"
            return AccountFault(
                account, f"login refused ({cause}): check the user and the {secret}"
            )
        return AccountFault(account, f"cannot {purpose}: {cause}")

    def _cause(self, error: Exception) -> str:
        if isinstance(error, UnicodeError):  # whose text would quote the password
            return "a name or password has characters that this server cannot take"
        if not isinstance(error, OSError | IMAPClient.Error):
            return f"its answer cannot be understood ({type(error).__name__})"
        if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
            return "this port does not speak TLS; imaps:// is usually on 993, and imap:// on 143"
        text = str(getattr(error, "strerror", None) or error).rpartition(" => ")[2]
        if "EOF" in text:
            return "the server closed the connection"
        text = re.sub(r"^b(['\"])(.*)\1$", r"\2", text.removeprefix("socket error: "))
        text = re.sub(r"^\w+ failed: | \([\d.+ ]+ secs\)", "", text)
        # Only as a word: blanking it inside the server's own words would spell it out.
        if self._secret:
            text = re.sub(rf"(?<!\w){re.escape(self._secret)}(?!\w)", "...", text)
        return text[:_QUOTED_CHARACTERS].rstrip(".")


def _set_up(client: IMAPClient) -> IMAPClient:
    client.normalise_times = False
    client.folder_encode = False  # a name goes back to the server as it came, valid or not
    return client


def in_commands(uids: Sequence[int]) -> Iterator[Sequence[int]]:
    """The UIDs in runs that each fit into one command."""
    for start in range(0, len(uids), _UIDS_IN_A_COMMAND):
        yield uids[start : start + _UIDS_IN_A_COMMAND]
