"""Times learning, an idle sweep and a watch on a real Dovecot on loopback, over TLS."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.corpus import Message, by_class, write_maildir
from bench.dovecot import Dovecot, running_dovecot
from bench.filters import FilterError, Spamscore
from bench.relay import relay_to
from bench.runner import parse_options
from bench.tables import print_table
from bench.timing import Timing, median, timed

LARGE, SMALL = 20_000, 200
REPEATS = 3
NEW_SPAMS = 10
SECONDS_BETWEEN_SPAMS = 8  # So that each finds the watch at rest.
PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Account:
    command: str
    server: Dovecot
    user: str
    scratch: Path

    @property
    def address(self) -> str:
        return self.server.address_of(self.user)

    @property
    def home(self) -> Path:
        return self.scratch / self.user

    def fill(self, messages: Sequence[Message]) -> None:
        """Rightly filed and read, and with the index that a server in use has already."""
        maildir = self.server.mail_of(self.user)
        for side, folder in zip(by_class(messages), (maildir / ".Junk", maildir), strict=True):
            for file in write_maildir(side, folder):
                file.rename(f"{file}:2,S")
        self.server.hand_over(self.user)
        with self.server.client(self.user) as client:
            for name in ("INBOX", "Junk"):
                client.select_folder(name)
                uids = client.search()
                for start in range(0, len(uids), 1000):
                    client.fetch(uids[start : start + 1000], ["RFC822.SIZE", "INTERNALDATE"])

    def first_training(self, source: str | Path) -> Timing:
        shutil.rmtree(self.home, ignore_errors=True)
        return timed(self.command, "train", source, "--home", self.home)

    def sweep(self) -> Timing:
        return timed(self.command, "sweep", self.address, "--home", self.home)

    def commands_of_an_idle_sweep(self) -> int:
        """Without TLS, so that they can be counted."""
        with relay_to(self.server.port) as relay:
            address = f"imap://{self.user}@localhost:{relay.port}"
            for _ in range(2):
                relay.commands.clear()
                timed(self.command, "sweep", address, "--home", self.scratch / f"{self.user}-plain")
            return len(relay.commands)

    def seconds_to_file(self, spams: Sequence[Message]) -> list[float]:
        """Before each, the user flags a message, so that a lesson is due too."""
        watch: list[str | Path] = [self.command, "sweep", self.address, "--home", self.home]
        with (
            subprocess.Popen([*watch, "--watch", "--quiet"]) as process,
            self.server.client(self.user) as client,
        ):
            try:
                client.select_folder("INBOX")
                seconds = []
                for uid, spam in enumerate(spams, 1):
                    time.sleep(SECONDS_BETWEEN_SPAMS)
                    client.add_flags([uid], [b"\\Flagged"])
                    junked = client.folder_status("Junk", ["MESSAGES"])
                    start = time.monotonic()
                    client.append("INBOX", spam.path.read_bytes())
                    while client.folder_status("Junk", ["MESSAGES"]) == junked:
                        if time.monotonic() - start > PATIENCE_SECONDS:
                            raise FilterError(f"{spam.path} was not filed")
                        time.sleep(0.02)
                    seconds.append(time.monotonic() - start)
                return seconds
            finally:
                process.terminate()

    def sure_spam_among(self, messages: Sequence[Message]) -> list[Message]:
        spam, _ = by_class(messages)
        scores = Spamscore(self.command, self.home).score(spam)
        return [each for each, score in zip(spam, scores, strict=True) if score.bits > 15]


def measure(
    account: Account, learned: Sequence[Message], later: Sequence[Message]
) -> dict[str, str]:
    account.fill(learned)
    sources = (account.server.mail_of(account.user), account.address)
    rounds = [[account.first_training(source) for source in sources] for _ in range(REPEATS)]
    local, remote = (median(column) for column in zip(*rounds, strict=True))
    account.sweep()
    idle = median([account.sweep() for _ in range(3 * REPEATS)])
    commands = account.commands_of_an_idle_sweep()
    waits = account.seconds_to_file(account.sure_spam_among(later)[:NEW_SPAMS])
    return {
        "First `train`, from the maildir": f"{local.seconds:.2f} s",
        "First `train`, over IMAP": f"{remote.seconds:.2f} s",
        "Times as long": f"{remote.seconds / local.seconds:.2f}",
        "Idle `sweep`": f"{idle.seconds:.2f} s",
        "Its round trips": str(commands),
        "New spam filed by `--watch`: median": f"{statistics.median(waits):.2f} s",
        f"and the slowest of {NEW_SPAMS}": f"{max(waits):.2f} s",
    }


def main() -> None:
    options = parse_options(__doc__)
    corpus = max(options.corpora, key=lambda each: len(each.messages))
    end = min(LARGE, 2 * len(corpus.messages) // 3)
    large, later = corpus.messages[:end], corpus.messages[end : end + 2000]
    small = [message for side in by_class(large) for message in side[-SMALL // 2 :]]
    with running_dovecot() as server, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(server.environment_of_a_client())
        command = options.programs[0].command
        results = {
            f"{len(mail):,} messages": measure(
                Account(command, server, user, Path(scratch)), mail, later
            )
            for user, mail in (("small", small), ("large", large))
        }
    jobs = next(iter(results.values()))
    rows = [[job, *(column[job] for column in results.values())] for job in jobs]
    print_table(corpus.name, ["Job", *results], rows)
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
