"""This machine's Dovecot, which lets the mail's owner into any account without a password."""

from __future__ import annotations

import re
import shlex
import subprocess
import tempfile

from imapclient import IMAPClient

from spamscore.errors import SpamscoreError, Unreachable

_LISTING_SECONDS = 120


def dovecot_users() -> list[str]:
    try:
        done = subprocess.run(
            ["doveadm", "user", "*"], capture_output=True, timeout=_LISTING_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SpamscoreError(f"cannot run doveadm ({error}): this needs Dovecot") from None
    if done.returncode:
        raise Unreachable(
            "Dovecot",
            f"cannot list its users ({_cause(done.stderr)}): start it, and run this as"
            " root or as the mail's owner",
        )
    return done.stdout.decode(errors="replace").splitlines()


class _PipeClient(IMAPClient):  # type: ignore[misc]
    def _set_read_timeout(self) -> None:
        """IMAPClient would set it on the socket that a stream does not have."""


def dovecot_client(user: str) -> IMAPClient:
    """Logged in already. It talks through pipes, and so has no socket."""
    with tempfile.NamedTemporaryFile() as complaints:
        command = f"exec doveadm exec imap -u {shlex.quote(user)} 2>{shlex.quote(complaints.name)}"
        try:
            return _PipeClient(command, ssl=False, stream=True)
        except IMAPClient.Error:
            raise IMAPClient.Error(_cause(complaints.read())) from None


def _cause(complaints: bytes) -> str:
    """The first line names it, and later ones only its effects."""
    first = complaints.decode(errors="replace").partition("\n")[0]
    return re.split("Error: |Fatal: ", first)[-1] or "no answer"
