"""The wall-clock time, processor time and peak memory of one run of a program."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.filters import FilterError

# A child's peak counts the memory of whatever forked it, so a bare interpreter does the forking.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - start
code = os.waitstatus_to_exitcode(status)
print(seconds, usage.ru_maxrss, code, usage.ru_utime + usage.ru_stime, file=sys.stderr)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # resident, of the largest process
    processor_seconds: float  # of all its processes

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(
            seconds=self.seconds + other.seconds,
            megabytes=max(self.megabytes, other.megabytes),
            processor_seconds=self.processor_seconds + other.processor_seconds,
        )


def timed(*command: str | Path, stdin: Path | None = None, success: Sequence[int] = (0,)) -> Timing:
    with open(stdin or os.devnull, "rb") as source:
        done = subprocess.run(
            [sys.executable, "-ISc", _LAUNCHER, *command],
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )
    *said, figures = done.stderr.splitlines()
    if done.returncode or int(figures.split()[2]) not in success:
        raise FilterError(f"{command[0]} failed: {' '.join([*said, figures])}")
    seconds, kibibytes, _, processor_seconds = figures.split()
    return Timing(float(seconds), int(kibibytes) / 1024, float(processor_seconds))


def median(timings: Sequence[Timing]) -> Timing:
    middle = sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]
    return replace(middle, megabytes=max(timing.megabytes for timing in timings))


def mean(timings: Sequence[Timing]) -> Timing:
    total, count = sum(timings[1:], timings[0]), len(timings)
    return Timing(total.seconds / count, total.megabytes, total.processor_seconds / count)
