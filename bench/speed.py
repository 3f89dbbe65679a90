"""Times each command as users call it, beside bogofilter, on old text mail and recent HTML.

The first is the largest corpus in a folder, and the second all those that are mostly HTML.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.corpus import by_class, write_maildir
from bench.filters import Spamscore
from bench.runner import parse_options
from bench.server import SPAMC, serving
from bench.tables import print_table
from bench.timing import Timing, mean, median, timed
from bench.workloads import Workload, largest, recent_html

REPEATS = 5
REPEATS_OF_LONG_JOBS = 3
DELIVERIES = 200
VERDICTS = (0, 1, 2)  # bogofilter's exit codes


class Race:
    """Both programs over the same mail, in a scratch folder."""

    def __init__(self, command: str, workload: Workload, scratch: Path) -> None:
        self.command = command
        self.python = Path(command).with_name("python")
        self.scratch = scratch
        self.home, self.wordlist = scratch / "home", scratch / "bogofilter"
        self.account, self.unseen = scratch / "account", scratch / "unseen"
        self.lessons = workload.lessons
        spam, ham = by_class(self.lessons)
        write_maildir(ham, self.account)
        write_maildir(spam, self.account / ".Junk")
        self.unseen_files = write_maildir(workload.unseen, self.unseen)
        self.delivered = self.unseen_files[:: len(self.unseen_files) // DELIVERIES + 1]
        os.sync()

    def ours(self, *arguments: str | Path, stdin: Path | None = None) -> Timing:
        return timed(self.command, *arguments, "--home", self.home, stdin=stdin)

    def theirs(self, *arguments: str | Path, stdin: Path | None = None) -> Timing:
        return timed(
            "bogofilter", "-C", "-d", self.wordlist, *arguments, stdin=stdin, success=VERDICTS
        )

    def our_first_training(self) -> Timing:
        shutil.rmtree(self.home, ignore_errors=True)
        return self.ours("train", self.account)

    def their_first_training(self) -> Timing:
        shutil.rmtree(self.wordlist, ignore_errors=True)
        self.wordlist.mkdir()
        spam = self.theirs("-s", "-B", self.account / ".Junk")
        return spam + self.theirs("-n", "-B", self.account)

    def repeated_labelled_training(self) -> Timing:
        folders = [f"--spam={self.account}/.Junk", f"--ham={self.account}/cur"]
        run = partial(timed, self.command, "train", *folders, "--home", self.scratch / "labelled")
        run()
        return median([run() for _ in range(REPEATS)])

    def rescan_with_a_waiting_message(self, message: Path) -> Timing:
        shutil.copyfile(message, self.account / "new" / message.name)
        return self.ours("train", self.account)

    def bare_python(self) -> Timing:
        return timed(self.python, "-c", "pass")

    def deliveries(self) -> list[Timing]:
        """Means for this model, one a tenth of its size, the interpreter and bogofilter."""
        small = self.scratch / "small"
        self._train_a_tenth(small)
        rows = [
            (
                self.ours("classify", stdin=path),
                timed(self.command, "classify", "--home", small, stdin=path),
                self.bare_python(),
                self.theirs("-p", "-e", stdin=path),
            )
            for path in self.delivered
        ]
        return [mean(column) for column in zip(*rows, strict=True)]

    def deliveries_through_spamc(self) -> list[Timing]:
        """Means for spamc, with our server behind it, and for bogofilter."""
        learned = [message.path.read_bytes() for message in self.lessons[:DELIVERIES]]
        with serving(Spamscore(self.command, self.home), self.scratch, learned) as server:
            list(server.ask(len(learned)))  # its first messages load what the others need
            rows = [
                (timed(*SPAMC, server.socket, stdin=path), self.theirs("-p", "-e", stdin=path))
                for path in self.delivered
            ]
        return [mean(column) for column in zip(*rows, strict=True)]

    def _train_a_tenth(self, home: Path) -> None:
        """By the size of model.json, which grows more slowly than the lessons."""
        count, wanted = len(self.lessons) // 10, (self.home / "model.json").stat().st_size / 10
        while True:
            shutil.rmtree(home, ignore_errors=True)
            spam, ham = by_class(self.lessons)
            write_maildir(ham[-count // 2 :], home / "mail")
            write_maildir(spam[-count // 2 :], home / "mail/.Junk")
            timed(self.command, "train", home / "mail", "--home", home)
            if (home / "model.json").stat().st_size <= wanted or count < 40:
                return
            count = 2 * count // 3


def alternately(*runs: Callable[[], Timing], repeats: int = REPEATS) -> list[Timing]:
    rounds = [[run() for run in runs] for _ in range(repeats)]
    return [median(column) for column in zip(*rounds, strict=True)]


def measure(race: Race) -> list[list[str]]:
    def row(job: str, ours: Timing, other: Timing, name: str) -> list[str]:
        figures = (ours.seconds, other.seconds)
        times = [f"{s:.2f} s" if s >= 0.995 else f"{1000 * s:.1f} ms" for s in figures]
        ratio = f"{ours.seconds / other.seconds:.2f}"
        memory = f"{ours.megabytes:.0f} / {other.megabytes:.0f}"
        return [job, times[0], name, times[1], ratio, memory]

    first, their_first = alternately(
        race.our_first_training, race.their_first_training, repeats=REPEATS_OF_LONG_JOBS
    )
    bulk, their_bulk = alternately(
        lambda: race.ours("classify", "--json", race.unseen),
        lambda: race.theirs("-TT", "-B", race.unseen),
        repeats=REPEATS_OF_LONG_JOBS,
    )
    (rescan,) = alternately(lambda: race.ours("train", race.account))
    waiting = median(list(map(race.rescan_with_a_waiting_message, race.unseen_files[-REPEATS:])))
    labelled = race.repeated_labelled_training()
    through_spamc, their_delivery_then = race.deliveries_through_spamc()
    delivery, small, python, their_delivery = race.deliveries()
    rows = [
        row("`classify --json` on a maildir", bulk, their_bulk, "bogofilter"),
        row("First `train`", first, their_first, "bogofilter's training"),
        row("`train`, nothing changed", rescan, their_first, "bogofilter's training"),
        row("`train --spam --ham`, repeated", labelled, their_first, "bogofilter's training"),
        row("`train`, one message waits", waiting, their_first, "bogofilter's training"),
        row("One delivery", delivery, python, "`python -c pass`"),
        row("One delivery", delivery, their_delivery, "`bogofilter -p -e`"),
        row("One delivery", delivery, small, "a model a tenth the size"),
        row(
            "One delivery through `spamc`", through_spamc, their_delivery_then, "`bogofilter -p -e`"
        ),
    ]
    for arguments in (["explain", race.unseen_files[0]], ["status"], ["--help"]):
        run = partial(timed, race.command, "--home", race.home, *arguments)
        ours, python = alternately(run, race.bare_python, repeats=4 * REPEATS + 1)
        rows.append(row(f"`{arguments[0]}`", ours, python, "`python -c pass`"))
    lessons = [
        race.ours("train", "--spam", "-", stdin=path) for path in race.unseen_files[:REPEATS]
    ]
    rows.insert(5, row("One lesson", median(lessons), their_first, "bogofilter's training"))
    return rows


def main() -> None:
    options = parse_options(__doc__)
    if len(options.programs) < 2:
        sys.exit("speed is measured side by side: leave out --program")
    if not shutil.which("spamc"):
        sys.exit("spamc is missing: install it")
    head = ["Job", "spamscore", "Beside", "Its time", "Ratio", "Peak MB, ours / its"]
    with tempfile.TemporaryDirectory() as copies:
        workloads = [largest(options.corpora), recent_html(options.corpora, Path(copies))]
        for workload in filter(None, workloads):
            with tempfile.TemporaryDirectory() as scratch:
                race = Race(options.programs[0].command, workload, Path(scratch))
                print_table(workload.title, head, measure(race))


if __name__ == "__main__":
    main()
