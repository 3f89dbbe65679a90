"""Times every command on a maildir and on mboxes, with 200 messages and with 200,000.

The corpora are far smaller, so the largest one is repeated. Each copy has other identities
and its own spelling of a tenth of the words, so that the vocabulary keeps growing.
SIZES in the environment, such as "200 40000", gives other sizes.
"""

import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from email.utils import formatdate
from functools import partial
from pathlib import Path

from bench.copies import respelled
from bench.corpus import Message
from bench.runner import parse_options
from bench.tables import print_table
from bench.timing import Timing, timed

SIZES = "200 200000"
MOST_FOR_CAMPAIGNS = 2_000  # a full Junk folder


class Maildir:
    name = "Maildir"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._counts: Counter[str] = Counter()

    def add(self, folder: str, raw: bytes, *, is_read: bool = True) -> str:
        """Returns the message's address."""
        self._counts[folder] += 1
        holder = self.path / ("cur" if folder == "INBOX" else f".{folder}/cur")
        holder.mkdir(parents=True, exist_ok=True)
        file = holder / f"{self._counts[folder]}:2,{'S' if is_read else ''}"
        file.write_bytes(raw)
        return str(file)


class Mboxes:
    name = "Mbox"

    def __init__(self, path: Path) -> None:
        self.path = path
        self._counts: Counter[str] = Counter()

    def add(self, folder: str, raw: bytes, *, is_read: bool = True) -> str:
        self._counts[folder] += 1
        self.path.mkdir(exist_ok=True)
        with (self.path / folder).open("ab") as file:
            file.write(b"From - Thu Jan  1 00:00:00 2015\n")
            file.write(b"Status: RO\n" if is_read else b"")
            file.write(re.sub(rb"\n(>*From )", rb"\n>\1", raw).rstrip(b"\n") + b"\n\n")
        return f"{self.path / folder}#{self._counts[folder]}"


def measure(
    command: str, messages: Sequence[Message], size: int, scratch: Path
) -> dict[str, dict[str, Timing]]:
    """By column and job."""
    accounts = [kind(scratch / kind.name) for kind in (Maildir, Mboxes)]
    junks = [kind(scratch / f"{kind.name} of junk") for kind in (Maildir, Mboxes)]
    messages = messages[:: max(1, len(messages) // size)]  # both classes, however few
    spam, newest = 0, []
    for number in range(size):
        copy, position = divmod(number, len(messages))
        message = messages[position]
        raw = respelled(message.path.read_bytes(), copy)
        newest = [account.add("Junk" if message.spam else "INBOX", raw) for account in accounts]
        spam += message.spam
        for junk in junks if message.spam and spam <= MOST_FOR_CAMPAIGNS else ():
            junk.add("INBOX", raw)
    lesson, backup = scratch / "lesson", scratch / "backup"
    lesson.write_bytes(respelled(messages[0].path.read_bytes(), size))
    received = f"Received: by mx.example.org; {formatdate()}\n".encode()  # so that it waits
    just_delivered = received + respelled(messages[1].path.read_bytes(), size)
    os.sync()

    columns = {}
    for account, junk, address in zip(accounts, junks, newest, strict=True):
        run = partial(timed, command, "--home", scratch / f"home of {account.name}")
        found = columns[f"{account.name}, {size:,}"] = {
            "First `train`": run("train", account.path),
            "`train`, nothing changed": run("train", account.path),
        }
        account.add("INBOX", just_delivered, is_read=False)
        found |= {
            "`train`, one message waits": run("train", account.path),
            "One lesson": run("train", "--spam", "-", stdin=lesson),
            "One delivery": run("classify", stdin=lesson),
            "`classify` on all of it": run("classify", "--json", account.path),
            "`explain` on the newest": run("explain", address),
            "`forget` on the newest": run("forget", address),
            f"`campaigns`, up to {MOST_FOR_CAMPAIGNS:,}": run("campaigns", junk.path),
            "`status`": run("status"),
        }
        if account is accounts[0]:  # these never look at the mailbox
            found["`evaluate`"] = run("evaluate")
            found["`backup`"] = run("backup", backup)
            found["`restore`"] = timed(command, "--home", scratch / "new home", "restore", backup)
        shutil.rmtree(account.path)
    return columns


def main() -> None:
    options = parse_options(__doc__)
    corpus = max(options.corpora, key=lambda each: len(each.messages))
    columns: dict[str, dict[str, Timing]] = {}
    for size in map(int, os.environ.get("SIZES", SIZES).split()):
        with tempfile.TemporaryDirectory() as scratch:
            columns |= measure(options.programs[0].command, corpus.messages, size, Path(scratch))
    jobs = next(iter(columns.values()))
    rows = [[job, *(_cell(column.get(job)) for column in columns.values())] for job in jobs]
    print_table(corpus.name, ["Job", *columns], rows)


def _cell(timing: Timing | None) -> str:
    return f"{timing.seconds:.2f} s, {timing.megabytes:.0f} MB" if timing else "-"


if __name__ == "__main__":
    main()
