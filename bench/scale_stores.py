"""The same mail as a maildir, as mboxes and in a Dovecot, for bench/scale.py."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from bench.copies import respelled
from bench.corpus import Message, by_class
from bench.dovecot import Dovecot


def write_copies(messages: Sequence[Message], size: int, folder: Path) -> list[Message]:
    """So many files, which every maildir then shares by hard links."""
    folder.mkdir()
    copies = []
    for number in range(size):
        copy, position = divmod(number, len(messages))
        raw = respelled(messages[position].path.read_bytes(), copy)
        # With these sizes in its name, as Dovecot delivers it, Dovecot lists a file unopened.
        with_crlf = len(raw) + raw.count(b"\n") - raw.count(b"\r\n")
        path = folder / f"{number:07},S={len(raw)},W={with_crlf}:2,S"
        path.write_bytes(raw)
        copies.append(Message(path, messages[position].spam, number))
    return copies


class Account(Protocol):
    """Holds mail that is rightly filed and read."""

    address: str
    inbox: str
    newest: str

    def deliver(self, raw: bytes) -> None: ...


class Maildir:
    def __init__(self, path: Path, messages: Sequence[Message]) -> None:
        spam, ham = by_class(messages)
        for side, folder in ((ham, path), (spam, path / ".Junk")):
            for holder in ("cur", "new", "tmp"):
                (folder / holder).mkdir(parents=True)
            for message in side:
                os.link(message.path, folder / "cur" / message.path.name)
        self.address, self.inbox = str(path), str(path / "cur")
        self.newest = f"{self.inbox}/{ham[-1].path.name}" if ham else ""

    def deliver(self, raw: bytes) -> None:
        Path(self.address, "new", os.urandom(8).hex()).write_bytes(raw)


class Mboxes:
    def __init__(self, path: Path, messages: Sequence[Message]) -> None:
        spam, ham = by_class(messages)
        path.mkdir()
        for side, name in ((ham, "INBOX"), (spam, "Junk")):
            _append(path / name, (b"Status: RO\n" + each.path.read_bytes() for each in side))
        self.address, self.inbox = str(path), str(path / "INBOX")
        self.newest = f"{self.inbox}#{len(ham)}"

    def deliver(self, raw: bytes) -> None:
        _append(Path(self.inbox), [raw])


def _append(mbox: Path, messages: Iterable[bytes]) -> None:
    with mbox.open("ab") as file:
        for raw in messages:
            file.write(b"From - Thu Jan  1 00:00:00 2015\n")
            file.write(re.sub(rb"\n(>*From )", rb"\n>\1", raw).rstrip(b"\n") + b"\n\n")


class ImapAccount:
    def __init__(self, server: Dovecot, user: str, messages: Sequence[Message]) -> None:
        self._server, self._user = server, user
        Maildir(server.mail_of(user), messages)
        server.hand_over(user)
        with server.client(user) as client:  # a server in use has its index already
            client.select_folder("Junk")
            last_uid = client.select_folder("INBOX")[b"UIDNEXT"] - 1
        self.address = server.address_of(user)
        self.inbox = f"{self.address}/INBOX"
        self.newest = f"{self.inbox}#{last_uid}"

    def deliver(self, raw: bytes) -> None:
        with self._server.client(self._user) as client:
            client.append("INBOX", raw)
