"""A site in the sandbox, set up by the commands in docs/site.md and used by SMTP and IMAP."""

import imaplib
import json
import re
import smtplib
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.sandbox import PATIENCE, ROOT, Sandbox, sandbox

HOME = "/var/lib/spamscore"
SAM, KIM, BOTH = "sam@example.net", "kim@example.net", "office@example.net"
FOLDERS = ("INBOX", "Unsure", "Junk")
_OUTSIDE = "127.0.0.2"  # not in mynetworks, so Postfix takes it for another host
_PORTS = {"smtp": 25, "imap": 143, "submission": 587}


class Site:
    def __init__(self, machine: Sandbox) -> None:
        self.machine = machine
        self.passwords: dict[str, str] = {}

    def run(self, script: str, *, stdin: bytes = b"") -> str:
        """As root, in the guide's shell."""
        return self.machine.run(f"{_commands_under('Install')[-1]}{script}", stdin=stdin)

    def follow(self, heading: str) -> str:
        """Runs the commands of one section of the guide."""
        printed = self.run("".join(_commands_under(heading)))
        self.passwords |= dict(re.findall(r"(\S+) has the password (\S+)", printed))
        return printed

    def add_user(self, user: str) -> None:
        self.passwords[user] = "secret"
        self.run("cat >>/etc/dovecot/users", stdin=f"{user}:{{PLAIN}}secret::::::\n".encode())
        self.run("cat >>/etc/postfix/vmailbox", stdin=f"{user} OK\n".encode())
        self.run("postmap /etc/postfix/vmailbox; systemctl reload postfix dovecot")

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(self.machine.log[-5000:])
            time.sleep(0.05)

    def wait_for_server(self) -> None:
        self.wait_until(self.machine.path("/var/spool/postfix/spamscore/milter.sock").exists)

    def smtp(self, *, user: str = "") -> smtplib.SMTP:
        """A session from outside, or of a user who has logged in."""
        session = smtplib.SMTP("", local_hostname="out.example.org")
        port = _PORTS["submission" if user else "smtp"]
        session.sock = self.machine.connect(port, source=_OUTSIDE)
        session.getreply()
        if user:
            session._host = "localhost"  # type: ignore[attr-defined]  # which STARTTLS needs
            session.starttls()
            session.login(user, self.passwords[user])
        session.ehlo()
        return session

    def offer(self, session: smtplib.SMTP, raw: bytes, *, sender: str, to: Sequence[str]) -> None:
        needs_utf8 = not raw.isascii() and session.has_extn("smtputf8")  # as a real sender says
        session.sendmail(sender, to, on_the_wire(raw), ["SMTPUTF8"] if needs_utf8 else [])

    def send(self, messages: Sequence[bytes], to: Sequence[str], *, user: str = "") -> None:
        """Returns when Postfix has no more to deliver."""
        with self.smtp(user=user) as session:
            for raw in messages:
                self.offer(session, raw, sender=user or "robin@example.org", to=to)
        self.wait_for_postfix()

    def wait_for_postfix(self) -> None:
        def is_empty() -> bool:
            queue = self.run("postqueue -j")
            if '"deferred"' in queue:  # as while Dovecot reloads; Postfix would wait five minutes
                self.run("postqueue -f")
            return not queue

        self.wait_until(is_empty)

    def imap(self, user: str) -> imaplib.IMAP4:
        connect = self.machine.connect

        class Inside(imaplib.IMAP4):
            def _create_socket(self, timeout: float | None) -> socket.socket:
                return connect(_PORTS["imap"])

        session = Inside()
        session.login(user, self.passwords[user])
        return session

    def upload(self, messages: Sequence[bytes], user: str, folder: str) -> None:
        """As mail that has been read."""
        with self.imap(user) as session:
            session.create(folder)
            for raw in messages:
                session.append(folder, r"(\Seen)", "", on_the_wire(raw))

    def move(self, user: str, source: str, destination: str, *, matching: str = "ALL") -> None:
        with self.imap(user) as session:
            session.create(destination)
            session.select(source)
            uids = b",".join(session.uid("SEARCH", matching)[1][0].split())
            status, reply = session.uid("MOVE", uids.decode(), destination)
        if status != "OK":
            raise RuntimeError(reply)

    def mail(self, user: str) -> dict[str, list[bytes]]:
        """The messages in each of the folders that mail is filed in, if it exists."""
        found = {}
        with self.imap(user) as session:
            for folder in FOLDERS:
                status, (count, *_) = session.select(folder, readonly=True)
                if status == "OK":
                    parts = session.fetch("1:*", "BODY.PEEK[]")[1] if count != b"0" else []
                    found[folder] = [part[1] for part in parts if isinstance(part, tuple)]
        return found

    def status(self, user: str) -> Any:
        return json.loads(self.run(f"spamscore status --json --home {HOME}/users/{user}"))

    def wait_for_learner(self) -> None:
        self.wait_until(lambda: not any(self.machine.path(f"{HOME}/moves").iterdir()))


@contextmanager
def site_with_users(command: Path) -> Iterator[Site]:
    """The guide followed as far as its virtual users, and so without a filter."""
    with sandbox(command) as machine:
        site = Site(machine)
        site.follow("Virtual users")
        yield site


def on_the_wire(raw: bytes) -> bytes:
    lines = re.sub(rb"\r?\n", b"\r\n", raw)
    return lines if lines.endswith(b"\r\n") else lines + b"\r\n"


def _commands_under(heading: str) -> list[str]:
    guide = (ROOT / "docs/site.md").read_text()
    section = guide.split(f"\n## {heading}\n")[1].partition("\n## ")[0]
    return re.findall(r"(?s)```sh\n(.*?)```", section)
