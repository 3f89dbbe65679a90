"""`spamscore serve`: a delivery beside bogofilter's, each protocol's pace, a soak. Linux only."""

import argparse
import os
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench import milter_load
from bench.corpus import Corpus, Message, find, write_maildir
from bench.filters import Bogofilter, Filter, FilterError, Program, Spamscore
from bench.spamd_load import PATIENCE_SECONDS, process_request, replies
from bench.tables import print_table
from spamscore import Classifier

SPAMC = ("spamc", "-F", "/dev/null", "-x", "-s", "134217728", "-U")  # and then the socket
CONNECTIONS = 32
STALLED_PEERS = 200
MESSAGES_FOR_EACH_MALFORMED = 20
RETRAINED_ON = 20  # messages, learned and forgotten by turns
SETTLING_SECONDS = 4  # for the last model's workers to replace the others

Row = list[str]


@dataclass(frozen=True)
class Server:
    pid: int
    socket: str
    milter: str
    log: Path
    requests: list[bytes]

    def ask(self, count: int) -> Iterator[tuple[int, bytes | None]]:
        return replies(self.socket, self.requests, count, CONNECTIONS)

    def warm_megabytes(self) -> float:
        """Of all its processes, shared pages counted once, after each message has gone twice."""
        for _ in self.ask(2 * len(self.requests)):
            pass
        maps = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in self._pids())
        return sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", maps))) / 1024

    def cpu_seconds(self) -> float:
        """Of all its processes so far."""
        clocks = [Path(f"/proc/{pid}/schedstat").read_text().split()[0] for pid in self._pids()]
        return sum(map(int, clocks)) / 1e9

    def _pids(self) -> list[int]:
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        return [self.pid, *map(int, children)]

    def kill_a_worker(self) -> None:
        """The one that answered last."""
        pid = re.findall(rb"\[(\d+)\] local PROCESS", self.log.read_bytes()[-10_000:])[-1]
        os.kill(int(pid), signal.SIGKILL)


@contextmanager
def serving(spamscore: Filter, scratch: Path, mail: Sequence[bytes]) -> Iterator[Server]:
    socket, milter, log = str(scratch / "socket"), str(scratch / "milter"), scratch / "log"
    with log.open("ab") as stderr:
        arguments = [spamscore.command, "serve", "--home", str(spamscore.home), "--socket", socket]
        process = subprocess.Popen([*arguments, "--milter", milter], stderr=stderr)
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while b"listening on" not in log.read_bytes():
            if process.poll() is not None or time.monotonic() > deadline:
                raise FilterError(f"the server did not start: {log.read_text()}")
            time.sleep(0.05)
        yield Server(process.pid, socket, milter, log, list(map(process_request, mail)))
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(PATIENCE_SECONDS)
        process.kill()


