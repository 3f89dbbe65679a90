"""Times the commands on a maildir, on mboxes and over IMAP, and the API, at two sizes.

The corpora are far smaller, so the largest one is repeated. Each copy has other identities
and its own spelling of a tenth of the words, so that the vocabulary keeps growing.
In the environment, SIZES="200 40000" gives other sizes, and STORES="mbox imap" fewer columns.
"""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from email.utils import formatdate
from pathlib import Path

from bench import scale_jobs
from bench.corpus import Message, by_class
from bench.dovecot import running_dovecot
from bench.filters import FilterError
from bench.runner import parse_options, write_json
from bench.scale_jobs import JOBS, MOST_FOR_CAMPAIGNS, Job, Needs, Places
from bench.scale_stores import Account, ImapAccount, Maildir, Mboxes, write_copies
from bench.tables import print_table
from bench.timing import Timing, timed

SIZES = "200 200000"
# What the jobs of each column may need. The API is called on a maildir.
STORES = {
    "maildir": set(Needs),
    "mbox": {Needs.MAILBOX},
    "imap": {Needs.MAILBOX, Needs.MOVING},
    "api": set(Needs),
}
MESSAGE_ID = "unseen@example.org"
_SCRATCH = "/tmp"  # Dovecot's mail is there, and hard links stay within one file system

Column = dict[str, Timing | None]  # by job; None if it failed


@contextmanager
def account_maker(
    store: str, scratch: Path
) -> Iterator[Callable[[str, Sequence[Message]], Account]]:
    if store == "imap":
        with running_dovecot() as server:
            os.environ.update(server.environment_of_a_client())
            yield lambda name, messages: ImapAccount(server, name, messages)
    else:
        kind = Mboxes if store == "mbox" else Maildir
        yield lambda name, messages: kind(scratch / name, messages)


def just_received(message: Message) -> bytes:
    received = f"Received: by mx.example.org; {formatdate()}\n".encode()  # so that it waits
    return received + message.path.read_bytes()


def measure(command: str, store: str, messages: Sequence[Message], title: str) -> Column:
    spam, ham = by_class(messages)
    column: Column = {}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=_SCRATCH)))
        make_account = stack.enter_context(account_maker(store, scratch))
        account = make_account("account", messages)
        unseen = scratch / "unseen"
        unseen.write_bytes(f"Message-ID: <{MESSAGE_ID}>\n".encode() + just_received(spam[0]))
        places = Places(
            home=str(scratch / "home"),
            new_home=str(scratch / "new-home"),
            backup=str(scratch / "backup"),
            account=account.address,
            inbox=account.inbox,
            newest=account.newest,
            junk=make_account("junk", spam[:MOST_FOR_CAMPAIGNS]).address,
            unseen=str(unseen),
            message_id=MESSAGE_ID,
        )
        os.sync()
        for job in JOBS:
            if job.needs not in STORES[store] or (store == "api" and not job.call):
                continue
            if job.comes_first:
                account.deliver(just_received({"spam": spam, "ham": ham}[job.comes_first][-1]))
            run = _api_call if store == "api" else _command
            try:
                timing = column[job.name] = timed(*run(command, job, places), stdin=unseen)
                said = f"{_cell(timing)}, {timing.processor_seconds:.2f} s of processor time"
            except FilterError as error:  # the other jobs are still worth their figures
                column[job.name], said = None, str(error)
            print(f"{title}: {job.name}: {said}", file=sys.stderr)
    return column


def _command(command: str, job: Job, places: Places) -> list[str]:
    arguments = [word.format(**asdict(places)) for word in job.arguments.split()]
    return [command, "--home", places.home, *arguments]


def _api_call(command: str, job: Job, places: Places) -> list[str]:
    python = str(Path(command).with_name("python"))
    return [python, "-P", scale_jobs.__file__, job.name, json.dumps(asdict(places))]


def main() -> None:
    options = parse_options(__doc__)
    stores = os.environ.get("STORES", " ".join(STORES)).split()
    if unknown := set(stores) - STORES.keys():
        sys.exit(f"no store {', '.join(sorted(unknown))}: choose from {', '.join(STORES)}")
    corpus = max(options.corpora, key=lambda each: len(each.messages))
    command = options.programs[0].command
    columns: dict[str, Column] = {}
    for size in map(int, os.environ.get("SIZES", SIZES).split()):
        sample = corpus.messages[:: max(1, len(corpus.messages) // size)]  # both classes
        with tempfile.TemporaryDirectory(dir=_SCRATCH) as scratch:
            messages = write_copies(sample, size, Path(scratch, "mail"))
            titles = {store: f"{store}, {size:,}" for store in stores}
            found = {
                title: measure(command, store, messages, title) for store, title in titles.items()
            }
        rows = [
            [
                job.name,
                *(_cell(each[job.name]) if job.name in each else "" for each in found.values()),
            ]
            for job in JOBS
        ]
        print_table(f"{corpus.name}, {size:,} messages", ["Job", *stores], rows)
        sys.stdout.flush()
        columns |= found
    write_json(columns, options.json)
    if any(None in column.values() for column in columns.values()):
        sys.exit("some jobs failed")


def _cell(timing: Timing | None) -> str:
    return f"{timing.seconds:.2f} s, {timing.megabytes:.0f} MB" if timing else "failed"


if __name__ == "__main__":
    main()
