"""Compare the figures of `status` with what really happened in a simulated month."""

import argparse
import json
import shutil
import tempfile
import time
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from bench.corpus import Message, load
from bench.filters import Spamscore
from bench.five_weeks import DAY, DAY_ONE, MOST_STEPS, Simulation
from bench.habits import interleaved
from bench.tables import print_table
from bench.users import HABITS, Folder, Habit

DAYS = 32
MOST_MESSAGES = 600
COLUMNS = ("junked", "unsure", "kept", "spam moved", "rescued")
LANDINGS = {Folder.JUNK: "junked", Folder.UNSURE: "unsure", Folder.INBOX: "kept"}
COMPARED = ("sorts-unsure", "ignores-unsure", "ignores-junk", "trashes-spam", "deletes-all")


class Witnessed(Simulation):
    """A simulation that remembers where each message landed, and where the user took it."""

    def __init__(self, command: str, habit: Habit, scratch: Path) -> None:
        super().__init__(command, habit, scratch, seed=0)
        self._events: list[tuple[float, str]] = []

    def _plan(self, message: Message, landed_in: Folder, arrival: float) -> None:
        super()._plan(message, landed_in, arrival)
        taken_to = {plan.step.folder for plan in self._plans if plan.message == message}
        self._events.append((arrival, LANDINGS[landed_in]))
        if landed_in is not Folder.JUNK and Folder.JUNK in taken_to:
            self._events.append((arrival, "spam moved"))
        if landed_in is not Folder.INBOX and not message.spam and taken_to:
            self._events.append((arrival, "rescued"))

    def sweep_at(self, now: float) -> None:
        self._run_at(now, "sweep")

    def truth(self, *, since: float) -> Counter[str]:
        return Counter(event for arrival, event in self._events if arrival >= since)


def compare(command: str, habit: Habit, mail: list[Message], scratch: Path) -> list[str]:
    """Each figure of `status`, with the truth after a slash, and then its verdict on the home."""
    simulation = Witnessed(command, habit, scratch)
    filed, arriving = mail[: len(mail) // 4], mail[len(mail) // 4 :]
    simulation.start_with(filed)
    for day in range(DAYS):
        day_ends = DAY_ONE + DAY * (day + 1)
        first, end = len(arriving) * day // DAYS, len(arriving) * (day + 1) // DAYS
        simulation.receive(arriving[first:end], day_ends)
        simulation.pass_time(until=day_ends)
    now = DAY_ONE + DAY * (DAYS + MOST_STEPS)
    simulation.pass_time(until=now)
    if habit.is_swept:
        simulation.sweep_at(now)
    clock = ["NO_FAKE_STAT=1", "faketime", "-f", f"{now + 600 - time.time():+.0f}"]
    home = scratch / "home"
    done = Spamscore("env", home).run(*clock, command, "status", "--json", "--home", home)
    status = json.loads(done.stdout)
    said = status["last_30_days"]
    said["spam moved"] = said["spam_moved_from_inbox"] + said["spam_moved_from_unsure"]
    said["rescued"] = said["rescued_from_junk"] + said["rescued_from_unsure"]
    truth = simulation.truth(since=datetime.fromisoformat(said["first_day"]).timestamp())
    return [*(f"{said[name]} / {truth[name]}" for name in COLUMNS), status["health"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with an index")
    parser.add_argument("--habit", action="append", choices=HABITS)
    parser.add_argument("--sweep", action="store_true", help="file by sweep, and not by stamps")
    parser.add_argument("--command", default=shutil.which("spamscore"))
    parser.add_argument("--keep", type=Path, help="leave each home and maildir in this folder")
    options = parser.parse_args()
    mail = interleaved(load(options.corpus).messages)[-MOST_MESSAGES:]
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.habit or COMPARED:
            habit = replace(HABITS[name], has_unsure_folder=True)
            habit = habit.with_sweep() if options.sweep else habit
            folder = (options.keep or Path(scratch)) / name
            rows.append([name, *compare(options.command, habit, mail, folder)])
    print_table("Shown by status / true", ["habit", *COLUMNS, "health"], rows)


if __name__ == "__main__":
    main()