def deliveries(server: Server, bogofilter: Filter, messages: Sequence[Message]) -> list[Row]:
    """A process for each message, the two programs taking turns."""
    commands = {
        "spamc": [*SPAMC, server.socket],
        "bogofilter -p -e": [bogofilter.command, "-C", "-d", str(bogofilter.home), "-p", "-e"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for message in messages:
        for name, command in commands.items():
            with message.path.open("rb") as mail:
                start = time.perf_counter()
                subprocess.run(command, stdin=mail, stdout=subprocess.DEVNULL, check=True)
                times[name].append(1000 * (time.perf_counter() - start))
    return [
        [f"One delivery, {name}: median ms", f"{statistics.median(each):.2f}"]
        for name, each in times.items()
    ]


def throughput(server: Server, count: int) -> list[Row]:
    before, start = server.warm_megabytes(), time.perf_counter()
    answered = sum(body is not None for _, body in server.ask(count))
    rate = answered / (time.perf_counter() - start)
    return [
        [f"Messages a second, {CONNECTIONS} connections", f"{rate:,.0f}"],
        [f"Failed, of those {count:,}", str(count - answered)],
        ["Memory before and after them: MB", f"{before:.0f}, {server.warm_megabytes():.0f}"],
    ]


def milter_throughput(server: Server, mail: Sequence[bytes], count: int) -> list[Row]:
    """Alone, then among peers that stall, and others that keep sending what is no milter's."""
    sessions = list(map(milter_load.session, mail))

    def timed(name: str, *, with_malformed: bool) -> list[Row]:
        results: list[milter_load.Result] = []
        start, cpu, own_cpu = time.perf_counter(), server.cpu_seconds(), time.process_time()
        for result in milter_load.results(server.milter, sessions, count, CONNECTIONS):
            results.append(result)
            number, since = divmod(len(results), MESSAGES_FOR_EACH_MALFORMED)
            if with_malformed and not since:
                milter_load.send_malformed(server.milter, number)
        seconds = time.perf_counter() - start
        cpu, own_cpu = server.cpu_seconds() - cpu, time.process_time() - own_cpu
        scored = sum(result.is_scored for result in results)
        centiles = statistics.quantiles([1000 * result.seconds for result in results], n=100)
        return [
            [f"{name}: messages a second", f"{scored / seconds:,.0f}"],
            [f"{name}: unscored, of {count:,}", str(count - scored)],
            [f"{name}: median and 99th centile ms", f"{centiles[49]:.1f}, {centiles[98]:.1f}"],
            [
                f"{name}: CPU µs a message, server and client",
                f"{1e6 * cpu / count:.0f}, {1e6 * own_cpu / count:.0f}",
            ],
        ]

    alone = timed("Milter", with_malformed=False)
    with milter_load.stalled_peers(server.milter, sessions[0], STALLED_PEERS):
        return [*alone, *timed("Milter among bad peers", with_malformed=True)]


def soak(
    server: Server, spamscore: Filter, mail: Sequence[bytes], batch: Path, count: int
) -> list[Row]:
    """The model swings between two states, so each message has two right answers."""
    learn: list[str | Path] = ["train", "--quiet", "--spam", batch]
    swings: list[list[str | Path]] = [learn, ["forget", batch]]
    right: list[set[bytes]] = [set() for _ in mail]
    for swing in swings:
        spamscore.run(*swing, "--home", spamscore.home)
        classifier = Classifier(spamscore.home)
        for answers, raw in zip(right, mail, strict=True):
            answers.add(classifier.stamp(raw))
    is_done = threading.Event()

    def retrain() -> int:
        refits = 0
        while not is_done.is_set():
            for swing in swings:
                spamscore.run(*swing, "--home", spamscore.home)
                refits += 1
        return refits

    time.sleep(SETTLING_SECONDS)
    before, outcomes = server.warm_megabytes(), Counter[str]()
    with ThreadPoolExecutor(1) as pool:
        refits = pool.submit(retrain)
        try:
            for done, (index, body) in enumerate(server.ask(count)):
                outcomes[
                    "lost" if body is None else "right" if body in right[index] else "wrong"
                ] += 1
                if done == count // 2:
                    server.kill_a_worker()
        finally:
            is_done.set()
    time.sleep(SETTLING_SECONDS)
    return [
        [f"Soak: refits during {count:,} requests", str(refits.result())],
        ["Soak: wrong answers", str(outcomes["wrong"])],
        ["Soak: unanswered, one worker being killed", str(outcomes["lost"])],
        ["Soak: memory before and after: MB", f"{before:.0f}, {server.warm_megabytes():.0f}"],
    ]


def measure(corpus: Corpus, command: str, most: int, count: int) -> list[Row]:
    """Learn a random two thirds of the corpus, and send up to `most` of the other messages."""
    shuffled = random.Random(0).sample(corpus.messages, len(corpus.messages))
    third = len(shuffled) // 3
    batch, unseen, learned = shuffled[:RETRAINED_ON], shuffled[RETRAINED_ON:third], shuffled[third:]
    mail = [message.path.read_bytes() for message in unseen[:most]]
    with (
        Program(Spamscore, command).fresh() as spamscore,
        Program(Bogofilter, "bogofilter").fresh() as bogofilter,
        tempfile.TemporaryDirectory() as scratch,
    ):
        spamscore.learn(learned)
        bogofilter.learn(learned)
        write_maildir(batch, Path(scratch, "batch"))
        with serving(spamscore, Path(scratch), mail) as server:
            return [
                ["Lessons", f"{len(learned):,}"],
                ["Mean message: bytes", f"{statistics.mean(map(len, mail)):,.0f}"],
                *throughput(server, count),
                *milter_throughput(server, mail, count // 4),  # over before the stalled time out
                *deliveries(server, bogofilter, unseen[:most]),
                *soak(server, spamscore, mail, Path(scratch, "batch"), count),
            ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds NAME/index for each corpus")
    add("--only", default="spamassassin", metavar="NAME", help="the corpus (%(default)s)")
    add("--command", metavar="PATH", default=str(Path(sys.executable).with_name("spamscore")))
    add("--messages", type=int, default=2_000, help="different ones to send (%(default)s)")
    add("--requests", type=int, default=100_000, help="in each of two spamd runs (%(default)s)")
    given = parser.parse_args()
    for program in (given.command, "spamc", "bogofilter"):
        if shutil.which(program) is None:
            sys.exit(f"{program} is missing: install it")
    try:
        (corpus,) = find(given.folder, [given.only])
        rows = measure(corpus, given.command, given.messages, given.requests)
    except (FilterError, OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    print_table("The server", ["", corpus.name], rows)


if __name__ == "__main__":
    main()
