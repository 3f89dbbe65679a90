"""One account as its user's mail client sees it, in a maildir or on a real Dovecot."""

import os
import shutil
import time
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from support import made_up, maildir

_FLAGS = {"S": b"\\Seen", "R": b"\\Answered", "F": b"\\Flagged", "T": b"\\Deleted"}
_numbers = count()


class Copy(NamedTuple):
    folder: str
    raw: bytes  # with LF line ends
    flags: str
    delivered: int


class Account:
    def fill(self, each=15):
        """Read and rightly filed mail, enough for verdicts."""
        self.put("INBOX", *(made_up("ham", number) for number in range(each)), flags="S")
        self.put("Junk", *(made_up("spam", number) for number in range(each)), flags="S")
        return self

    def where(self, raw):
        return sorted(copy.folder for copy in self.copies() if copy.raw == raw)

    def contents(self):
        """All that a sweep must leave as it is."""
        return Counter(copy._replace(folder="") for copy in self.copies())


class Maildir(Account):
    def __init__(self, path):
        self.path, self.address = path, str(path)
        maildir(path)

    def _folder(self, name):
        return self.path if name == "INBOX" else self.path / f".{name.replace('/', '.')}"

    def folder_address(self, name):
        return str(self._folder(name))

    def _files(self):
        return [*self.path.glob("**/new/*"), *self.path.glob("**/cur/*")]

    def _file(self, raw, folder):
        inside = (file for file in self._files() if file.parent.parent == self._folder(folder))
        return next(file for file in inside if file.read_bytes() == raw)

    def put(self, folder, *raws, flags="", days_old=0):
        maildir(self._folder(folder))
        for raw in raws:
            name = f"{next(_numbers)}.test"
            draft = self._folder(folder) / "tmp" / name
            draft.write_bytes(raw)
            os.utime(draft, (time.time() - days_old * 86400,) * 2)
            draft.rename(
                draft.parent.parent / (f"cur/{name}:2,{flags}" if flags else f"new/{name}")
            )

    def copies(self):
        return [
            Copy(
                "INBOX" if file.parent.parent == self.path else file.parent.parent.name[1:],
                file.read_bytes(),
                file.name.partition(":2,")[2],
                int(file.stat().st_mtime),
            )
            for file in self._files()
        ]

    def move(self, raw, source, target):
        maildir(self._folder(target))
        file = self._file(raw, source)
        file.rename(self._folder(target) / file.parent.name / file.name)

    def copy(self, raw, source, target):
        file = self._file(raw, source)
        shutil.copy2(file, self._folder(target) / file.parent.name / f"copy.{file.name}")

    def flag(self, raw, folder, flags):
        file = self._file(raw, folder)
        file.rename(file.parent.with_name("cur") / f"{file.name.partition(':')[0]}:2,{flags}")

    def delete(self, raw, folder):
        self._file(raw, folder).unlink()


class Imap(Account):
    def __init__(self, server, *, port=None, prefix=""):
        """`prefix` is what the server has before the name of each of the user's folders."""
        self.server, self.user, self._prefix = server, f"user{next(_numbers)}", prefix
        self.address = f"imap://{self.user}@127.0.0.1:{port or server.port}"

    def _name(self, folder):
        return folder if folder == "INBOX" else self._prefix + folder

    def folder_address(self, name):
        return f"{self.address}/{name}"

    def client(self):
        return self.server.client(self.user)

    def _made(self, client, folder):
        if not client.folder_exists(self._name(folder)):
            client.create_folder(self._name(folder))
        return self._name(folder)

    def put(self, folder, *raws, flags="", days_old=0):
        when = datetime.fromtimestamp(time.time() - days_old * 86400, UTC)
        with self.client() as client:
            name = self._made(client, folder)
            for raw in raws:
                client.append(name, raw, [_FLAGS[letter] for letter in flags], when)

    def _listed(self, client, name, *, readonly=True):
        client.select_folder(name, readonly=readonly)
        found = client.fetch(client.search(), ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"])
        return {
            uid: Copy(
                name if name == "INBOX" else name.removeprefix(self._prefix),
                each[b"BODY[]"].replace(b"\r\n", b"\n"),
                "".join(sorted(key for key, flag in _FLAGS.items() if flag in each[b"FLAGS"])),
                int(each[b"INTERNALDATE"].timestamp()),
            )
            for uid, each in found.items()
        }

    def copies(self):
        with self.client() as client:
            names = [name for marks, _, name in client.list_folders() if b"\\Noselect" not in marks]
            return [copy for name in names for copy in self._listed(client, name).values()]

    @contextmanager
    def at(self, raw, folder):
        """A client that has the folder open, and the message's UID."""
        with self.client() as client:
            listed = self._listed(client, self._name(folder), readonly=False)
            yield client, next(uid for uid, copy in listed.items() if copy.raw == raw)

    def move(self, raw, source, target):
        self.copy(raw, source, target)
        self.delete(raw, source)

    def copy(self, raw, source, target):
        with self.at(raw, source) as (client, uid):
            client.copy([uid], self._made(client, target))

    def flag(self, raw, folder, flags):
        with self.at(raw, folder) as (client, uid):
            client.set_flags([uid], [_FLAGS[letter] for letter in flags])

    def delete(self, raw, folder):
        with self.at(raw, folder) as (client, uid):
            client.delete_messages([uid])
            client.expunge([uid])
